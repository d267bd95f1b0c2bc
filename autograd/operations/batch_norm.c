// Batch normalisation (Ioffe and Szegedy). Both passes come down to two sums for each channel,
// a little arithmetic on them, and then a linear function of each value. This file does the
// arithmetic; readers and writers (ops/pixels.h) do the rest, inside a convolution where they can.
#include "autograd/operations/batch_norm.h"

#include <math.h>

#include "autograd/operations.h"
#include "ops/base/memory.h"

enum { X, SCALE, SHIFT, MEAN, VARIANCE, INPUT_COUNT };

// Four rows of floats, each on a cache line's edge, then four of doubles: 12 rows of floats in all.
YocoNormState yoco_norm_state(const YocoNode *norm) {
    size_t channels = (size_t)norm->shape.channels, row = YOCO_ROUND_UP(channels, 16);
    float *floats = norm->saved;
    double *doubles = (void *)(floats + 4 * row);
    return (YocoNormState){doubles,      doubles + 2 * channels, doubles + 3 * channels, floats,
                           floats + row, floats + 2 * row,       floats + 3 * row};
}

static bool prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    (void)run;
    node->shape = node->inputs[X]->shape;
    int channels = node->shape.channels;
    for (int i = SCALE; i < INPUT_COUNT; i++)
        if (!node->inputs[i]->parameter ||
            yoco_element_count(node->inputs[i]->shape) != (size_t)channels)
            return YOCO_FAIL(error, "input %d must be a parameter of %d values", i, channels);
    node->saved_size = 12 * YOCO_ROUND_UP((size_t)channels, 16);
    node->scratch_size = yoco_copy_scratch(channels);
    return true;
}

bool yoco_norm_uses_batch(const YocoNode *norm, const YocoRun *run) {
    return run->training && norm->inputs[SCALE]->needs_gradient;
}

void yoco_norm_update(YocoNode *norm, const YocoRun *run) {
    YocoNormState state = yoco_norm_state(norm);
    float *running_mean = norm->inputs[MEAN]->value,
          *running_variance = norm->inputs[VARIANCE]->value;
    double count = (double)yoco_pixel_count(norm->shape), rate = norm->settings.rate;
    for (int c = 0, channels = norm->shape.channels; c < channels; c++) {
        double mean = running_mean[c], variance = running_variance[c];
        if (yoco_norm_uses_batch(norm, run)) {
            mean = state.sums[c] / count;
            variance = fmax(state.sums[channels + c] / count - mean * mean, 0);
            if (!run->keeps_statistics) {
                double unbiased = variance * count / fmax(count - 1, 1);
                running_mean[c] += (float)(rate * (mean - running_mean[c]));
                running_variance[c] += (float)(rate * (unbiased - running_variance[c]));
            }
        }
        state.mean[c] = mean;
        state.inverse_deviation[c] = 1 / sqrt(variance + norm->settings.epsilon);
        double scale = norm->inputs[SCALE]->value[c] * state.inverse_deviation[c];
        state.scale[c] = (float)scale;
        state.shift[c] = (float)(norm->inputs[SHIFT]->value[c] - mean * scale);
    }
}

YocoReader yoco_norm_reader(const YocoNode *norm) {
    YocoNormState state = yoco_norm_state(norm);
    YocoReader reader = yoco_reader(norm->inputs[X]->value, norm->shape.channels);
    reader.scale = state.scale;
    reader.shift = state.shift;
    reader.slope = norm->fusion.slope;
    return reader;
}

YocoReader yoco_norm_gradient_reader(const YocoNode *norm) {
    YocoNormState state = yoco_norm_state(norm);
    YocoReader reader = yoco_norm_reader(norm);
    reader.gradient = norm->gradient;
    reader.tilt = state.tilt;
    reader.offset = state.offset;
    return reader;
}

static void store(YocoNode *node, const YocoRun *run) {
    YocoReader normalised = yoco_norm_reader(node);
    YocoWriter value = yoco_writer(node->value, node->shape.channels);
    value.addend = node->fusion.shortcut ? node->fusion.shortcut->value : NULL;
    yoco_copy(&run->cpu, node->shape, &normalised, &value, NULL);
}

static void take_sums(const YocoNode *node, const YocoRun *run, const float *values,
                      const YocoReader *gradient_of) {
    YocoReader reader = yoco_reader(values, node->shape.channels);
    YocoWriter sums = yoco_writer(NULL, node->shape.channels);
    sums.sums = yoco_norm_state(node).sums;
    sums.gradient_of = gradient_of;
    yoco_copy(&run->cpu, node->shape, &reader, &sums, run->scratch);
}

static void forward(YocoNode *node, const YocoRun *run) {
    if (yoco_norm_uses_batch(node, run) && !node->fusion.has_sums)
        take_sums(node, run, node->inputs[X]->value, NULL);
    yoco_norm_update(node, run);
    if (!node->fusion.is_virtual)
        store(node, run);
}

// Let z be the input, n = (z - mean) / deviation, and g the gradient before the activation. With
// the state's scale, which has the deviation divided in, the batch's own statistics give
//     dz = scale * (g - average(g) - n * average(g * n)).
static void backward(YocoNode *node, const YocoRun *run) {
    YocoReader normalised = yoco_norm_reader(node);
    if (!node->fusion.has_gradient_sums)
        take_sums(node, run, node->gradient, &normalised);

    YocoNormState state = yoco_norm_state(node);
    float *scale_gradient = yoco_gradient(node->inputs[SCALE], run);
    float *shift_gradient = yoco_gradient(node->inputs[SHIFT], run);
    double share = yoco_norm_uses_batch(node, run) ? 1 / (double)yoco_pixel_count(node->shape) : 0;
    for (int c = 0, channels = node->shape.channels; c < channels; c++) {
        double sum_g = state.sums[c];
        double sum_gn =
            (state.sums[channels + c] - state.mean[c] * sum_g) * state.inverse_deviation[c];
        double tilt = -state.scale[c] * share * sum_gn * state.inverse_deviation[c];
        state.tilt[c] = (float)tilt;
        state.offset[c] = (float)(-state.scale[c] * share * sum_g - tilt * state.mean[c]);
        if (scale_gradient)
            scale_gradient[c] += (float)sum_gn;
        if (shift_gradient)
            shift_gradient[c] += (float)sum_g;
    }

    YocoNode *x = node->inputs[X], *shortcut = node->fusion.shortcut;
    if (x->needs_gradient && x->fusion.norm != node) { // else the convolution reads it from here
        YocoReader gradient = yoco_norm_gradient_reader(node);
        YocoWriter writer = yoco_gradient_writer(x);
        yoco_copy(&run->cpu, node->shape, &gradient, &writer, NULL);
    }
    if (shortcut && shortcut->needs_gradient) {
        YocoReader gradient = yoco_reader(node->gradient, node->shape.channels);
        YocoWriter writer = yoco_gradient_writer(shortcut);
        if (!node->fusion.passes_gradient)
            yoco_copy(&run->cpu, node->shape, &gradient, &writer, NULL);
    }
}

const YocoOp yoco_batch_norm_op = {"batch norm", prepare, forward, backward, .recompute = store};

YocoNode *yoco_batch_norm(YocoGraph *graph, YocoNode *x, YocoNode *scale, YocoNode *shift,
                          YocoNode *mean, YocoNode *variance, float epsilon, float rate) {
    return yoco_apply(graph, &yoco_batch_norm_op, (YocoNode *[]){x, scale, shift, mean, variance},
                      INPUT_COUNT, (YocoSettings){.epsilon = epsilon, .rate = rate});
}
