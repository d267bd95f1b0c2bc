#include "autograd/graph.h"

#include <string.h>

#include "ops/base/memory.h"
#include "ops/layers.h"

const YocoOp yoco_input_op = {.name = "input"};
const YocoOp yoco_parameter_op = {.name = "parameter"};

YocoGraph yoco_graph(int usual_height, int usual_width) {
    return (YocoGraph){.usual = {1, usual_height, usual_width, 0},
                       .most_values = YOCO_MAX_ELEMENTS};
}

bool yoco_graph_check(const YocoGraph *graph, YocoError *error) {
    return !graph->failed || YOCO_FAIL(error, "%s", graph->error.message);
}

void yoco_graph_free(YocoGraph *graph) {
    for (size_t i = 0; i < graph->parameter_count; i++) {
        free(graph->parameters[i]->values);
        free(graph->parameters[i]->gradient);
        free(graph->parameters[i]);
    }
    for (size_t i = 0; i < graph->count; i++)
        free(graph->nodes[i]);
    free(graph->parameters);
    free(graph->nodes);
    *graph = (YocoGraph){0};
}

bool yoco_node_prepare(YocoNode *node, const YocoRun *run, YocoShape size, YocoError *error) {
    YocoShape *shape = &node->shape, declared = node->declared;
    if (node->op == &yoco_input_op)
        *shape = (YocoShape){declared.batch ? declared.batch : size.batch,
                             declared.height ? declared.height : size.height,
                             declared.width ? declared.width : size.width, declared.channels};
    else if (node->op->prepare && !node->op->prepare(node, run, error))
        return YOCO_FAIL_IN(error, "%s", node->op->name);
    if (shape->batch < 1 || shape->height < 1 || shape->width < 1 || shape->channels < 1 ||
        (double)shape->batch * shape->height * shape->width * shape->channels > YOCO_MAX_ELEMENTS)
        return YOCO_FAIL(
            error, "%s: a tensor of %d x %d x %d x %d is empty or past the limit of %d values",
            node->op->name, shape->batch, shape->height, shape->width, shape->channels,
            YOCO_MAX_ELEMENTS);
    return true;
}

static YocoNode *add_node(YocoGraph *graph, YocoNode node) {
    YocoError *error = &graph->error;
    YocoNode *added = NULL;
    if (graph->failed)
        return NULL;
    if (graph->count == YOCO_MAX_NODES)
        yoco_error_set(error, "the network is past the limit of %d nodes", YOCO_MAX_NODES);
    else if (yoco_node_prepare(&node, &(YocoRun){0}, graph->usual, error) &&
             yoco_reserve(&graph->nodes, &graph->capacity, graph->count + 1, sizeof(YocoNode *),
                          error))
        added = yoco_allocate(1, sizeof node, error);
    graph->failed = !added;
    if (added) {
        *added = node;
        added->index = (int)graph->count;
        added->fusion.slope = 1;
        graph->nodes[graph->count++] = added;
    }
    return added;
}

YocoNode *yoco_input(YocoGraph *graph, YocoShape shape) {
    return add_node(graph, (YocoNode){.op = &yoco_input_op, .declared = shape});
}

YocoNode *yoco_parameter(YocoGraph *graph, const YocoParameter *description) {
    YocoError *error = &graph->error;
    YocoNode *node =
        add_node(graph, (YocoNode){.op = &yoco_parameter_op, .shape = description->shape});
    if (node && (graph->value_count += yoco_element_count(node->shape)) > graph->most_values) {
        yoco_error_set(error, "the network has more than %zu weights, which is its limit",
                       graph->most_values);
        node = NULL;
    }
    if (node && yoco_reserve(&graph->parameters, &graph->parameter_capacity,
                             graph->parameter_count + 1, sizeof(YocoParameter *), error))
        node->parameter = yoco_allocate(1, sizeof *description, error);
    if (node && node->parameter) {
        *node->parameter = *description;
        graph->parameters[graph->parameter_count++] = node->parameter;
        node->parameter->values = yoco_allocate_floats(yoco_element_count(node->shape), error);
        if (node->parameter->values)
            return node;
    }
    graph->failed = true;
    return NULL;
}

YocoParameter *yoco_find_parameter(const YocoGraph *graph, const char *name) {
    for (size_t i = 0; i < graph->parameter_count; i++)
        if (strcmp(graph->parameters[i]->name, name) == 0)
            return graph->parameters[i];
    return NULL;
}

YocoNode *yoco_apply(YocoGraph *graph, const YocoOp *op, YocoNode *const *inputs, int input_count,
                     YocoSettings settings) {
    YocoNode node = {.op = op, .input_count = input_count, .settings = settings};
    bool complete = input_count >= 1 && input_count <= YOCO_MAX_INPUTS;
    for (int i = 0; complete && i < input_count; i++)
        complete = (node.inputs[i] = inputs[i]) != NULL;
    if (!complete && !graph->failed) {
        yoco_error_set(&graph->error, "%s: needs 1 to %d inputs, none NULL", op->name,
                       YOCO_MAX_INPUTS);
        graph->failed = true;
    }
    return add_node(graph, node);
}

float *yoco_gradient(YocoNode *input, const YocoRun *run) {
    if (!input->needs_gradient)
        return NULL;
    if (!input->has_gradient)
        yoco_zero(&run->cpu, yoco_element_count(input->shape), input->gradient);
    input->has_gradient = true;
    return input->gradient;
}

YocoWriter yoco_gradient_writer(YocoNode *input) {
    YocoWriter writer = yoco_writer(input->gradient, input->shape.channels);
    writer.addend = input->has_gradient ? input->gradient : NULL;
    input->has_gradient = true;
    return writer;
}
