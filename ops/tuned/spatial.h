// One item of each sliding-window kernel's parallel loop.
#ifndef YOCO_OPS_TUNED_SPATIAL_H
#define YOCO_OPS_TUNED_SPATIAL_H

#include "ops/simd/dispatch.h"
#include "ops/spatial.h"

enum { YOCO_POOLED_CHANNELS = 16 }; // a cache line, so that threads seldom write to the same one

typedef struct {
    YocoSlidingWindow window;
    YocoShape output;
    const float *input, *weights, *output_gradient;
    const YocoWriter *writer;
    float *result;
    size_t parts;
} YocoWindowJob;

typedef struct {
    YocoTask *depthwise_forward, *max_pool_forward; // an item is a row of the output
    YocoTask *depthwise_backward_input;             // a row of the input
    YocoTask *depthwise_backward_weights;           // one of `parts` runs of the output's rows
    YocoTask *max_pool_backward;                    // YOCO_POOLED_CHANNELS channels of an image
} YocoWindowKernels;
YOCO_SIMD_DECLARE(YocoWindowKernels, yoco_window_kernels);

#endif
