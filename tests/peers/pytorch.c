// Computes things for PyTorch to compute again, and writes all that went in and came out as one
// safetensors file.
//
//     pytorch step FILE ARCH paper|iou HEIGHT WIDTH    one step of YOCO
//     pytorch adam FILE L2 WEIGHT_DECAY                steps of the optimiser
//     pytorch model FILE ARCH|shipped fp32|fp16        a model, with lifelike random weights
#include <stdio.h>

#include "autograd/operations/batch_norm.h"
#include "autograd/plan.h"
#include "models/network/group_means.h"
#include "models/network/objective.h"
#include "models/network/yolov3.h"
#include "models/shipped/shipped.h"
#include "nn/layers.h"
#include "nn/optimiser.h"
#include "tests/check.h"

enum { SOURCE_IMAGES = 2, IMAGES = 2 * SOURCE_IMAGES, BOXES = 12, CLASSES = 3 };

// ---- The file ----

typedef struct {
    YocoTensorWriter writer;
    float *owned[YOCO_MAX_NODES];
    size_t count;
} Record;

// Room for a tensor of the file, to be filled before the end.
static float *record_new(Record *record, const char *prefix, const char *name, YocoShape shape) {
    float *values = yoco_allocate_floats(yoco_element_count(shape), &error);
    REQUIRE(values);
    yoco_tensor_writer_add(&record->writer, prefix, name, shape, values);
    return record->owned[record->count++] = values;
}

static float *record_numbered(Record *record, const char *prefix, int number, YocoShape shape) {
    char name[16];
    snprintf(name, sizeof name, "%d", number);
    return record_new(record, prefix, name, shape);
}

static void record_copy(Record *record, const char *prefix, const char *name, YocoShape shape,
                        const float *values) {
    memcpy(record_new(record, prefix, name, shape), values,
           yoco_element_count(shape) * sizeof(float));
}

static void record_finish(Record *record, const char *path) {
    REQUIRE(yoco_tensor_writer_finish(&record->writer, path, &error));
    while (record->count)
        free(record->owned[--record->count]);
}

// ---- Random models ----

static void add_noise(float *values, YocoShape shape, double spread, YocoRandom *random) {
    for (size_t i = 0; i < yoco_element_count(shape); i++)
        values[i] += (float)yoco_random_uniform(random, -spread, spread);
}

// Scales that are all 1 and shifts that are all 0 would hide mistakes.
static void randomise(YocoGraph *graph, const YocoCpu *cpu, YocoRandom *random) {
    yoco_initialise(graph, 0, 1, cpu->pool);
    for (size_t i = 0; i < graph->parameter_count; i++)
        if (!graph->parameters[i]->decays)
            add_noise(graph->parameters[i]->values, graph->parameters[i]->shape, 0.4, random);
}

static YocoModel *new_model(const char *architecture, YocoLossKind loss) {
    YocoDescription description = {
        .classes = {(char *[]){"crater", "sand", "mountain"}, CLASSES, CLASSES}};
    if (loss == YOCO_LOSS_IOU)
        yoco_use_square_anchors(&description);
    YocoModel *model = yoco_model_create(architecture, &description, &error);
    REQUIRE(model);
    return model;
}

static YocoPlan *plan_with_images(const YocoModel *model, const YocoCpu *cpu,
                                  const YocoPlanRequest *request, YocoRandom *random) {
    YocoPlan *plan = yoco_plan_create(&model->graph, cpu, request, &error);
    REQUIRE(plan);
    YocoNode *image = yoco_plan_node(plan, model->image);
    memset(image->value, 0, yoco_element_count(image->shape) * sizeof(float));
    add_noise(image->value, image->shape, 1, random);
    return plan;
}

// With its statistics taken from a batch, the activations neither die away nor blow up. Weak
// residual branches, as in a trained network, keep rounding errors from growing layer by layer.
static YocoModel *lifelike_model(const char *architecture, const YocoCpu *cpu, YocoRandom *random) {
    YocoModel *model = new_model(architecture, YOCO_LOSS_PAPER);
    randomise(&model->graph, cpu, random);
    for (size_t i = 0; i < model->graph.count; i++) {
        YocoNode *node = model->graph.nodes[i];
        if (node->op == &yoco_batch_norm_op)
            node->settings.rate = 1;
        for (int c = 0; node->op == &yoco_add_op && c < node->shape.channels; c++)
            node->inputs[0]->inputs[0]->inputs[1]->parameter->values[c] *= 0.1f;
    }
    YocoTruth truth = {YOCO_LOSS_PAPER, &model->description, &(YocoExample){0}, .count = 1};
    YocoPlanRequest request = {1, 256, 256, .loss = yoco_objective(model, &truth, NULL, 0).total};
    YocoPlan *plan = plan_with_images(model, cpu, &request, random);
    yoco_forward(plan);
    yoco_plan_free(plan);
    return model;
}

static void write_model(char **words, const YocoCpu *cpu, YocoRandom *random) {
    YocoModel *model = strcmp(words[1], "shipped") == 0 ? yoco_shipped_model(&error)
                                                        : lifelike_model(words[1], cpu, random);
    REQUIRE(model && yoco_model_save(model, words[0], strcmp(words[2], "fp16") == 0, &error));
    yoco_model_free(model);
}

// ---- One step ----

// Sizes for every head, and every fourth box a twin of the one before, so that they compete.
static void random_boxes(Record *record, YocoLabel *labels, int height, int width,
                         YocoRandom *random) {
    float *rows = record_new(record, "", "boxes", (YocoShape){1, SOURCE_IMAGES, BOXES, 5});
    for (int i = 0; i < SOURCE_IMAGES * BOXES; i++) {
        float *row = rows + 5 * i;
        row[0] = (float)yoco_random_uniform(random, 0, width);
        row[1] = (float)yoco_random_uniform(random, 0, height);
        row[2] = (float)yoco_random_log_uniform(random, 6, 160);
        row[3] = row[2] * (float)yoco_random_log_uniform(random, 0.6, 1.6);
        row[4] = (float)yoco_random_below(random, CLASSES);
        if (i % 4 == 3)
            memcpy(row, row - 5, 3 * sizeof(float));
        labels[i] = (YocoLabel){yoco_box_around(row[0], row[1], row[2], row[3]),
                                .class_index = (int)row[4]};
    }
}

// What goes into each activation. The plan holds it, or the makings of it, for the backward pass.
static void record_activation_inputs(Record *record, const YocoGraph *graph, const YocoPlan *plan) {
    for (size_t i = 0, number = 0; i < graph->count; i++) {
        if (graph->nodes[i]->op != &yoco_leaky_relu_op)
            continue;
        const YocoNode *x = &plan->nodes[graph->nodes[i]->inputs[0]->index];
        YocoReader from = x->op == &yoco_batch_norm_op ? yoco_norm_reader(x)
                                                       : yoco_reader(x->value, x->shape.channels);
        from.slope = 1;
        YocoWriter to = yoco_writer(record_numbered(record, "activation.", (int)number++, x->shape),
                                    x->shape.channels);
        yoco_copy(&plan->run.cpu, x->shape, &from, &to, NULL);
    }
}

static void record_forward(Record *record, const YocoObjective *objective, const YocoPlan *plan) {
    float *losses = record_new(record, "", "losses", (YocoShape){1, 1, 1, 2 + YOCO_DISCRIMINATORS});
    losses[0] = yoco_plan_node(plan, objective->detection)->value[0];
    for (int d = 0; d < YOCO_DISCRIMINATORS; d++)
        losses[1 + d] = yoco_plan_node(plan, objective->losses[d])->value[0];
    losses[1 + YOCO_DISCRIMINATORS] = plan->loss->value[0];
    for (int head = 0; head < 3; head++) {
        const YocoNode *means = yoco_plan_node(plan, objective->features[1 + head]);
        int channels = means->inputs[0]->shape.channels;
        float *groups =
            record_numbered(record, "groups.", head, (YocoShape){1, 1, IMAGES, channels});
        for (int i = 0; i < IMAGES * channels; i++)
            groups[i] = (float)yoco_channel_groups(means, (size_t)(i / channels))[i % channels];
    }
}

static void record_parameters(Record *record, const YocoGraph *graph, bool after) {
    for (size_t i = 0; i < graph->parameter_count; i++) {
        const YocoParameter *p = graph->parameters[i];
        if (!after && p->is_statistic)
            record_copy(record, "before.", p->name, p->shape, p->values);
        else if (!after)
            yoco_tensor_writer_add(&record->writer, "before.", p->name, p->shape, p->values);
        else
            yoco_tensor_writer_add(&record->writer, p->is_statistic ? "after." : "gradient.",
                                   p->name, p->shape, p->is_statistic ? p->values : p->gradient);
    }
}

// The lambdas and the reversal's strength are those in test_pytorch.py.
static void write_step(char **words, const YocoCpu *cpu, YocoRandom *random, Record *record) {
    YocoLossKind loss = strcmp(words[2], "paper") == 0 ? YOCO_LOSS_PAPER : YOCO_LOSS_IOU;
    int height = (int)strtol(words[3], NULL, 10), width = (int)strtol(words[4], NULL, 10);
    YocoModel *model = new_model(words[1], loss);
    YocoLabel labels[SOURCE_IMAGES * BOXES];
    random_boxes(record, labels, height, width, random);
    YocoExample examples[] = {{.labels = labels, .count = BOXES},
                              {.labels = labels + BOXES, .count = BOXES}};
    YocoTruth truth = {loss, &model->description, examples, SOURCE_IMAGES, .quality = 1};
    YocoObjective objective = yoco_objective(model, &truth, (double[]){300, 700, 1100, 1900}, 0);
    randomise(&model->graph, cpu, random);
    YocoNode *outputs[1 + YOCO_DISCRIMINATORS] = {objective.detection};
    memcpy(outputs + 1, objective.losses, sizeof objective.losses);
    YocoPlanRequest request = {IMAGES,          height,  width,
                               objective.total, outputs, .output_count = YOCO_COUNT(outputs)};
    YocoPlan *plan = plan_with_images(model, cpu, &request, random);
    for (int i = 0; i < IMAGES; i++)
        yoco_plan_node(plan, objective.domains)->value[i] = i >= SOURCE_IMAGES;
    yoco_plan_node(plan, objective.reversal)->value[0] = 0.75f;

    const YocoNode *image = yoco_plan_node(plan, model->image);
    yoco_model_write_notes(model, &record->writer);
    record_copy(record, "", "images", image->shape, image->value);
    record_parameters(record, &model->graph, false);
    yoco_forward(plan);
    record_forward(record, &objective, plan);
    record_activation_inputs(record, &model->graph, plan);
    yoco_backward(plan);
    record_parameters(record, &model->graph, true);
    record_finish(record, words[0]);
    yoco_plan_free(plan);
    yoco_model_free(model);
}

// ---- The optimiser ----

// Step n has the rate 0.01 / (n + 1), and a gradient that is the sum of two batches'.
static void write_adam(char **words, const YocoCpu *cpu, YocoRandom *random, Record *record) {
    YocoGraph graph = yoco_graph(1, 1);
    yoco_weights(&graph, "layer", 3, 7, 11);
    yoco_channel_parameter(&graph, "layer", "bias", 11, 0);
    REQUIRE(yoco_graph_check(&graph, &error));
    randomise(&graph, cpu, random);
    YocoAdamSettings settings = {.l2 = strtod(words[1], NULL),
                                 .weight_decay = strtod(words[2], NULL)};
    YocoOptimiser *optimiser = yoco_optimiser_create(&graph, settings, &error);
    REQUIRE(optimiser);
    for (int step = 0; step <= 20; step++) {
        for (size_t i = 0; i < graph.parameter_count; i++) {
            YocoParameter *p = graph.parameters[i];
            char prefix[32];
            if (!p->gradient)
                p->gradient = yoco_allocate_floats(yoco_element_count(p->shape), &error);
            REQUIRE(p->gradient);
            add_noise(p->gradient, p->shape, step < 3 ? 1e-7 : 0.1, random); // epsilon matters
            snprintf(prefix, sizeof prefix, "%d.value.", step);
            record_copy(record, prefix, p->name, p->shape, p->values);
            snprintf(prefix, sizeof prefix, "%d.gradient.", step);
            record_copy(record, prefix, p->name, p->shape, p->gradient);
        }
        yoco_optimiser_step(optimiser, cpu, 0.01 / (step + 1), 2);
    }
    record_finish(record, words[0]);
    yoco_optimiser_free(optimiser);
    yoco_graph_free(&graph);
}

int main(int count, char **words) {
    static Record record;
    YocoCpu cpu = {yoco_pool_create(2, &error), yoco_isa_best(), YOCO_FP32};
    YocoRandom random = yoco_random(1, 0, 0);
    REQUIRE(count == 5 || (count == 7 && strcmp(words[1], "step") == 0));
    if (count == 7)
        write_step(words + 2, &cpu, &random, &record);
    else if (strcmp(words[1], "adam") == 0)
        write_adam(words + 2, &cpu, &random, &record);
    else
        write_model(words + 2, &cpu, &random);
    yoco_pool_free(cpu.pool);
}
