// Shares each sliding-window kernel among the threads. The arithmetic is in tuned/spatial_simd.c.
#include "ops/tuned/spatial.h"

#include "ops/tuned/pixels.h"

enum { MOST_PARTS = 32 };

static const YocoWindowKernels *kernels(const YocoCpu *cpu) {
    return YOCO_SIMD_PICK(cpu->isa, yoco_window_kernels);
}

static size_t row_count(YocoShape shape) {
    return (size_t)shape.batch * shape.height;
}

static size_t weight_count(const YocoSlidingWindow *window) {
    return (size_t)window->size * window->size * window->input.channels;
}

void yoco_depthwise_forward(const YocoCpu *cpu, const YocoSlidingWindow *window, const float *input,
                            const float *weights, const YocoWriter *output) {
    YocoWindowJob job = {*window, yoco_window_output(window), input, weights, .writer = output};
    yoco_parallel_for(cpu->pool, row_count(job.output), kernels(cpu)->depthwise_forward, &job);
}

void yoco_depthwise_backward_input(const YocoCpu *cpu, const YocoSlidingWindow *window,
                                   const float *weights, const float *output_gradient,
                                   float *input_gradient) {
    YocoWindowJob job = {*window, yoco_window_output(window), .weights = weights,
                         .output_gradient = output_gradient, .result = input_gradient};
    yoco_parallel_for(cpu->pool, row_count(window->input), kernels(cpu)->depthwise_backward_input,
                      &job);
}

size_t yoco_depthwise_scratch(const YocoSlidingWindow *window) {
    return YOCO_MIN(row_count(yoco_window_output(window)), MOST_PARTS) * weight_count(window);
}

// Every pixel adds to the same weights, so each part keeps sums of its own until the end.
void yoco_depthwise_backward_weights(const YocoCpu *cpu, const YocoSlidingWindow *window,
                                     const float *input, const float *output_gradient,
                                     float *weight_gradient, float *scratch) {
    size_t count = weight_count(window), parts = yoco_depthwise_scratch(window) / count;
    YocoWindowJob job = {*window,
                         yoco_window_output(window),
                         input,
                         .output_gradient = output_gradient,
                         .result = scratch,
                         .parts = parts};
    yoco_parallel_for(cpu->pool, parts, kernels(cpu)->depthwise_backward_weights, &job);
    YOCO_SIMD_PICK(cpu->isa, yoco_pixel_kernels)
        ->add_rows(scratch, parts, count, weight_gradient, count);
}

void yoco_max_pool_forward(const YocoCpu *cpu, const YocoSlidingWindow *window, const float *input,
                           float *output) {
    YocoWindowJob job = {*window, yoco_window_output(window), input, .result = output};
    yoco_parallel_for(cpu->pool, row_count(job.output), kernels(cpu)->max_pool_forward, &job);
}

void yoco_max_pool_backward(const YocoCpu *cpu, const YocoSlidingWindow *window, const float *input,
                            const float *output_gradient, float *input_gradient) {
    YocoWindowJob job = {*window, yoco_window_output(window), input,
                         .output_gradient = output_gradient, .result = input_gradient};
    job.parts = YOCO_DIVIDE_UP((size_t)job.output.channels, YOCO_POOLED_CHANNELS);
    yoco_parallel_for(cpu->pool, job.output.batch * job.parts, kernels(cpu)->max_pool_backward,
                      &job);
}
