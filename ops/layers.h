// The small kernels: upsampling, pooling, dropout and the optimiser's arithmetic. All are threaded
// and compiled for each instruction set. A backward pass adds to its input's gradient.
#ifndef YOCO_OPS_LAYERS_H
#define YOCO_OPS_LAYERS_H

#include "ops/tensor.h"
#include "ops/threads/cpu.h"

// Nearest neighbour: [N,H,W,C] to [N,H*factor,W*factor,C].
void yoco_upsample_forward(const YocoCpu *cpu, YocoShape shape, int factor, const float *input,
                           float *output);
void yoco_upsample_backward(const YocoCpu *cpu, YocoShape shape, int factor,
                            const float *output_gradient, float *input_gradient);

// The mean over each image: [N,H,W,C] to [N,1,1,C].
void yoco_average_pool_forward(const YocoCpu *cpu, YocoShape shape, const float *input,
                               float *output);
void yoco_average_pool_backward(const YocoCpu *cpu, YocoShape shape, const float *output_gradient,
                                float *input_gradient);

// to += factor * from, for the elements that dropout keeps. The same key drops the same elements,
// so this is both of dropout's passes; with a rate of 0 it is a plain scaled add.
void yoco_add_scaled(const YocoCpu *cpu, size_t count, float factor, float drop_rate, uint32_t key,
                     const float *from, float *to);

void yoco_zero(const YocoCpu *cpu, size_t count, float *values);

// One step of Adam (Kingma and Ba), and of the weights' running average, in one trip to memory:
//     g = gradient * gradient_scale + l2 * weight;   gradient = 0
//     mean += (g - mean) * mean_rate;                square += (g * g - square) * square_rate
//     weight = weight * keep - step * mean / (sqrt(square) + epsilon)
//     average += (weight - average) * average_rate
typedef struct {
    float *weights, *gradient, *mean, *square;
    float *average; // may be NULL
    float gradient_scale, l2, mean_rate, square_rate, keep, step, epsilon, average_rate;
} YocoAdamStep;

void yoco_adam_step(const YocoCpu *cpu, size_t count, const YocoAdamStep *step);

#endif
