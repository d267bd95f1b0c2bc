// FlatBuffers, the container of a .tflite. All numbers are little-endian. There are two shapes:
//
//     vector   a 32-bit count, then the items; a string is a vector of bytes with a zero after it
//     table    the distance back to its vtable, then its fields. The vtable holds its own size, the
//              table's size, and for each slot where that field lies, or 0 if it is left out.
//
// A field or an item that is itself a table or a vector is a link: the distance forward to it.
// The file starts with a link to the root table.
#ifndef YOCO_TPU_FLATBUFFER_H
#define YOCO_TPU_FLATBUFFER_H

#include "ops/base/buffer.h"
#include "ops/base/cursor.h"

// ---- Reading ----
// Everything goes through a cursor, so what lies outside the file reads as absent and sets
// `overrun`. Tables and links are positions in the file; 0 is a table with no fields.

typedef struct {
    const uint8_t *items;
    size_t count;
} YocoFlatVector;

size_t yoco_flat_root(YocoCursor *file);
// A field of `size` bytes, at most 4, with its sign.
int32_t yoco_flat_number(YocoCursor *file, size_t table, int slot, int size, int32_t otherwise);
size_t yoco_flat_table(YocoCursor *file, size_t table, int slot);
YocoFlatVector yoco_flat_vector(YocoCursor *file, size_t table, int slot, size_t item_size);
// "" if it is absent.
const char *yoco_flat_string(YocoCursor *file, size_t table, int slot);
size_t yoco_flat_table_at(YocoCursor *file, YocoFlatVector tables, size_t index);

// An item of a vector of 32-bit numbers.
static inline uint32_t yoco_flat_word(const uint8_t *items, size_t index) {
    return (uint32_t)yoco_cursor_little(&(YocoCursor){.bytes = items + 4 * index, .size = 4}, 4);
}

static inline void yoco_flat_set_word(uint8_t *items, size_t index, uint32_t word) {
    for (int i = 0; i < 4; i++)
        items[4 * index + i] = (uint8_t)(word >> 8 * i);
}

// ---- Building ----
// Links point forward, so a parent is written first, and each child fills in the link to it.

enum { YOCO_FLAT_SLOTS = 8 };

// Start from {0}. Every field takes 4 bytes: a shorter number is just the first of them.
typedef struct {
    bool present[YOCO_FLAT_SLOTS];
    uint32_t values[YOCO_FLAT_SLOTS];
} YocoFlatFields;

// For a link, any value will do.
static inline void yoco_flat_set(YocoFlatFields *fields, int slot, uint32_t value) {
    fields->present[slot] = true;
    fields->values[slot] = value;
}

// These append an object, point the link at position `link` to it, and return its position.
size_t yoco_flat_add_table(YocoBuffer *file, size_t link, const YocoFlatFields *fields);
// The items start on a multiple of 16. With `items` NULL they are zeros: links to fill in later.
size_t yoco_flat_add_vector(YocoBuffer *file, size_t link, const void *items, size_t count,
                            size_t item_size);
void yoco_flat_add_integers(YocoBuffer *file, size_t link, const int *values, int count);
void yoco_flat_add_string(YocoBuffer *file, size_t link, const char *text);

// The position of the link in a slot of a table that we built, or in an item of a vector.
static inline size_t yoco_flat_link(size_t object, size_t index) {
    return object + 4 + 4 * index;
}

#endif
