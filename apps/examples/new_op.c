// Adds an op to the autograd engine, softsign(x) = x / (1 + |x|), and checks its backward pass
// against finite differences. Spoil the derivative, and the check fails.
#include <math.h>
#include <stdio.h>

#include <autograd/gradient_check.h>
#include <nn/layers.h>

// The shape rule.
static bool prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    (void)run;
    (void)error;
    node->shape = node->inputs[0]->shape;
    return true;
}

static void forward(YocoNode *node, const YocoRun *run) {
    (void)run;
    const float *x = node->inputs[0]->value;
    for (size_t i = 0; i < yoco_element_count(node->shape); i++)
        node->value[i] = x[i] / (1 + fabsf(x[i]));
}

// The chain rule. It adds, because the input may have other users.
static void backward(YocoNode *node, const YocoRun *run) {
    const float *x = node->inputs[0]->value;
    float *gradient = yoco_gradient(node->inputs[0], run);
    for (size_t i = 0; gradient && i < yoco_element_count(node->shape); i++)
        gradient[i] += node->gradient[i] / ((1 + fabsf(x[i])) * (1 + fabsf(x[i])));
}

static const YocoOp softsign_op = {"softsign", prepare, forward, .backward = backward};

int main(void) {
    YocoGraph graph = yoco_graph(1, 1);
    YocoShape shape = {2, 3, 3, 2};
    YocoNode *x = yoco_parameter(&graph, &(YocoParameter){"x", shape, .initial_spread = 2});
    // Random targets weigh each output differently, so that errors cannot cancel.
    YocoNode *targets = yoco_parameter(
        &graph, &(YocoParameter){"targets", shape, .frozen = true, .initial_spread = 1});
    YocoNode *y = yoco_apply(&graph, &softsign_op, &x, 1, (YocoSettings){0});
    YocoPlanRequest request = {.loss = yoco_binary_cross_entropy(&graph, y, targets)};
    yoco_initialise(&graph, 0, 1, NULL);

    YocoError error;
    YocoPlan *plan = yoco_plan_create(&graph, &(YocoCpu){0}, &request, &error);
    double difference = plan ? yoco_gradient_error(plan, x->parameter, 0.01f) : INFINITY;
    if (plan)
        printf("relative error of the gradient: %.1e\n", difference);
    else
        fprintf(stderr, "%s\n", error.message);
    yoco_plan_free(plan);
    yoco_graph_free(&graph);
    return difference < 5e-3 ? 0 : 1;
}
