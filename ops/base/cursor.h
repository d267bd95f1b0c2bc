// The one bounds-checked reader behind every binary format. Reading past the end gives zeros and
// sets `overrun`, so a parser reads a whole header and checks once.
#ifndef YOCO_OPS_CURSOR_H
#define YOCO_OPS_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *bytes;
    size_t size, position;
    bool overrun;
} YocoCursor;

static inline size_t yoco_cursor_left(const YocoCursor *cursor) {
    return cursor->size - cursor->position;
}

static inline void yoco_cursor_seek(YocoCursor *cursor, uint64_t position) {
    cursor->overrun |= position > cursor->size;
    cursor->position = cursor->overrun ? cursor->size : (size_t)position;
}

// The next `size` bytes, or NULL if there are fewer.
static inline const uint8_t *yoco_cursor_take(YocoCursor *cursor, uint64_t size) {
    cursor->overrun |= size > yoco_cursor_left(cursor);
    size_t start = cursor->position;
    yoco_cursor_seek(cursor, start + size);
    return cursor->overrun ? NULL : cursor->bytes + start;
}

// An unsigned integer of `size` bytes, whatever this machine's own byte order.
static inline uint64_t yoco_cursor_integer(YocoCursor *cursor, int size, bool big_endian) {
    const uint8_t *bytes = yoco_cursor_take(cursor, (uint64_t)size);
    uint64_t value = 0;
    for (int i = 0; bytes && i < size; i++)
        value |= (uint64_t)bytes[i] << 8 * (big_endian ? size - 1 - i : i);
    return value;
}

static inline uint64_t yoco_cursor_little(YocoCursor *cursor, int size) {
    return yoco_cursor_integer(cursor, size, false);
}

static inline uint64_t yoco_cursor_big(YocoCursor *cursor, int size) {
    return yoco_cursor_integer(cursor, size, true);
}

static inline float yoco_float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t yoco_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
