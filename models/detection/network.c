// A float model as a YocoNetwork: a plan for each of the last few input sizes.
#include "models/detection/network.h"

#include <string.h>

enum { MOST_PLANS = 12, MOST_BYTES = 1 << 30 };

typedef struct {
    YocoNetwork network;
    const YocoModel *model;
    YocoCpu cpu;
    YocoPlan *plans[MOST_PLANS]; // the most recently used first
} ModelNetwork;

static void forget_old_plans(ModelNetwork *self) {
    double bytes = 0;
    for (int i = 0; i < MOST_PLANS && self->plans[i]; i++) {
        bytes += (double)self->plans[i]->memory_size;
        if (i == MOST_PLANS - 1 || bytes > MOST_BYTES) {
            yoco_plan_free(self->plans[i]);
            self->plans[i] = NULL;
        }
    }
}

static float *prepare(YocoNetwork *network, int height, int width, YocoError *error) {
    ModelNetwork *self = (ModelNetwork *)network;
    const YocoModel *model = self->model;
    YocoPlan *plan = NULL;
    int position = 0;
    for (; position < MOST_PLANS && self->plans[position] && !plan; position++) {
        YocoShape shape = yoco_plan_node(self->plans[position], model->image)->shape;
        plan = shape.height == height && shape.width == width ? self->plans[position] : NULL;
    }
    if (!plan) {
        forget_old_plans(self);
        YocoPlanRequest request = {1, height, width, .outputs = model->outputs,
                                   .output_count = model->description.head_count};
        plan = yoco_plan_create(&model->graph, &self->cpu, &request, error);
        position = MOST_PLANS;
    }
    if (!plan)
        return NULL;
    memmove(self->plans + 1, self->plans, (size_t)(position - 1) * sizeof(YocoPlan *));
    self->plans[0] = plan;
    return yoco_plan_node(plan, model->image)->value;
}

static void run(YocoNetwork *network, const float *outputs[YOCO_MAX_HEADS]) {
    ModelNetwork *self = (ModelNetwork *)network;
    yoco_forward(self->plans[0]);
    for (int head = 0; head < network->description->head_count; head++)
        outputs[head] = yoco_plan_node(self->plans[0], self->model->outputs[head])->value;
}

static void release(YocoNetwork *network) {
    ModelNetwork *self = (ModelNetwork *)network;
    for (int i = 0; i < MOST_PLANS; i++)
        yoco_plan_free(self->plans[i]);
    free(self);
}

YocoNetwork *yoco_model_network(const YocoModel *model, const YocoCpu *cpu, YocoError *error) {
    ModelNetwork *self = yoco_allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    *self = (ModelNetwork){{&model->description, 0, 0, prepare, run, release}, model, *cpu, {NULL}};
    return &self->network;
}

const YocoPlan *yoco_model_network_plan(const YocoNetwork *network, int index) {
    return network->run == run && index < MOST_PLANS ? ((const ModelNetwork *)network)->plans[index]
                                                     : NULL;
}
