// Ops that treat each value on its own: leaky ReLU, sums, dropout and gradient reversal.
#include "autograd/operations.h"
#include "ops/layers.h"
#include "ops/numbers/random.h"

static bool same_shape(YocoNode *node, const YocoRun *run, YocoError *error) {
    (void)run;
    node->shape = node->inputs[0]->shape;
    for (int i = 1; i < node->input_count; i++) {
        YocoShape a = node->shape, b = node->inputs[i]->shape;
        if (!yoco_same_shape(a, b))
            return YOCO_FAIL(error, "%d x %d x %d does not match %d x %d x %d", a.height, a.width,
                             a.channels, b.height, b.width, b.channels);
    }
    return true;
}

// Gives the first input, activated by `slope`, plus `addend`.
static void copy_input(YocoNode *node, const YocoRun *run, float slope, const float *addend) {
    YocoReader input = yoco_reader(node->inputs[0]->value, node->shape.channels);
    YocoWriter output = yoco_writer(node->value, node->shape.channels);
    output.slope = slope;
    output.addend = addend;
    yoco_copy(&run->cpu, node->shape, &input, &output, NULL);
}

static void pass_back(YocoNode *node, const YocoRun *run, int input, float factor) {
    float *gradient = yoco_gradient(node->inputs[input], run);
    if (gradient)
        yoco_add_scaled(&run->cpu, yoco_element_count(node->shape), factor, 0, 0, node->gradient,
                        gradient);
}

// ---- Leaky ReLU ----

static bool leaky_prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    if (!(node->settings.slope >= 0 && node->settings.slope <= 1))
        return YOCO_FAIL(error, "the slope must be from 0 to 1");
    node->scratch_size = 2 * (size_t)node->inputs[0]->shape.channels;
    return same_shape(node, run, error);
}

static void leaky_forward(YocoNode *node, const YocoRun *run) {
    copy_input(node, run, node->settings.slope, NULL);
}

// A reader's gradient mode with a scale of 1 and nothing else.
static void leaky_backward(YocoNode *node, const YocoRun *run) {
    int channels = node->shape.channels;
    float *ones = run->scratch, *zeros = ones + channels;
    for (int c = 0; c < channels; c++) {
        ones[c] = 1;
        zeros[c] = 0;
    }
    YocoReader gradient = {node->inputs[0]->value, (size_t)channels, ones,  zeros,
                           node->settings.slope,   node->gradient,   zeros, zeros};
    YocoWriter writer = yoco_gradient_writer(node->inputs[0]);
    yoco_copy(&run->cpu, node->shape, &gradient, &writer, NULL);
}

const YocoOp yoco_leaky_relu_op = {"leaky ReLU", leaky_prepare, leaky_forward,
                                   .backward = leaky_backward};

YocoNode *yoco_leaky_relu(YocoGraph *graph, YocoNode *x, float slope) {
    return yoco_apply(graph, &yoco_leaky_relu_op, &x, 1, (YocoSettings){.slope = slope});
}

// ---- Sums ----

static void add_forward(YocoNode *node, const YocoRun *run) {
    copy_input(node, run, 1, node->inputs[1]->value);
}

static void weighted_sum_forward(YocoNode *node, const YocoRun *run) {
    size_t count = yoco_element_count(node->shape);
    yoco_zero(&run->cpu, count, node->value);
    for (int i = 0; i < node->input_count; i++)
        yoco_add_scaled(&run->cpu, count, node->settings.weights[i], 0, 0, node->inputs[i]->value,
                        node->value);
}

static void sum_backward(YocoNode *node, const YocoRun *run) {
    for (int i = 0; i < node->input_count; i++)
        pass_back(node, run, i, node->settings.weights[i]);
}

const YocoOp yoco_add_op = {"add", same_shape, add_forward, sum_backward, .unread_inputs = ~0u};
static const YocoOp weighted_sum_op = {"weighted sum", same_shape, weighted_sum_forward,
                                       sum_backward, .unread_inputs = ~0u};

YocoNode *yoco_add(YocoGraph *graph, YocoNode *a, YocoNode *b) {
    return yoco_apply(graph, &yoco_add_op, (YocoNode *[]){a, b}, 2,
                      (YocoSettings){.weights = {1, 1}});
}

YocoNode *yoco_weighted_sum(YocoGraph *graph, YocoNode *const *terms, const float *weights,
                            int count) {
    YocoSettings settings = {0};
    for (int i = 0; i < count && i < YOCO_MAX_INPUTS; i++)
        settings.weights[i] = weights[i];
    return yoco_apply(graph, &weighted_sum_op, terms, count, settings);
}

// ---- Dropout ----

static void drop(const YocoNode *node, const YocoRun *run, const float *from, float *to) {
    float rate = run->training ? node->settings.rate : 0;
    YocoRandom random = yoco_random(run->key, (uint64_t)node->index, 0);
    yoco_add_scaled(&run->cpu, yoco_element_count(node->shape), 1 / (1 - rate), rate,
                    (uint32_t)yoco_random_bits(&random), from, to);
}

static bool dropout_prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    if (!(node->settings.rate >= 0 && node->settings.rate < 1))
        return YOCO_FAIL(error, "the rate must be at least 0 and below 1");
    return same_shape(node, run, error);
}

static void dropout_forward(YocoNode *node, const YocoRun *run) {
    yoco_zero(&run->cpu, yoco_element_count(node->shape), node->value);
    drop(node, run, node->inputs[0]->value, node->value);
}

static void dropout_backward(YocoNode *node, const YocoRun *run) {
    drop(node, run, node->gradient, yoco_gradient(node->inputs[0], run));
}

static const YocoOp dropout_op = {"dropout", dropout_prepare, dropout_forward, dropout_backward,
                                  .unread_inputs = ~0u};

YocoNode *yoco_dropout(YocoGraph *graph, YocoNode *x, float rate) {
    return yoco_apply(graph, &dropout_op, &x, 1, (YocoSettings){.rate = rate});
}

// ---- Gradient reversal ----

static bool reversal_prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    (void)run;
    node->shape = node->inputs[0]->shape;
    return yoco_element_count(node->inputs[1]->shape) == 1 ||
           YOCO_FAIL(error, "the strength must be one number");
}

static void reversal_forward(YocoNode *node, const YocoRun *run) {
    copy_input(node, run, 1, NULL);
}

static void reversal_backward(YocoNode *node, const YocoRun *run) {
    pass_back(node, run, 0, -node->inputs[1]->value[0]);
}

const YocoOp yoco_reversal_op = {"gradient reversal", reversal_prepare, reversal_forward,
                                 reversal_backward, .unread_inputs = 1};

YocoNode *yoco_reverse_gradient(YocoGraph *graph, YocoNode *x, YocoNode *strength) {
    return yoco_apply(graph, &yoco_reversal_op, (YocoNode *[]){x, strength}, 2, (YocoSettings){0});
}
