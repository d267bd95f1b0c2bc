// The single-threaded kernels behind readers and writers, and the layout of a writer's sums.
#ifndef YOCO_OPS_TUNED_PIXELS_H
#define YOCO_OPS_TUNED_PIXELS_H

#include "ops/base/memory.h"
#include "ops/pixels.h"
#include "ops/simd/dispatch.h"

enum { YOCO_WIDEST_VECTOR = 16, YOCO_HALF_VECTOR = 8 }; // in floats

// Half-empty vectors are slower than narrower ones, and every instruction set gives the same bits.
static inline YocoIsa yoco_isa_for(const YocoCpu *cpu, int channels) {
    return cpu->isa == YOCO_ISA_AVX512 && channels <= YOCO_HALF_VECTOR ? YOCO_ISA_AVX2 : cpu->isa;
}

// Each part of a parallel loop sums into floats of its own, [parts, C/16, 2, 16]. They are then
// added in order, so the total does not depend on which thread took which part. This zeroes and
// returns one part's floats, or returns NULL if the writer wants no sums.
float *yoco_partial_sums_begin(const YocoWriter *writer, float *all, size_t part_size, size_t part,
                               int channels);

static inline size_t yoco_partial_sums_size(int channels) {
    return 2 * (size_t)YOCO_ROUND_UP(channels, YOCO_WIDEST_VECTOR);
}

static inline size_t yoco_partial_sum_of(int channel) {
    return (size_t)channel * 2 - channel % YOCO_WIDEST_VECTOR;
}

typedef struct {
    // Moves `count` pixels.
    void (*copy)(const YocoReader *from, size_t from_pixel, const YocoWriter *to, size_t to_pixel,
                 size_t count, int channels, float *partial_sums);
    // Sets the writer's sums, if it has any, to the parts' total.
    void (*add_partial_sums)(const YocoWriter *writer, const float *all, int channels,
                             size_t parts);
    // total[i] += rows[0,i] + rows[1,i] + ..., in that order.
    void (*add_rows)(const float *rows, size_t row_count, size_t stride, float *total,
                     size_t count);
} YocoPixelKernels;
YOCO_SIMD_DECLARE(YocoPixelKernels, yoco_pixel_kernels);

#endif
