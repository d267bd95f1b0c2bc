// How kernels read and write tensors.
//
// Batch norm, activations and shortcuts do almost no arithmetic: their cost is the trip to memory.
// So a kernel reads through a YocoReader and writes through a YocoWriter, which apply them to
// values that are already in registers. On their own, they are a copy from a reader to a writer.
//
// Below, leaky(v) is v if v > 0, else slope * v. A slope of 0 is ReLU, and 1 is no activation.
#ifndef YOCO_OPS_PIXELS_H
#define YOCO_OPS_PIXELS_H

#include "ops/tensor.h"
#include "ops/threads/cpu.h"

// With z from `data`, a reader gives
//     z                                     by default;
//     leaky(scale * z + shift)              with `scale` and `shift`;
//     scale * g + tilt * z + offset         with `gradient`, `tilt` and `offset` too,
// where g is `gradient` times the slope of that leaky. The last is batch norm's backward pass.
typedef struct {
    const float *data;          // [pixels, stride]
    size_t stride;              // floats from one pixel to the next
    const float *scale, *shift; // [C]
    float slope;
    const float *gradient;      // laid out like `data`
    const float *tilt, *offset; // [C]
} YocoReader;

// Given v, a writer stores leaky(v + bias) + addend, leaving out whatever is NULL.
typedef struct {
    float *data; // [pixels, stride], or NULL to only take the sums
    size_t stride;
    const float *bias; // [C]
    float slope;
    const float *addend; // laid out like `data`; `data` itself to accumulate
    // [2,C]: receives each channel's sum of the stored values, then the sum of their squares.
    double *sums;
    // If set, the stored values are the gradient of this reader's output, and `sums` receives the
    // sums of g and of g * z instead.
    const YocoReader *gradient_of;
} YocoWriter;

static inline YocoReader yoco_reader(const float *data, int channels) {
    return (YocoReader){.data = data, .stride = (size_t)channels, .slope = 1};
}

static inline YocoWriter yoco_writer(float *data, int channels) {
    return (YocoWriter){.data = data, .stride = (size_t)channels, .slope = 1};
}

// Moves a tensor of `shape`. `scratch` is needed only for sums, and holds yoco_copy_scratch floats.
void yoco_copy(const YocoCpu *cpu, YocoShape shape, const YocoReader *from, const YocoWriter *to,
               float *scratch);
size_t yoco_copy_scratch(int channels);

#endif
