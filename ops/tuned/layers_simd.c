// The arithmetic of ops/layers.h: plain loops that the compiler vectorises, but for Adam's.
#include "ops/tuned/layers.h"

#include <string.h>

#include "ops/base/memory.h"
#include "ops/simd/vector.h"

// Where copy number `copy` of input pixel (row, x) lies in the upsampled tensor.
static size_t upsampled(const YocoLayerJob *job, size_t row, int x, int copy) {
    size_t scale = (size_t)job->scale;
    return (((row * scale + copy / scale) * job->shape.width + x) * scale + copy % scale) *
           job->shape.channels;
}

static void upsample_forward(void *context, size_t row, int worker) {
    (void)worker;
    const YocoLayerJob *job = context;
    size_t channels = (size_t)job->shape.channels;
    for (int copy = 0; copy < job->scale * job->scale; copy++)
        for (int x = 0; x < job->shape.width; x++)
            memcpy(job->to + upsampled(job, row, x, copy),
                   job->from + (row * job->shape.width + x) * channels, channels * sizeof(float));
}

static void add_times(float factor, const float *restrict from, float *restrict to, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] += factor * from[i];
}

static void upsample_backward(void *context, size_t row, int worker) {
    (void)worker;
    const YocoLayerJob *job = context;
    size_t channels = (size_t)job->shape.channels;
    for (int copy = 0; copy < job->scale * job->scale; copy++)
        for (int x = 0; x < job->shape.width; x++)
            add_times(1, job->from + upsampled(job, row, x, copy),
                      job->to + (row * job->shape.width + x) * channels, channels);
}

static void average_pool_forward(void *context, size_t image, int worker) {
    (void)worker;
    const YocoLayerJob *job = context;
    size_t channels = (size_t)job->shape.channels,
           area = (size_t)job->shape.height * job->shape.width;
    float *mean = memset(job->to + image * channels, 0, channels * sizeof(float));
    for (size_t pixel = image * area; pixel < (image + 1) * area; pixel++)
        add_times(1.0f / area, job->from + pixel * channels, mean, channels);
}

static void average_pool_backward(void *context, size_t image, int worker) {
    (void)worker;
    const YocoLayerJob *job = context;
    size_t channels = (size_t)job->shape.channels,
           area = (size_t)job->shape.height * job->shape.width;
    for (size_t pixel = image * area; pixel < (image + 1) * area; pixel++)
        add_times(1.0f / area, job->from + image * channels, job->to + pixel * channels, channels);
}

static YocoRange elements(const YocoLayerJob *job, size_t item) {
    size_t first = item * YOCO_FLOATS_AN_ITEM;
    return (YocoRange){first, YOCO_MIN(YOCO_FLOATS_AN_ITEM, job->count - first)};
}

// Hashing an element's index gives it a random number of its own, in whatever order it is visited.
static uint32_t hash_to_24_bits(uint32_t bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return (bits ^ bits >> 16) >> 8;
}

static void add_scaled(void *context, size_t item, int worker) {
    (void)worker;
    const YocoLayerJob *job = context;
    YocoRange range = elements(job, item);
    const float *restrict from = job->from + range.first;
    float *restrict to = job->to + range.first;
    uint32_t threshold = (uint32_t)(job->drop_rate * 0x1p24f),
             key = job->key + (uint32_t)range.first;
    float factor = job->factor;
    for (uint32_t i = 0; i < (uint32_t)range.count; i++)
        to[i] += (hash_to_24_bits(key + i) >= threshold ? factor : 0) * from[i];
}

static void zero(void *context, size_t item, int worker) {
    (void)worker;
    const YocoLayerJob *job = context;
    YocoRange range = elements(job, item);
    memset(job->to + range.first, 0, range.count * sizeof(float));
}

// Moves `*running` towards `value` by `rate`, and returns it.
INLINE Vector follow(float *running, Vector value, float rate, ptrdiff_t left) {
    Vector old = vector_load_up_to(running, left);
    Vector moved = vector_multiply_add(vector_subtract(value, old), vector_set(rate), old);
    vector_store_up_to(running, moved, left);
    return moved;
}

static void adam(void *context, size_t item, int worker) {
    (void)worker;
    const YocoLayerJob *job = context;
    const YocoAdamStep s = *job->adam;
    YocoRange range = elements(job, item);
    for (size_t i = range.first, end = i + range.count; i < end; i += LANES) {
        ptrdiff_t left = (ptrdiff_t)(end - i);
        Vector weight = vector_load_up_to(s.weights + i, left);
        Vector g = vector_multiply_add(vector_load_up_to(s.gradient + i, left),
                                       vector_set(s.gradient_scale),
                                       vector_multiply(weight, vector_set(s.l2)));
        vector_store_up_to(s.gradient + i, vector_set(0), left);
        Vector mean = follow(s.mean + i, g, s.mean_rate, left);
        Vector square = follow(s.square + i, vector_multiply(g, g), s.square_rate, left);
        Vector direction =
            vector_divide(mean, vector_add(vector_sqrt(square), vector_set(s.epsilon)));
        weight = vector_multiply_add(direction, vector_set(-s.step),
                                     vector_multiply(weight, vector_set(s.keep)));
        vector_store_up_to(s.weights + i, weight, left);
        if (s.average)
            follow(s.average + i, weight, s.average_rate, left);
    }
}

const YocoLayerKernels YOCO_SIMD_NAME(yoco_layer_kernels) = {upsample_forward,
                                                             upsample_backward,
                                                             average_pool_forward,
                                                             average_pool_backward,
                                                             add_scaled,
                                                             zero,
                                                             adam};
