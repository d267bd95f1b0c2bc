// Whole networks, and each distinct convolution of YOLOv3 on its own.
#include <stdio.h>
#include <string.h>

#include "apps/bench/bench.h"
#include "apps/terminal/profile.h"
#include "autograd/operations.h"
#include "models/network/objective.h"
#include "nn/optimiser.h"
#include "ops/convolution.h"

static YocoModel *new_model(const char *architecture) {
    YocoDescription description = {.classes = {(char *[]){"crater", "sand", "mountain"}, 3, 3}};
    YocoError error;
    YocoModel *model = yoco_model_create(architecture, &description, &error);
    require(model, &error);
    return model;
}

// Adds the work of some products: the forward pass has one, and the backward pass one a gradient.
static void add_work(Measurement *total, const YocoCpu *cpu, const YocoConvolution *layer,
                     bool backward, int products) {
    YocoShape output = yoco_convolution_output(layer);
    double taps = (double)layer->size * layer->size * layer->input.channels;
    YocoConvolutionNeeds needs = yoco_convolution_needs(cpu, layer, backward);
    total->operations += 2 * products * taps * (double)yoco_element_count(output);
    // The peak is that of the chosen precision, and fp32 runs at half of bf16's.
    int handicap = cpu->precision == YOCO_BF16 && !needs.bf16 ? 2 : 1;
    total->done_operations += 2 * products * handicap * needs.multiply_adds;
    total->bytes += products * sizeof(float) *
                    (taps * layer->filters + (double)yoco_element_count(layer->input) +
                     (double)yoco_element_count(output));
    total->algorithm = needs.algorithm;
}

// ---- Layers ----

// As in a real network, the weights are cold: each run takes the next of many copies.
typedef struct {
    const YocoCpu *cpu;
    YocoConvolution layer;
    float *input, *output, *weights, *scratch, *weight_gradient;
    bool backward, to_input, to_weights;
    size_t copy_size, copies, next;
} LayerRun;

enum { COLD_FLOATS = 1 << 25 };

static void run_layer(void *context) {
    LayerRun *run = context;
    const float *weights = run->weights + run->next++ % run->copies * run->copy_size;
    YocoReader input = yoco_reader(run->input, run->layer.input.channels);
    YocoReader output_gradient = yoco_reader(run->output, run->layer.filters);
    YocoWriter output = yoco_writer(run->output, run->layer.filters);
    YocoWriter input_gradient =
        yoco_writer(run->input + yoco_element_count(run->layer.input), run->layer.input.channels);
    if (run->backward)
        yoco_convolution_backward(run->cpu, &run->layer, &input, weights, &output_gradient,
                                  run->to_input ? &input_gradient : NULL,
                                  run->to_weights ? run->weight_gradient : NULL, run->scratch);
    else
        yoco_convolution_forward(run->cpu, &run->layer, &input, weights, &output, run->scratch);
}

static void bench_pass(Bench *bench, LayerRun run, const char *pass) {
    char name[96], shape[64];
    const YocoConvolution *layer = &run.layer;
    describe_convolution(layer, shape, sizeof shape);
    snprintf(name, sizeof name, "layer/%s/%s/%d", shape, pass, layer->input.batch);
    if (!bench_wants(bench, name))
        return;
    YocoConvolutionNeeds needs = yoco_convolution_needs(&bench->cpu, layer, run.backward);
    run.copy_size = YOCO_MAX(needs.packed, (size_t)layer->size * layer->size *
                                               layer->input.channels * layer->filters);
    run.copies = YOCO_DIVIDE_UP(COLD_FLOATS, run.copy_size);
    run.weights = bench_floats(run.copies * run.copy_size);
    run.weight_gradient = bench_floats(run.copy_size);
    run.input = bench_floats(2 * yoco_element_count(layer->input));
    run.output = bench_floats(yoco_element_count(yoco_convolution_output(layer)));
    run.scratch = bench_floats(needs.scratch);
    Measurement measurement = {name, .seconds = bench_time(bench, 0.1, run_layer, &run)};
    add_work(&measurement, &bench->cpu, layer, run.backward, 1 + (run.to_input && run.to_weights));
    bench_report(bench, measurement);
    free(run.weights);
    free(run.weight_gradient);
    free(run.input);
    free(run.output);
    free(run.scratch);
}

void bench_layers(Bench *bench) {
    YocoModel *model = new_model("yolov3");
    YocoConvolution seen[64];
    size_t count = 0;
    for (size_t i = 0; i < model->graph.count; i++) {
        if (model->graph.nodes[i]->op != &yoco_convolution_op)
            continue;
        LayerRun run = {&bench->cpu, .layer = yoco_convolution_of(model->graph.nodes[i])};
        size_t same = 0;
        while (same < count && memcmp(&seen[same], &run.layer, sizeof run.layer) != 0)
            same++;
        if (same < count)
            continue;
        seen[count++] = run.layer;
        bench_pass(bench, run, "forward");
        run.layer.input.batch = 8;
        run.backward = run.to_input = true;
        bench_pass(bench, run, "to-input");
        run.to_weights = true;
        bench_pass(bench, run, "to-both");
        run.to_input = false;
        bench_pass(bench, run, "to-weights");
    }
    yoco_model_free(model);
}

// ---- Networks ----

typedef struct {
    YocoPlan *plan;
    YocoOptimiser *optimiser; // NULL for inference
} NetworkRun;

static void run_network(void *context) {
    const NetworkRun *run = context;
    yoco_forward(run->plan);
    if (run->optimiser) {
        yoco_backward(run->plan);
        yoco_optimiser_step(run->optimiser, &run->plan->run.cpu, 1e-4, 1);
    }
}

static void measure_network(Bench *bench, const char *name, const YocoModel *model,
                            const YocoPlanRequest *request, YocoOptimiser *optimiser) {
    YocoError error;
    NetworkRun run = {yoco_plan_create(&model->graph, &bench->cpu, request, &error), optimiser};
    require(run.plan, &error);
    YocoNode *image = yoco_plan_node(run.plan, model->image);
    float *pixels = bench_floats(yoco_element_count(image->shape));
    memcpy(image->value, pixels, yoco_element_count(image->shape) * sizeof(float));
    free(pixels);

    Measurement measurement = {name,
                               .seconds = bench_time(bench, optimiser ? 3 : 1, run_network, &run)};
    for (const YocoStep *step = run.plan->steps; step < run.plan->steps + run.plan->step_count;
         step++)
        if (step->node->op == &yoco_convolution_op) {
            YocoConvolution layer = yoco_convolution_of(step->node);
            bool backward = step->pass == YOCO_BACKWARD;
            add_work(&measurement, &bench->cpu, &layer, backward,
                     1 + (backward && step->node->inputs[0]->needs_gradient));
        }
    measurement.algorithm = NULL;
    bench_report(bench, measurement);
    if (bench->profiles) {
        Profile profile = {0};
        profile_add_plan(&profile, run.plan);
        profile_print(&profile, 0);
    }
    yoco_plan_free(run.plan);
}

// A training step here is forward, loss, backward and Adam, on images that each hold two boxes.
static void bench_network(Bench *bench, const char *name) {
    char kind[16], architecture[128];
    YocoPlanRequest request = {0};
    if (sscanf(name, "%15[a-z]/%127[^/]/%4dx%4d/%4d", kind, architecture, &request.width,
               &request.height, &request.batch) != 5 ||
        (strcmp(kind, "inference") != 0 && strcmp(kind, "training") != 0))
        return;
    YocoError error;
    YocoModel *model = new_model(architecture);
    yoco_model_initialise(model, 0, bench->cpu.pool);
    YocoExample *examples = yoco_allocate((size_t)request.batch, sizeof(YocoExample), &error);
    require(examples, &error);
    YocoLabel labels[] = {{.box = {5, 9, 20, 22}}, {{1, 2, 30, 28}, .class_index = 1}};
    for (int i = 0; i < request.batch; i++)
        examples[i] = (YocoExample){.labels = labels, .count = YOCO_COUNT(labels)};
    YocoTruth truth = {YOCO_LOSS_PAPER, &model->description, examples, .count = request.batch};
    YocoOptimiser *optimiser = NULL;
    if (strcmp(kind, "training") == 0) {
        request.loss = yoco_objective(model, &truth, NULL, 0).total;
        optimiser = yoco_optimiser_create(&model->graph, (YocoAdamSettings){0}, &error);
        require(optimiser, &error);
    } else {
        request.outputs = model->outputs;
        request.output_count = model->description.head_count;
    }
    measure_network(bench, name, model, &request, optimiser);
    yoco_optimiser_free(optimiser);
    yoco_model_free(model);
    free(examples);
}

void bench_networks(Bench *bench) {
    static const char *const usual[] = {"inference/nano/416x416/1",   "inference/small/416x416/1",
                                        "inference/yolov3/416x416/1", "training/nano/256x256/16",
                                        "training/small/256x256/16",  "training/yolov3/416x416/8"};
    for (size_t i = 0; i < YOCO_COUNT(usual); i++)
        if (bench_wants(bench, usual[i]) && yoco_strings_find(bench->filters, usual[i]) < 0)
            bench_network(bench, usual[i]);
    for (size_t i = 0; i < bench->filters->count; i++)
        bench_network(bench, bench->filters->items[i]);
}
