// Makes a plan, and runs it. Reverse-mode differentiation is the last three functions: run the
// nodes in order, then their backward passes in the opposite order, from d loss / d loss = 1.
#include "autograd/planning.h"

#include "ops/base/memory.h"

// ---- Planning ----

static void mark_needed(YocoPlan *plan, const YocoPlanRequest *request) {
    for (int i = 0; i <= request->output_count; i++) {
        const YocoNode *output = i < request->output_count ? request->outputs[i] : request->loss;
        if (output)
            plan->roles[output->index].is_needed = plan->roles[output->index].is_output = true;
    }
    for (size_t i = plan->count; i-- > 0;)
        for (int j = 0; plan->roles[i].is_needed && j < plan->nodes[i].input_count; j++)
            plan->roles[plan->nodes[i].inputs[j]->index].is_needed = true;
}

// A node needs a gradient if it lies on a path from a parameter that trains to the loss.
static void mark_gradients(YocoPlan *plan) {
    plan->loss->needs_gradient = true;
    for (YocoNode *node = plan->loss; node > plan->nodes; node--)
        for (int j = 0; node->needs_gradient && node->op->backward && j < node->input_count; j++)
            node->inputs[j]->needs_gradient = true;
    for (YocoNode *node = plan->nodes; node <= plan->loss; node++) {
        bool trains = node->parameter && !node->parameter->frozen && !node->parameter->is_statistic;
        for (int j = 0; node->op->backward && j < node->input_count; j++)
            trains |= node->inputs[j]->needs_gradient;
        node->needs_gradient &= trains;
    }
}

static bool copy_graph(YocoPlan *plan, const YocoGraph *graph, const YocoPlanRequest *request,
                       YocoError *error) {
    plan->count = graph->count;
    plan->nodes = yoco_allocate(graph->count, sizeof(YocoNode), error);
    plan->roles = yoco_allocate(graph->count, sizeof(YocoNodeRole), error);
    if (!plan->nodes || !plan->roles)
        return false;
    for (size_t i = 0; i < graph->count; i++) {
        YocoNode *node = &plan->nodes[i];
        *node = *graph->nodes[i];
        plan->roles[i].stand_in = node;
        for (int j = 0; j < node->input_count; j++)
            node->inputs[j] = &plan->nodes[node->inputs[j]->index];
    }
    mark_needed(plan, request);
    YocoShape size = {request->batch, request->height, request->width, 0};
    for (size_t i = 0; i < plan->count; i++)
        if (plan->roles[i].is_needed &&
            !yoco_node_prepare(&plan->nodes[i], &plan->run, size, error))
            return false;
    if (!request->loss)
        return true;
    plan->loss = &plan->nodes[request->loss->index];
    mark_gradients(plan);
    if (yoco_element_count(plan->loss->shape) != 1)
        return YOCO_FAIL(error, "the loss must be one number");
    return plan->loss->needs_gradient ||
           YOCO_FAIL(error, "the loss depends on no parameter that trains");
}

static bool bind_parameters(YocoPlan *plan, YocoError *error) {
    for (YocoNode *node = plan->nodes; node < plan->nodes + plan->count; node++) {
        YocoParameter *parameter = node->parameter;
        if (!parameter)
            continue;
        node->value = parameter->values;
        if (!node->needs_gradient)
            continue;
        if (!parameter->gradient)
            parameter->gradient = yoco_allocate_floats(yoco_element_count(node->shape), error);
        node->gradient = parameter->gradient;
        if (!node->gradient)
            return false;
    }
    return true;
}

static YocoPlan *make_plan(const YocoGraph *graph, const YocoCpu *cpu,
                           const YocoPlanRequest *request, bool allocate, double *bytes,
                           YocoError *error) {
    YocoPlan *plan = yoco_graph_check(graph, error) ? yoco_allocate(1, sizeof *plan, error) : NULL;
    if (!plan)
        return NULL;
    plan->run = (YocoRun){.cpu = *cpu, .training = request->loss != NULL};
    plan->bytes_to_keep = request->frugal ? 0 : 1 << 30; // below that, time matters more
    bool ok = copy_graph(plan, graph, request, error);
    if (ok && !request->unfused)
        yoco_plan_fuse(plan);
    if (ok && (!allocate || bind_parameters(plan, error)) &&
        yoco_plan_schedule(plan, allocate, bytes, error))
        return plan;
    yoco_plan_free(plan);
    return NULL;
}

YocoPlan *yoco_plan_create(const YocoGraph *graph, const YocoCpu *cpu,
                           const YocoPlanRequest *request, YocoError *error) {
    double bytes;
    YocoPlan *plan = make_plan(graph, cpu, request, true, &bytes, error);
    if (plan)
        yoco_plan_load_weights(plan);
    return plan;
}

bool yoco_plan_measure(const YocoGraph *graph, const YocoCpu *cpu, const YocoPlanRequest *request,
                       double *bytes, YocoError *error) {
    YocoPlan *plan = make_plan(graph, cpu, request, false, bytes, error);
    bool ok = plan != NULL;
    yoco_plan_free(plan);
    return ok;
}

void yoco_plan_free(YocoPlan *plan) {
    if (!plan)
        return;
    free(plan->nodes);
    free(plan->roles);
    free(plan->steps);
    free(plan->memory);
    free(plan);
}

YocoNode *yoco_plan_node(const YocoPlan *plan, const YocoNode *node) {
    return plan->roles[node->index].stand_in;
}

void yoco_plan_load_weights(YocoPlan *plan) {
    for (const YocoStep *step = plan->steps; step < plan->steps + plan->forward_count; step++)
        if (step->node->op->load_weights)
            step->node->op->load_weights(step->node, &plan->run);
}

// ---- Running ----

static void run_steps(YocoPlan *plan, size_t first, size_t end) {
    for (YocoStep *step = plan->steps + first; step < plan->steps + end; step++) {
        YocoNode *node = step->node;
        double start = yoco_seconds();
        if (step->pass == YOCO_BACKWARD) {
            if (!node->fusion.norm)
                yoco_gradient(node, &plan->run); // zero, if no user had anything to add
            node->op->backward(node, &plan->run);
        } else {
            node->value = step->value;
            if (step->pass == YOCO_FORWARD)
                node->op->forward(node, &plan->run);
            else
                node->op->recompute(node, &plan->run);
        }
        step->seconds += yoco_seconds() - start;
    }
}

void yoco_forward(YocoPlan *plan) {
    run_steps(plan, 0, plan->forward_count);
}

void yoco_backward(YocoPlan *plan) {
    for (YocoNode *node = plan->nodes; node < plan->nodes + plan->count; node++)
        node->has_gradient = node->parameter != NULL;
    yoco_gradient(plan->loss, &plan->run)[0] += 1;
    run_steps(plan, plan->forward_count, plan->step_count);
}
