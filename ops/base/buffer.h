// A growing run of bytes, for building a file in memory. Start from `YocoBuffer buffer = {0}`.
// A failed allocation is remembered, so a writer appends freely and checks once at the end.
#ifndef YOCO_OPS_BUFFER_H
#define YOCO_OPS_BUFFER_H

#include <stddef.h>
#include <stdint.h>

#include "ops/base/error.h"

typedef struct {
    uint8_t *bytes; // followed by a zero byte, so text can be read as a string
    size_t size, capacity;
    bool failed;
} YocoBuffer;

// Adds `size` bytes for the caller to fill. NULL once the buffer has failed.
uint8_t *yoco_buffer_extend(YocoBuffer *buffer, size_t size);
void yoco_buffer_append(YocoBuffer *buffer, const void *bytes, size_t size);
void yoco_buffer_print(YocoBuffer *buffer, const char *format, ...) YOCO_PRINTF(2);

// The low `size` bytes of `value`, little-endian or big-endian.
void yoco_buffer_little(YocoBuffer *buffer, uint64_t value, int size);
void yoco_buffer_big(YocoBuffer *buffer, uint64_t value, int size);

bool yoco_buffer_check(const YocoBuffer *buffer, YocoError *error);
void yoco_buffer_free(YocoBuffer *buffer);

#endif
