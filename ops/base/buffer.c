#include "ops/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "ops/base/memory.h"

uint8_t *yoco_buffer_extend(YocoBuffer *buffer, size_t size) {
    YocoError unused;
    if (buffer->failed || size >= SIZE_MAX - buffer->size ||
        !yoco_reserve(&buffer->bytes, &buffer->capacity, buffer->size + size + 1, 1, &unused)) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    buffer->bytes[buffer->size] = 0;
    return buffer->bytes + buffer->size - size;
}

void yoco_buffer_append(YocoBuffer *buffer, const void *bytes, size_t size) {
    uint8_t *room = yoco_buffer_extend(buffer, size);
    if (room && size)
        memcpy(room, bytes, size);
}

void yoco_buffer_print(YocoBuffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = (char *)yoco_buffer_extend(buffer, length);
    if (room) {
        va_start(arguments, format);
        vsnprintf(room, length + 1, format, arguments);
        va_end(arguments);
    }
}

void yoco_buffer_little(YocoBuffer *buffer, uint64_t value, int size) {
    uint8_t *room = yoco_buffer_extend(buffer, (size_t)size);
    for (int i = 0; room && i < size; i++)
        room[i] = (uint8_t)(value >> 8 * i);
}

void yoco_buffer_big(YocoBuffer *buffer, uint64_t value, int size) {
    for (int i = size - 1; i >= 0; i--)
        yoco_buffer_little(buffer, value >> 8 * i, 1);
}

bool yoco_buffer_check(const YocoBuffer *buffer, YocoError *error) {
    return !buffer->failed || YOCO_FAIL(error, "out of memory");
}

void yoco_buffer_free(YocoBuffer *buffer) {
    free(buffer->bytes);
    *buffer = (YocoBuffer){0};
}
