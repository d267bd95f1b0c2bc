#include "nn/layers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "ops/numbers/random.h"

// The running statistics average over the last ten batches or so.
static const float STATISTICS_RATE = 0.1f;

static YocoNode *named(YocoGraph *graph, const char *name, const char *role,
                       YocoParameter parameter) {
    snprintf(parameter.name, sizeof parameter.name, "%s.%s", name, role);
    return yoco_parameter(graph, &parameter);
}

static int channels_of(const YocoNode *x) {
    return x ? x->shape.channels : 1;
}

YocoNode *yoco_weights(YocoGraph *graph, const char *name, int size, int inputs, int filters) {
    return named(graph, name, "weight",
                 (YocoParameter){.shape = {size, size, inputs, filters},
                                 .decays = true,
                                 .initial_spread = 1 / sqrtf((float)size * size * inputs)});
}

YocoNode *yoco_channel_parameter(YocoGraph *graph, const char *name, const char *role, int channels,
                                 float value) {
    return named(graph, name, role,
                 (YocoParameter){.shape = {1, 1, 1, channels}, .initial_value = value});
}

YocoNode *yoco_convolution_layer(YocoGraph *graph, const char *name, YocoNode *x, int filters,
                                 int size, int stride, bool has_bias) {
    YocoNode *weights = yoco_weights(graph, name, size, channels_of(x), filters);
    YocoNode *bias = has_bias ? yoco_channel_parameter(graph, name, "bias", filters, 0) : NULL;
    return yoco_convolution(graph, x, weights, bias, stride);
}

YocoNode *yoco_batch_norm_layer(YocoGraph *graph, const char *name, YocoNode *x, float epsilon) {
    YocoNode *scale = yoco_channel_parameter(graph, name, "scale", channels_of(x), 1);
    YocoNode *shift = yoco_channel_parameter(graph, name, "shift", channels_of(x), 0);
    YocoNode *mean = yoco_channel_parameter(graph, name, "mean", channels_of(x), 0);
    YocoNode *variance = yoco_channel_parameter(graph, name, "variance", channels_of(x), 1);
    if (mean && variance)
        mean->parameter->is_statistic = variance->parameter->is_statistic = true;
    return yoco_batch_norm(graph, x, scale, shift, mean, variance, epsilon, STATISTICS_RATE);
}

YocoNode *yoco_linear_layer(YocoGraph *graph, const char *name, YocoNode *x, int outputs) {
    return yoco_convolution_layer(graph, name, x, outputs, 1, 1, true);
}

typedef struct {
    YocoParameter **parameters;
    uint64_t seed;
} Initialising;

static void initialise_parameter(void *context, size_t index, int worker) {
    (void)worker;
    const Initialising *job = context;
    YocoParameter *parameter = job->parameters[index];
    YocoRandom random =
        yoco_random(job->seed, yoco_hash(0, parameter->name, strlen(parameter->name)), 0);
    for (size_t i = 0, count = yoco_element_count(parameter->shape); i < count; i++)
        parameter->values[i] =
            parameter->initial_value +
            parameter->initial_spread * (float)yoco_random_uniform(&random, -1, 1);
}

void yoco_initialise(YocoGraph *graph, size_t first, uint64_t seed, YocoPool *pool) {
    yoco_parallel_for(pool, graph->parameter_count - first, initialise_parameter,
                      &(Initialising){graph->parameters + first, seed});
}

bool yoco_parameter_is_finite(const YocoParameter *parameter) {
    for (size_t i = 0, count = yoco_element_count(parameter->shape); i < count; i++)
        if (!isfinite(parameter->values[i]))
            return false;
    return true;
}

size_t yoco_count_weights(const YocoGraph *graph) {
    size_t count = 0;
    for (size_t i = 0; i < graph->parameter_count; i++)
        if (!graph->parameters[i]->is_statistic)
            count += yoco_element_count(graph->parameters[i]->shape);
    return count;
}
