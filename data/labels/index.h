// A hash table from names or numbers to positions, which keeps matching labels to images linear.
// Start from {0}. It copies its keys.
#ifndef YOCO_DATA_INDEX_H
#define YOCO_DATA_INDEX_H

#include <string.h>

#include "ops/base/buffer.h"

#define YOCO_ABSENT SIZE_MAX

typedef struct {
    const void *bytes;
    size_t size;
} YocoKey;

static inline YocoKey yoco_text_key(const char *text) {
    return (YocoKey){text, strlen(text)};
}

typedef struct {
    size_t start, size; // of the key in `keys`
    size_t value;
    bool used;
} YocoIndexSlot;

typedef struct {
    YocoIndexSlot *slots;
    size_t count, capacity; // the capacity is a power of two
    YocoBuffer keys;
} YocoIndex;

// The key's value, or YOCO_ABSENT.
size_t yoco_index_get(const YocoIndex *index, YocoKey key);
bool yoco_index_set(YocoIndex *index, YocoKey key, size_t value, YocoError *error);
void yoco_index_free(YocoIndex *index);

#endif
