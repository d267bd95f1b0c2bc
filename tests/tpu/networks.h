// A small network with every kind of node that can be exported, for the tests and the fuzzer.
#ifndef YOCO_TESTS_TPU_NETWORKS_H
#define YOCO_TESTS_TPU_NETWORKS_H

#include "autograd/operations/spatial.h"
#include "nn/layers.h"
#include "ops/numbers/random.h"
#include "tpu/quantiser.h"

enum { HEIGHT = 32, WIDTH = 64, INPUT_SIZE = HEIGHT * WIDTH * 3 };

// `width` sets the channels of its widest maps. It aborts on failure, as does the next.
static inline YocoModel *mixed_model(int width, float slope) {
    YocoError unused;
    YocoModel *model = yoco_allocate(1, sizeof *model, &unused);
    if (!model)
        abort();
    model->description = (YocoDescription){.width = WIDTH,
                                           .height = HEIGHT,
                                           .channels = 3,
                                           .normalisation = YOCO_NORMALISE_IMAGE,
                                           .heads = {{8, 1, {{9, 9}}, 1}, {4, 1, {{5, 5}}, 1}},
                                           .head_count = 2};
    YocoGraph *graph = &model->graph;
    *graph = yoco_graph(HEIGHT, WIDTH);
    YocoNode *x = model->image = yoco_input(graph, (YocoShape){.channels = 3});
    x = yoco_max_pool(graph, yoco_model_block(model, x, 5, 3, 2, slope), 2, 2);
    YocoNode *fine = yoco_model_block(model, x, width / 3, 3, 1, slope);
    x = yoco_depthwise(graph, fine, yoco_weights(graph, "depthwise", 5, 1, width / 3), NULL, 2);
    x = yoco_model_block(model, yoco_max_pool(graph, x, 3, 1), width, 1, 1, slope);
    x = yoco_add(graph, yoco_model_block(model, x, width, 3, 1, slope), x);
    x = yoco_leaky_relu(graph, x, slope);
    if (!yoco_strings_add(&model->description.classes, "crater", &unused))
        abort();
    yoco_model_add_head(model, 0, x);
    x = yoco_concatenate(graph, (YocoNode *[]){yoco_upsample(graph, x, 2), fine}, 2);
    yoco_model_add_head(model, 1, x);
    if (graph->failed)
        abort();
    for (size_t i = 0; i < graph->parameter_count; i++) { // so that values stay near 1
        YocoParameter *parameter = graph->parameters[i];
        parameter->initial_spread = parameter->decays ? 1.9f * parameter->initial_spread : 0.3f;
    }
    yoco_initialise(graph, 0, (uint64_t)width, NULL);
    return model;
}

static inline void random_input(uint64_t seed, float input[INPUT_SIZE]) {
    YocoRandom random = yoco_random(seed, 0, 0);
    for (int i = 0; i < INPUT_SIZE; i++)
        input[i] = (float)yoco_random_uniform(&random, -1, 1);
}

static inline YocoTflite quantise(const YocoModel *model, const YocoCpu *cpu) {
    YocoError unused;
    YocoQuantiser *quantiser = yoco_quantiser_create(model, cpu, HEIGHT, WIDTH, &unused);
    float input[INPUT_SIZE];
    for (uint64_t seed = 0; quantiser && seed < 4; seed++) {
        random_input(seed, input);
        yoco_quantiser_observe(quantiser, input);
    }
    YocoTflite result;
    if (!quantiser || !yoco_quantiser_emit(quantiser, &result, &unused))
        abort();
    yoco_quantiser_free(quantiser);
    return result;
}

static inline YocoTflite mixed_tflite(int width, float slope) {
    YocoModel *model = mixed_model(width, slope);
    YocoTflite result = quantise(model, &(YocoCpu){.isa = yoco_isa_best()});
    yoco_model_free(model);
    return result;
}

// The first op with this code.
static inline YocoTfliteOp *find_op(const YocoTflite *model, int code) {
    for (size_t i = 0; i < model->op_count; i++)
        if (model->ops[i].code == code)
            return &model->ops[i];
    abort();
}

#endif
