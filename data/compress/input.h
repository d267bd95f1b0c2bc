// A file that is read in pieces, at 64-bit offsets, so that its size does not matter.
#ifndef YOCO_DATA_INPUT_H
#define YOCO_DATA_INPUT_H

#include "ops/base/cursor.h"
#include "ops/base/error.h"

enum { YOCO_INPUT_HEAD = 4096 };

// Errors leave it to the caller to name the file. To read from memory, set `memory` and `size`.
typedef struct {
    const uint8_t *memory;
    uint64_t size;
    bool is_open;
    int file;
    uint8_t head[YOCO_INPUT_HEAD + 1]; // the first bytes, then zeros
} YocoInput;

bool yoco_input_open(YocoInput *input, const char *path, YocoError *error);
void yoco_input_close(YocoInput *input);

// Fails with "truncated" unless the file holds these bytes.
bool yoco_input_holds(const YocoInput *input, uint64_t offset, uint64_t size, YocoError *error);
bool yoco_input_read(const YocoInput *input, uint64_t offset, size_t size, void *bytes,
                     YocoError *error);
// The same into new memory, with a zero byte after it.
uint8_t *yoco_input_load(const YocoInput *input, uint64_t offset, uint64_t size, YocoError *error);

// Eight bytes in one load, which compilers recognise. For inner loops; parsers use a cursor.
static inline uint64_t yoco_load_little(const uint8_t *b) {
    return (uint64_t)b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
           (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 |
           (uint64_t)b[7] << 56;
}

static inline uint64_t yoco_load_big(const uint8_t *b) {
    return (uint64_t)b[7] | (uint64_t)b[6] << 8 | (uint64_t)b[5] << 16 | (uint64_t)b[4] << 24 |
           (uint64_t)b[3] << 32 | (uint64_t)b[2] << 40 | (uint64_t)b[1] << 48 |
           (uint64_t)b[0] << 56;
}

#endif
