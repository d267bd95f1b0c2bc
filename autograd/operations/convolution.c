// Convolution as an op. Without fusion, its readers and writers are plain. With it:
// - in inference, the batch norm after it is folded into its weights, and its writer applies the
//   activation and adds the shortcut;
// - in training, it takes the batch norm's sums as it writes, and applies the batch norm before
//   it, and the gradient of the one after it, as it reads.
#include "autograd/operations/convolution.h"

#include "autograd/operations.h"
#include "autograd/operations/batch_norm.h"
#include "ops/base/memory.h"

enum { X, WEIGHTS, BIAS };

YocoConvolution yoco_convolution_of(const YocoNode *node) {
    YocoShape weights = node->inputs[WEIGHTS]->shape;
    return (YocoConvolution){node->inputs[X]->shape, weights.channels, weights.height,
                             node->settings.stride};
}

// Inference packs the weights once. Training changes them, so it packs them into scratch each time.
static bool packs_once(const YocoNode *node, const YocoRun *run) {
    return !run->training && node->inputs[WEIGHTS]->parameter;
}

static bool prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    YocoConvolution layer = yoco_convolution_of(node);
    YocoShape weights = node->inputs[WEIGHTS]->shape;
    if (weights.batch != layer.size || (layer.size != 1 && layer.size != 3) ||
        (layer.stride != 1 && layer.stride != 2))
        return YOCO_FAIL(error, "the size must be 1 or 3 and the stride 1 or 2, not %d and %d",
                         layer.size, layer.stride);
    if (weights.width != layer.input.channels)
        return YOCO_FAIL(error, "the weights expect %d channels, and the input has %d",
                         weights.width, layer.input.channels);
    if (node->inputs[BIAS] &&
        yoco_element_count(node->inputs[BIAS]->shape) != (size_t)layer.filters)
        return YOCO_FAIL(error, "the bias must have %d values", layer.filters);
    node->shape = yoco_convolution_output(&layer);

    YocoConvolutionNeeds forward = yoco_convolution_needs(&run->cpu, &layer, false);
    size_t bias_sums = 4 * (size_t)layer.filters; // [2,F] doubles
    node->saved_size = packs_once(node, run) ? forward.packed : bias_sums;
    node->scratch_size = forward.scratch + (packs_once(node, run) ? 0 : forward.packed);
    if (run->training) {
        size_t backward = yoco_convolution_needs(&run->cpu, &layer, true).scratch;
        node->scratch_size =
            YOCO_MAX(node->scratch_size, backward) + yoco_copy_scratch(layer.filters);
    }
    return true;
}

static void pack(YocoNode *node, const YocoRun *run, float *packed) {
    YocoConvolution layer = yoco_convolution_of(node);
    YocoNode *folded = run->training ? NULL : node->fusion.norm;
    if (folded)
        yoco_norm_update(folded, run);
    yoco_convolution_pack(&run->cpu, &layer, node->inputs[WEIGHTS]->value,
                          folded ? yoco_norm_state(folded).scale : NULL, packed);
}

static void load_weights(YocoNode *node, const YocoRun *run) {
    if (packs_once(node, run))
        pack(node, run, node->saved);
}

static YocoReader input_reader(const YocoNode *node) {
    const YocoNode *x = node->inputs[X];
    return x->fusion.is_virtual ? yoco_norm_reader(x) : yoco_reader(x->value, x->shape.channels);
}

static void forward(YocoNode *node, const YocoRun *run) {
    YocoConvolution layer = yoco_convolution_of(node);
    float *packed = node->saved;
    if (!packs_once(node, run)) {
        packed = run->scratch + yoco_convolution_needs(&run->cpu, &layer, false).scratch;
        pack(node, run, packed);
    }
    const YocoFusion *fusion = &node->fusion;
    YocoReader input = input_reader(node);
    YocoWriter output = yoco_writer(node->value, layer.filters);
    output.bias = node->inputs[BIAS] ? node->inputs[BIAS]->value : NULL;
    output.slope = fusion->slope;
    output.addend = fusion->shortcut ? fusion->shortcut->value : NULL;
    if (fusion->norm && !run->training)
        output.bias = yoco_norm_state(fusion->norm).shift;
    else if (fusion->norm && yoco_norm_uses_batch(fusion->norm, run))
        output.sums = yoco_norm_state(fusion->norm).sums;
    yoco_convolution_forward(&run->cpu, &layer, &input, packed, &output, run->scratch);
}

// The bias is added to every pixel, so its gradient is the sum over them.
void yoco_bias_backward(YocoNode *node, const YocoRun *run, const YocoReader *output_gradient) {
    float *gradient = node->inputs[BIAS] ? yoco_gradient(node->inputs[BIAS], run) : NULL;
    if (!gradient)
        return;
    YocoWriter sums = yoco_writer(NULL, node->shape.channels);
    sums.sums = (void *)node->saved;
    yoco_copy(&run->cpu, node->shape, output_gradient, &sums, run->scratch);
    for (int f = 0; f < node->shape.channels; f++)
        gradient[f] += (float)sums.sums[f];
}

static void backward(YocoNode *node, const YocoRun *run) {
    YocoConvolution layer = yoco_convolution_of(node);
    YocoReader output_gradient = node->fusion.norm ? yoco_norm_gradient_reader(node->fusion.norm)
                                                   : yoco_reader(node->gradient, layer.filters);
    yoco_bias_backward(node, run, &output_gradient);

    YocoNode *x = node->inputs[X];
    YocoReader input = input_reader(node), normalised;
    YocoWriter input_gradient = x->needs_gradient ? yoco_gradient_writer(x) : (YocoWriter){0};
    if (node->fusion.sums_input_gradient) {
        normalised = yoco_norm_reader(x);
        input_gradient.gradient_of = &normalised;
        input_gradient.sums = yoco_norm_state(x).sums;
    }
    float *weight_gradient = yoco_gradient(node->inputs[WEIGHTS], run);
    if (x->needs_gradient || weight_gradient)
        yoco_convolution_backward(&run->cpu, &layer, &input, node->inputs[WEIGHTS]->value,
                                  &output_gradient, x->needs_gradient ? &input_gradient : NULL,
                                  weight_gradient, run->scratch);
}

const YocoOp yoco_convolution_op = {"convolution", prepare, forward, backward,
                                    .load_weights = load_weights};

YocoNode *yoco_convolution(YocoGraph *graph, YocoNode *x, YocoNode *weights, YocoNode *bias,
                           int stride) {
    return yoco_apply(graph, &yoco_convolution_op, (YocoNode *[]){x, weights, bias}, bias ? 3 : 2,
                      (YocoSettings){.stride = stride});
}
