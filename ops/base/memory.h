// Checked allocation. Release everything from here with free().
#ifndef YOCO_OPS_MEMORY_H
#define YOCO_OPS_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#include "ops/base/error.h"

#define YOCO_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define YOCO_MIN(a, b) ((a) < (b) ? (a) : (b))
#define YOCO_MAX(a, b) ((a) > (b) ? (a) : (b))
#define YOCO_CLAMP(value, low, high) YOCO_MIN(YOCO_MAX(value, low), high)
#define YOCO_DIVIDE_UP(value, unit) (((value) + (unit)-1) / (unit))
#define YOCO_ROUND_UP(value, unit) (YOCO_DIVIDE_UP(value, unit) * (unit))

enum { YOCO_CACHE_LINE = 64 };

// `count` zeroed items of `size` bytes. A count of 0 succeeds; an overflow fails.
void *yoco_allocate(size_t count, size_t size, YocoError *error);

// The same, but on a cache line's edge and not zeroed: for tensors and scratch space.
void *yoco_allocate_aligned(size_t count, size_t size, YocoError *error);

// `count` zeroed floats on a cache line's edge.
float *yoco_allocate_floats(size_t count, YocoError *error);

// Makes room for `needed` items in a growing array, and zeroes the new room. `array` is the
// address of the array's pointer. On failure the array is left as it was.
bool yoco_reserve(void *array, size_t *capacity, size_t needed, size_t size, YocoError *error);

// A new string, formatted as by printf.
char *yoco_format(YocoError *error, const char *format, ...) YOCO_PRINTF(2);

#endif
