// This file keeps the moments and works out each step's constants. The formula for one weight is
// beside YocoAdamStep, in ops/layers.h.
#include "nn/optimiser.h"

#include <string.h>

#include "ops/base/memory.h"
#include "ops/layers.h"
#include "ops/numbers/maths.h"

static bool allocate_moments(YocoMoments *moments, const YocoParameter *parameter, bool averages,
                             YocoError *error) {
    size_t count = yoco_element_count(parameter->shape);
    if (averages) {
        moments->average = yoco_allocate_aligned(count, sizeof(float), error);
        if (!moments->average)
            return false;
        memcpy(moments->average, parameter->values, count * sizeof(float));
    }
    if (parameter->is_statistic)
        return true;
    moments->mean = yoco_allocate_floats(count, error);
    moments->square = yoco_allocate_floats(count, error);
    return moments->mean && moments->square;
}

YocoOptimiser *yoco_optimiser_create(YocoGraph *graph, YocoAdamSettings settings,
                                     YocoError *error) {
    YocoOptimiser *optimiser = yoco_allocate(1, sizeof *optimiser, error);
    if (!optimiser)
        return NULL;
    settings.beta1 = settings.beta1 ? settings.beta1 : 0.9;
    settings.beta2 = settings.beta2 ? settings.beta2 : 0.999;
    settings.epsilon = settings.epsilon ? settings.epsilon : 1e-8;
    *optimiser = (YocoOptimiser){
        graph, settings, yoco_allocate(graph->parameter_count, sizeof(YocoMoments), error), 0};
    bool ok = optimiser->moments != NULL;
    for (size_t i = 0; ok && i < graph->parameter_count; i++)
        ok = allocate_moments(&optimiser->moments[i], graph->parameters[i],
                              settings.average_steps > 0, error);
    if (ok)
        return optimiser;
    yoco_optimiser_free(optimiser);
    return NULL;
}

void yoco_optimiser_free(YocoOptimiser *optimiser) {
    if (!optimiser)
        return;
    for (size_t i = 0; optimiser->moments && i < optimiser->graph->parameter_count; i++) {
        free(optimiser->moments[i].mean);
        free(optimiser->moments[i].square);
        free(optimiser->moments[i].average);
    }
    free(optimiser->moments);
    free(optimiser);
}

void yoco_optimiser_step(YocoOptimiser *optimiser, const YocoCpu *cpu, double rate, int batches) {
    const YocoAdamSettings *settings = &optimiser->settings;
    double steps = (double)++optimiser->steps;
    // The moments start at zero, so early on they are too small by these factors.
    double mean_bias = 1 - yoco_pow(settings->beta1, steps);
    double deviation_bias = sqrt(1 - yoco_pow(settings->beta2, steps));
    // Early on, the average spans only the last tenth of the steps: the first weights are noise.
    double span = fmin(settings->average_steps, 1 + steps / 10);
    YocoAdamStep step = {.gradient_scale = 1.0f / batches,
                         .mean_rate = (float)(1 - settings->beta1),
                         .square_rate = (float)(1 - settings->beta2),
                         .step = (float)(rate * deviation_bias / mean_bias),
                         .epsilon = (float)(settings->epsilon * deviation_bias),
                         .average_rate = (float)(1 / fmax(span, 1))};

    for (size_t i = 0; i < optimiser->graph->parameter_count; i++) {
        YocoParameter *parameter = optimiser->graph->parameters[i];
        const YocoMoments *moments = &optimiser->moments[i];
        size_t count = yoco_element_count(parameter->shape);
        for (size_t j = 0; parameter->is_statistic && moments->average && j < count; j++)
            moments->average[j] += (parameter->values[j] - moments->average[j]) * step.average_rate;
        if (parameter->frozen || !parameter->gradient)
            continue;
        step.weights = parameter->values;
        step.gradient = parameter->gradient;
        step.mean = moments->mean;
        step.square = moments->square;
        step.average = moments->average;
        step.l2 = parameter->decays ? (float)settings->l2 : 0;
        step.keep = parameter->decays ? (float)(1 - rate * settings->weight_decay) : 1;
        yoco_adam_step(cpu, count, &step);
    }
}

void yoco_optimiser_restart(YocoOptimiser *optimiser) {
    optimiser->steps = 0;
    for (size_t i = 0; i < optimiser->graph->parameter_count; i++) {
        const YocoMoments *moments = &optimiser->moments[i];
        size_t bytes = yoco_element_count(optimiser->graph->parameters[i]->shape) * sizeof(float);
        if (moments->mean) {
            memset(moments->mean, 0, bytes);
            memset(moments->square, 0, bytes);
        }
    }
}

void yoco_optimiser_swap_average(YocoOptimiser *optimiser) {
    for (size_t i = 0; i < optimiser->graph->parameter_count; i++) {
        YocoParameter *parameter = optimiser->graph->parameters[i];
        float *average = optimiser->moments[i].average;
        size_t count = average ? yoco_element_count(parameter->shape) : 0;
        for (size_t j = 0; j < count; j++) {
            float weight = parameter->values[j];
            parameter->values[j] = average[j];
            average[j] = weight;
        }
    }
}
