// What the PNG reader and writer share (ISO/IEC 15948).
//
// A file is a run of chunks. The pixels are one deflate stream, in which each row names a filter
// and then holds each byte's difference from a prediction made from its neighbours.
#ifndef YOCO_DATA_PNG_H
#define YOCO_DATA_PNG_H

#include <stddef.h>
#include <stdint.h>

#include "ops/simd/dispatch.h"

#define YOCO_PNG_SIGNATURE "\x89PNG\r\n\x1a\n"

// The filters look one pixel to the left, so this many zeros must precede each row.
enum { YOCO_PNG_MARGIN = 8, YOCO_PNG_FILTERS = 5 };

// Rows are `size` bytes, and a pixel is `step` bytes.
typedef struct {
    // Writes the number of the filter that suits the row best, and then the filtered row.
    void (*filter)(const uint8_t *row, const uint8_t *above, size_t size, int step, uint8_t *to);
    void (*unfilter)(int filter, uint8_t *row, const uint8_t *above, size_t size, int step);
} YocoPngKernels;
YOCO_SIMD_DECLARE(YocoPngKernels, yoco_png_kernels);

#endif
