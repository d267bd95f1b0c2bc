// Kernels that slide a square window over each channel on its own: depthwise convolution and max
// pooling. The window of output (y, x) starts at input (y * stride - margin, x * stride - margin),
// and whatever lies outside the image is left out. A backward pass adds to its gradients.
#ifndef YOCO_OPS_SPATIAL_H
#define YOCO_OPS_SPATIAL_H

#include "ops/pixels.h"

enum { YOCO_MAX_WINDOW = 63 }; // of a size and of a stride

typedef struct {
    YocoShape input;
    int size, stride;
} YocoSlidingWindow;

// Darknet's rule: an odd window is centred, and an even one reaches further down and to the right.
static inline int yoco_window_margin(const YocoSlidingWindow *window) {
    return (window->size - 1) / 2;
}

static inline YocoShape yoco_window_output(const YocoSlidingWindow *window) {
    YocoShape in = window->input;
    return (YocoShape){in.batch, (in.height - 1) / window->stride + 1,
                       (in.width - 1) / window->stride + 1, in.channels};
}

// output[n,y,x,c] = sum over i, j of window[i,j,c] * weights[i,j,c]. The writer takes no sums.
void yoco_depthwise_forward(const YocoCpu *cpu, const YocoSlidingWindow *window, const float *input,
                            const float *weights, const YocoWriter *output);
void yoco_depthwise_backward_input(const YocoCpu *cpu, const YocoSlidingWindow *window,
                                   const float *weights, const float *output_gradient,
                                   float *input_gradient);
// `scratch` holds yoco_depthwise_scratch floats.
void yoco_depthwise_backward_weights(const YocoCpu *cpu, const YocoSlidingWindow *window,
                                     const float *input, const float *output_gradient,
                                     float *weight_gradient, float *scratch);
size_t yoco_depthwise_scratch(const YocoSlidingWindow *window);

// Where a window has several largest values, the first in reading order takes the gradient.
void yoco_max_pool_forward(const YocoCpu *cpu, const YocoSlidingWindow *window, const float *input,
                           float *output);
void yoco_max_pool_backward(const YocoCpu *cpu, const YocoSlidingWindow *window, const float *input,
                            const float *output_gradient, float *input_gradient);

#endif
