#include "autograd/operations/spatial.h"

#include "autograd/operations/convolution.h"
#include "ops/base/memory.h"

enum { X, WEIGHTS, BIAS };

YocoSlidingWindow yoco_window_of(const YocoNode *node) {
    return (YocoSlidingWindow){node->inputs[X]->shape, node->settings.size, node->settings.stride};
}

static bool window_prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    (void)run;
    YocoSlidingWindow window = yoco_window_of(node);
    if (YOCO_MIN(window.size, window.stride) < 1 ||
        YOCO_MAX(window.size, window.stride) > YOCO_MAX_WINDOW)
        return YOCO_FAIL(error, "the size and the stride must be from 1 to %d, not %d and %d",
                         YOCO_MAX_WINDOW, window.size, window.stride);
    node->shape = yoco_window_output(&window);
    return true;
}

// ---- Depthwise convolution ----

static bool depthwise_prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    YocoSlidingWindow window = yoco_window_of(node);
    int channels = window.input.channels;
    if (!window_prepare(node, run, error))
        return false;
    if (window.size % 2 == 0 ||
        !yoco_same_shape(node->inputs[WEIGHTS]->shape,
                         (YocoShape){window.size, window.size, 1, channels}))
        return YOCO_FAIL(error, "the weights must be [size,size,1,%d], with an odd size", channels);
    if (node->inputs[BIAS] && yoco_element_count(node->inputs[BIAS]->shape) != (size_t)channels)
        return YOCO_FAIL(error, "the bias must have %d values", channels);
    if (run->training) {
        node->saved_size = 4 * (size_t)channels; // the bias's sums, as doubles
        node->scratch_size = YOCO_MAX(yoco_depthwise_scratch(&window), yoco_copy_scratch(channels));
    }
    return true;
}

static void depthwise_forward(YocoNode *node, const YocoRun *run) {
    YocoSlidingWindow window = yoco_window_of(node);
    YocoWriter output = yoco_writer(node->value, node->shape.channels);
    output.bias = node->inputs[BIAS] ? node->inputs[BIAS]->value : NULL;
    yoco_depthwise_forward(&run->cpu, &window, node->inputs[X]->value, node->inputs[WEIGHTS]->value,
                           &output);
}

static void depthwise_backward(YocoNode *node, const YocoRun *run) {
    YocoSlidingWindow window = yoco_window_of(node);
    YocoNode *x = node->inputs[X], *weights = node->inputs[WEIGHTS];
    if (x->needs_gradient)
        yoco_depthwise_backward_input(&run->cpu, &window, weights->value, node->gradient,
                                      yoco_gradient(x, run));
    if (weights->needs_gradient)
        yoco_depthwise_backward_weights(&run->cpu, &window, x->value, node->gradient,
                                        yoco_gradient(weights, run), run->scratch);
    YocoReader output_gradient = yoco_reader(node->gradient, node->shape.channels);
    yoco_bias_backward(node, run, &output_gradient);
}

const YocoOp yoco_depthwise_op = {"depthwise convolution", depthwise_prepare, depthwise_forward,
                                  .backward = depthwise_backward};

YocoNode *yoco_depthwise(YocoGraph *graph, YocoNode *x, YocoNode *weights, YocoNode *bias,
                         int stride) {
    YocoSettings settings = {.size = weights ? weights->shape.height : 1, .stride = stride};
    return yoco_apply(graph, &yoco_depthwise_op, (YocoNode *[]){x, weights, bias}, bias ? 3 : 2,
                      settings);
}

// ---- Max pooling ----

static void pool_forward(YocoNode *node, const YocoRun *run) {
    YocoSlidingWindow window = yoco_window_of(node);
    yoco_max_pool_forward(&run->cpu, &window, node->inputs[X]->value, node->value);
}

static void pool_backward(YocoNode *node, const YocoRun *run) {
    YocoSlidingWindow window = yoco_window_of(node);
    yoco_max_pool_backward(&run->cpu, &window, node->inputs[X]->value, node->gradient,
                           yoco_gradient(node->inputs[X], run));
}

const YocoOp yoco_max_pool_op = {"max pool", window_prepare, pool_forward,
                                 .backward = pool_backward};

YocoNode *yoco_max_pool(YocoGraph *graph, YocoNode *x, int size, int stride) {
    return yoco_apply(graph, &yoco_max_pool_op, &x, 1,
                      (YocoSettings){.size = size, .stride = stride});
}
