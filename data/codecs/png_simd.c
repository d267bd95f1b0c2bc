// PNG's five filters. Filtering has no chain from byte to byte, so the compiler vectorises it.
// Undoing it has one, so there the left pixel stays in registers and nothing branches.
#include <stdlib.h>

#include "data/codecs/png.h"
#include "ops/simd/vector.h"

enum { NONE, SUB, UP, AVERAGE, PAETH };

// Whichever neighbour is nearest to left + above - corner. Ties go to left, then above.
INLINE int paeth(int left, int above, int corner) {
    int low = left < above ? left : above, high = left < above ? above : left;
    int threshold = 3 * corner - above - left;
    int nearer = high <= threshold ? low : corner;
    return threshold <= low ? high : nearer;
}

INLINE int predict(int filter, int left, int above, int corner) {
    return filter == SUB       ? left
           : filter == UP      ? above
           : filter == AVERAGE ? (left + above) >> 1
           : filter == PAETH   ? paeth(left, above, corner)
                               : 0;
}

// Returns the sum of the differences' sizes: the smaller, the better they tend to compress.
INLINE uint32_t filter_with(int filter, const uint8_t *restrict row, const uint8_t *restrict above,
                            size_t size, int step, uint8_t *restrict to) {
    const uint8_t *left = row - step, *corner = above - step;
    uint32_t cost = 0;
    for (size_t i = 0; i < size; i++) {
        uint8_t difference = (uint8_t)(row[i] - predict(filter, left[i], above[i], corner[i]));
        to[i] = difference;
        cost += (uint32_t)abs((uint8_t)(difference + 128) - 128);
    }
    return cost;
}

static uint32_t try_filter(int filter, const uint8_t *row, const uint8_t *above, size_t size,
                           int step, uint8_t *to) {
    to[0] = (uint8_t)filter;
    switch (filter) {
    case SUB: return filter_with(SUB, row, above, size, step, to + 1);
    case UP: return filter_with(UP, row, above, size, step, to + 1);
    case AVERAGE: return filter_with(AVERAGE, row, above, size, step, to + 1);
    default: return filter_with(PAETH, row, above, size, step, to + 1);
    }
}

static void filter(const uint8_t *row, const uint8_t *above, size_t size, int step, uint8_t *to) {
    int best = SUB;
    uint32_t least = UINT32_MAX;
    for (int candidate = SUB; candidate <= PAETH; candidate++) {
        uint32_t cost = try_filter(candidate, row, above, size, step, to);
        if (cost < least) {
            least = cost;
            best = candidate;
        }
    }
    if (best != PAETH)
        try_filter(best, row, above, size, step, to);
}

INLINE void unfilter_pixels(int filter, uint8_t *restrict row, const uint8_t *restrict above,
                            size_t size, int step) {
    int left[YOCO_PNG_MARGIN] = {0};
    const uint8_t *corner = above - step;
    for (size_t i = 0; i < size; i += step) {
        UNROLL for (int c = 0; c < step; c++) {
            left[c] = (row[i + c] + predict(filter, left[c], above[i + c], corner[i + c])) & 255;
            row[i + c] = (uint8_t)left[c];
        }
    }
}

INLINE void unfilter_with(int filter, uint8_t *row, const uint8_t *above, size_t size, int step) {
    switch (step) {
    case 1: unfilter_pixels(filter, row, above, size, 1); break;
    case 2: unfilter_pixels(filter, row, above, size, 2); break;
    case 3: unfilter_pixels(filter, row, above, size, 3); break;
    case 4: unfilter_pixels(filter, row, above, size, 4); break;
    case 6: unfilter_pixels(filter, row, above, size, 6); break;
    default: unfilter_pixels(filter, row, above, size, 8); break;
    }
}

static void unfilter(int filter, uint8_t *row, const uint8_t *above, size_t size, int step) {
    switch (filter) {
    case SUB: unfilter_with(SUB, row, above, size, step); break;
    case UP: unfilter_pixels(UP, row, above, size, 1); break;
    case AVERAGE: unfilter_with(AVERAGE, row, above, size, step); break;
    case PAETH: unfilter_with(PAETH, row, above, size, step); break;
    default: break;
    }
}

const YocoPngKernels YOCO_SIMD_NAME(yoco_png_kernels) = {filter, unfilter};
