// Cross-entropy losses. Both take logits, not probabilities: that avoids log(0), and leaves the
// simplest of gradients, the probability minus the target.
#include "autograd/operations.h"
#include "ops/numbers/maths.h"

enum { LOGITS, TARGETS };

static const YocoShape SCALAR = {1, 1, 1, 1};

// ---- Binary: the paper's Eq. 5 ----

static bool binary_prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    (void)run;
    node->shape = SCALAR;
    return yoco_same_shape(node->inputs[LOGITS]->shape, node->inputs[TARGETS]->shape) ||
           YOCO_FAIL(error, "the targets must have the logits' shape");
}

static void binary_forward(YocoNode *node, const YocoRun *run) {
    (void)run;
    const float *logits = node->inputs[LOGITS]->value, *targets = node->inputs[TARGETS]->value;
    size_t count = yoco_element_count(node->inputs[LOGITS]->shape);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += yoco_softplus(logits[i]) - (double)targets[i] * logits[i];
    node->value[0] = (float)(sum / (double)count);
}

static void binary_backward(YocoNode *node, const YocoRun *run) {
    const float *logits = node->inputs[LOGITS]->value, *targets = node->inputs[TARGETS]->value;
    float *gradient = yoco_gradient(node->inputs[LOGITS], run);
    size_t count = yoco_element_count(node->inputs[LOGITS]->shape);
    for (size_t i = 0; gradient && i < count; i++)
        gradient[i] +=
            (float)(node->gradient[0] * (yoco_sigmoid(logits[i]) - targets[i]) / (double)count);
}

static const YocoOp binary_op = {"binary cross-entropy", binary_prepare, binary_forward,
                                 .backward = binary_backward};

YocoNode *yoco_binary_cross_entropy(YocoGraph *graph, YocoNode *logits, YocoNode *targets) {
    return yoco_apply(graph, &binary_op, (YocoNode *[]){logits, targets}, 2, (YocoSettings){0});
}

// ---- Softmax ----

static bool softmax_prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    (void)run;
    node->shape = SCALAR;
    return yoco_pixel_count(node->inputs[LOGITS]->shape) ==
               yoco_element_count(node->inputs[TARGETS]->shape) ||
           YOCO_FAIL(error, "there must be one label for each row of logits");
}

// log(sum of exp(logit)), shifted by the largest so that nothing overflows.
static double log_sum_exp(const float *logits, int count) {
    double largest = logits[0], sum = 0;
    for (int c = 1; c < count; c++)
        largest = fmax(largest, logits[c]);
    for (int c = 0; c < count; c++)
        sum += yoco_exp(logits[c] - largest);
    return largest + yoco_log(sum);
}

// Returns the loss. If `gradient` is not NULL, adds `factor` times the loss's gradient to it.
static double softmax_loss(const YocoNode *node, float *gradient, double factor) {
    const YocoNode *logits = node->inputs[LOGITS];
    size_t rows = yoco_pixel_count(logits->shape);
    int classes = logits->shape.channels;
    double sum = 0;
    for (size_t row = 0; row < rows; row++) {
        const float *scores = logits->value + row * classes;
        double normaliser = log_sum_exp(scores, classes);
        for (int c = 0; c < classes; c++) {
            bool is_label = node->inputs[TARGETS]->value[row] == (float)c;
            sum += is_label ? normaliser - scores[c] : 0;
            if (gradient)
                gradient[row * classes + c] +=
                    (float)(factor * (yoco_exp(scores[c] - normaliser) - is_label) / (double)rows);
        }
    }
    return sum / (double)rows;
}

static void softmax_forward(YocoNode *node, const YocoRun *run) {
    (void)run;
    node->value[0] = (float)softmax_loss(node, NULL, 0);
}

static void softmax_backward(YocoNode *node, const YocoRun *run) {
    softmax_loss(node, yoco_gradient(node->inputs[LOGITS], run), node->gradient[0]);
}

static const YocoOp softmax_op = {"softmax cross-entropy", softmax_prepare, softmax_forward,
                                  .backward = softmax_backward};

YocoNode *yoco_softmax_cross_entropy(YocoGraph *graph, YocoNode *logits, YocoNode *labels) {
    return yoco_apply(graph, &softmax_op, (YocoNode *[]){logits, labels}, 2, (YocoSettings){0});
}
