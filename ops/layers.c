// Shares each small kernel among the threads. The arithmetic is in tuned/layers_simd.c.
#include "ops/tuned/layers.h"

#include "ops/base/memory.h"

static const YocoLayerKernels *kernels(const YocoCpu *cpu) {
    return YOCO_SIMD_PICK(cpu->isa, yoco_layer_kernels);
}

void yoco_upsample_forward(const YocoCpu *cpu, YocoShape shape, int factor, const float *input,
                           float *output) {
    YocoLayerJob job = {input, output, shape, .scale = factor};
    yoco_parallel_for(cpu->pool, (size_t)shape.batch * shape.height, kernels(cpu)->upsample_forward,
                      &job);
}

void yoco_upsample_backward(const YocoCpu *cpu, YocoShape shape, int factor,
                            const float *output_gradient, float *input_gradient) {
    YocoLayerJob job = {output_gradient, input_gradient, shape, .scale = factor};
    yoco_parallel_for(cpu->pool, (size_t)shape.batch * shape.height,
                      kernels(cpu)->upsample_backward, &job);
}

void yoco_average_pool_forward(const YocoCpu *cpu, YocoShape shape, const float *input,
                               float *output) {
    YocoLayerJob job = {.from = input, .to = output, .shape = shape};
    yoco_parallel_for(cpu->pool, (size_t)shape.batch, kernels(cpu)->average_pool_forward, &job);
}

void yoco_average_pool_backward(const YocoCpu *cpu, YocoShape shape, const float *output_gradient,
                                float *input_gradient) {
    YocoLayerJob job = {.from = output_gradient, .to = input_gradient, .shape = shape};
    yoco_parallel_for(cpu->pool, (size_t)shape.batch, kernels(cpu)->average_pool_backward, &job);
}

static void for_all_elements(const YocoCpu *cpu, YocoTask *task, YocoLayerJob job) {
    yoco_parallel_for(cpu->pool, YOCO_DIVIDE_UP(job.count, YOCO_FLOATS_AN_ITEM), task, &job);
}

void yoco_add_scaled(const YocoCpu *cpu, size_t count, float factor, float drop_rate, uint32_t key,
                     const float *from, float *to) {
    for_all_elements(cpu, kernels(cpu)->add_scaled,
                     (YocoLayerJob){from, to, .count = count, .factor = factor,
                                    .drop_rate = drop_rate, .key = key});
}

void yoco_zero(const YocoCpu *cpu, size_t count, float *values) {
    for_all_elements(cpu, kernels(cpu)->zero, (YocoLayerJob){.to = values, .count = count});
}

void yoco_adam_step(const YocoCpu *cpu, size_t count, const YocoAdamStep *step) {
    for_all_elements(cpu, kernels(cpu)->adam, (YocoLayerJob){.count = count, .adam = step});
}
