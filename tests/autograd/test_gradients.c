// Each op's backward pass against signed finite differences, and fused plans against unfused ones.
#include <stdio.h>

#include "autograd/gradient_check.h"
#include "nn/layers.h"
#include "tests/check.h"

static const YocoShape SHAPE = {2, 5, 4, 3};

static YocoNode *variable(YocoGraph *graph, YocoShape shape) {
    YocoParameter parameter = {.shape = shape, .initial_spread = 1};
    snprintf(parameter.name, sizeof parameter.name, "variable%d", (int)graph->count);
    return yoco_parameter(graph, &parameter);
}

static YocoNode *constant(YocoGraph *graph, YocoShape shape) {
    YocoNode *node = variable(graph, shape);
    REQUIRE(node);
    node->parameter->frozen = true;
    return node;
}

// Random targets weigh each output differently, so that errors cannot cancel.
static YocoNode *loss_of(YocoGraph *graph, YocoNode *output) {
    REQUIRE(yoco_graph_check(graph, &error));
    YocoNode *loss = yoco_binary_cross_entropy(graph, output, constant(graph, output->shape));
    yoco_initialise(graph, 0, 1, NULL);
    YocoParameter *first = graph->parameters[0];
    for (size_t i = 0; !first->frozen && i < yoco_element_count(first->shape); i++)
        first->values[i] += copysignf(0.02f, first->values[i]); // away from ReLU's corner
    return loss;
}

static YocoPlan *plan_for(YocoGraph *graph, YocoNode *loss, bool unfused) {
    YocoPlan *plan = yoco_plan_create(
        graph, &(YocoCpu){.isa = yoco_isa_best()},
        &(YocoPlanRequest){.loss = loss, .frugal = graph->count % 3, .unfused = unfused}, &error);
    REQUIRE(plan);
    return plan;
}

// In fp32, differences over this step are good to about 1e-3. Frees the graph.
static void check_gradients(YocoGraph *graph, YocoNode *output, double expected_error) {
    YocoPlan *plan = plan_for(graph, loss_of(graph, output), true);
    int checked = 0;
    for (size_t i = 0; i < graph->parameter_count; i++)
        if (graph->parameters[i]->gradient) {
            CHECK_NEAR(yoco_gradient_error(plan, graph->parameters[i], 4e-3f), expected_error,
                       6e-3);
            checked++;
        }
    CHECK(checked > 0);
    yoco_plan_free(plan);
    yoco_graph_free(graph);
}

static void convolution_and_linear(void) {
    for (int kind = 0; kind < 4; kind++) {
        YocoGraph g = yoco_graph(1, 1);
        check_gradients(&g,
                        yoco_convolution_layer(&g, "c", variable(&g, SHAPE), 4, 1 + kind % 2 * 2,
                                               1 + kind / 2, true),
                        0);
    }
    YocoGraph g = yoco_graph(1, 1);
    check_gradients(
        &g,
        yoco_linear_layer(&g, "l", yoco_average_pool(&g, variable(&g, (YocoShape){2, 2, 2, 3})), 2),
        0);
}

static void batch_norm_training_and_frozen(void) {
    for (int frozen = 0; frozen < 2; frozen++) {
        YocoGraph g = yoco_graph(1, 1);
        YocoNode *output = yoco_batch_norm_layer(&g, "n", variable(&g, SHAPE), 1e-5f);
        yoco_find_parameter(&g, "n.scale")->frozen = frozen;
        yoco_find_parameter(&g, "n.scale")->initial_spread = 0.5f;
        check_gradients(&g, output, 0);
    }
}

static void activation_dropout_and_sums(void) {
    YocoGraph g = yoco_graph(1, 1);
    check_gradients(&g, yoco_leaky_relu(&g, variable(&g, (YocoShape){1, 3, 3, 3}), 0.1f), 0);
    g = yoco_graph(1, 1);
    check_gradients(&g, yoco_dropout(&g, variable(&g, SHAPE), 0.3f), 0);
    g = yoco_graph(1, 1);
    YocoNode *a = variable(&g, SHAPE), *b = variable(&g, SHAPE);
    check_gradients(
        &g, yoco_weighted_sum(&g, (YocoNode *[]){yoco_add(&g, a, b), a}, (float[]){2, -0.5f}, 2),
        0);
}

static void concatenation_and_upsampling(void) {
    YocoGraph g = yoco_graph(1, 1);
    YocoNode *large = yoco_upsample(&g, variable(&g, (YocoShape){2, 2, 1, 3}), 2);
    YocoNode *other = variable(&g, (YocoShape){2, 4, 2, 2});
    check_gradients(&g, yoco_concatenate(&g, (YocoNode *[]){large, other, large}, 3), 0);
}

// A gradient of -0.5 times the true one is off by 1.5 times it.
static void reversal_flips_and_scales(void) {
    YocoGraph g = yoco_graph(1, 1);
    YocoNode *strength = yoco_channel_parameter(&g, "r", "strength", 1, 0.5f);
    strength->parameter->frozen = true;
    check_gradients(&g, yoco_reverse_gradient(&g, variable(&g, SHAPE), strength), 1.5);
}

static void softmax_cross_entropy(void) {
    YocoGraph g = yoco_graph(1, 1);
    YocoNode *labels = yoco_parameter(
        &g, &(YocoParameter){"labels", {3, 1, 1, 1}, .frozen = true, .initial_value = 2});
    check_gradients(
        &g, yoco_softmax_cross_entropy(&g, variable(&g, (YocoShape){3, 1, 1, 4}), labels), 0);
}

// Blocks, shortcuts and concatenations wired at random: whatever fusion and the memory plan meet.
static YocoNode *random_network(YocoGraph *graph, YocoRandom *random) {
    enum { LAYERS = 9, CHANNELS = 5 };
    YocoNode *nodes[LAYERS + 1] = {variable(graph, (YocoShape){2, 6, 5, CHANNELS})};
    for (int i = 1; i <= LAYERS; i++) {
        char name[16];
        snprintf(name, sizeof name, "layer%d", i);
        YocoNode *x = nodes[i - 1], *earlier = nodes[yoco_random_below(random, (size_t)i)];
        uint64_t has = yoco_random_bits(random);
        if (has % 8 == 0)
            x = yoco_concatenate(graph, (YocoNode *[]){x, earlier}, 2);
        if (has % 8 != 1)
            x = yoco_convolution_layer(graph, name, x, CHANNELS, has & 8 ? 3 : 1, 1,
                                       (has >> 4) % 4 == 0);
        if ((has >> 6) % 8)
            x = yoco_batch_norm_layer(graph, name, x, 1e-3f);
        if ((has >> 9) % 4)
            x = yoco_leaky_relu(graph, x, 0.2f);
        nodes[i] = (has >> 11) % 2 ? yoco_add(graph, x, earlier) : x;
    }
    return nodes[LAYERS];
}

// The loss and all gradients end to end, then the loss in inference.
static float *results_of(YocoGraph *graph, YocoNode *loss, bool unfused) {
    float *results = yoco_allocate_floats(graph->value_count + 2, &error), *next = results;
    REQUIRE(results);
    YocoPlan *plan = plan_for(graph, loss, unfused);
    plan->run.keeps_statistics = true;
    for (int pass = 0; pass < 2; pass++) { // the second must add the same again
        yoco_forward(plan);
        yoco_backward(plan);
    }
    *next++ = plan->loss->value[0];
    for (size_t i = 0; i < graph->parameter_count; i++) {
        YocoParameter *parameter = graph->parameters[i];
        for (size_t j = 0; parameter->gradient && j < yoco_element_count(parameter->shape); j++) {
            *next++ = parameter->gradient[j];
            parameter->gradient[j] = 0;
        }
    }
    YocoCpu cpu = plan->run.cpu;
    yoco_plan_free(plan);
    plan = yoco_plan_create(
        graph, &cpu, &(YocoPlanRequest){.outputs = &loss, .output_count = 1, .unfused = unfused},
        &error);
    REQUIRE(plan);
    yoco_forward(plan);
    *next = yoco_plan_node(plan, loss)->value[0];
    yoco_plan_free(plan);
    return results;
}

static void fusion_changes_nothing(void) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        YocoRandom random = yoco_random(seed, 0, 0);
        YocoGraph g = yoco_graph(1, 1);
        YocoNode *output = random_network(&g, &random);
        size_t frozen = yoco_random_below(&random, 2 * g.parameter_count);
        for (size_t i = 0; i < g.parameter_count; i++) {
            g.parameters[i]->frozen = i < frozen && frozen + 5 < g.parameter_count;
            g.parameters[i]->initial_spread += 0.3f;
        }
        YocoNode *loss = loss_of(&g, output);
        float *plain = results_of(&g, loss, true), *fused = results_of(&g, loss, false);
        CHECK_NEAR(relative_error(fused, plain, g.value_count + 2), 0, 2e-5);
        free(plain);
        free(fused);
        yoco_graph_free(&g);
    }
}

static void a_wrong_shape_is_named(void) {
    YocoGraph g = yoco_graph(8, 8);
    YocoNode *x = yoco_input(&g, (YocoShape){.channels = 3});
    CHECK(!yoco_leaky_relu(&g, yoco_add(&g, x, yoco_upsample(&g, x, 2)), 0));
    CHECK_FAILS(yoco_graph_check(&g, &error), "add: 8 x 8 x 3 does not match 16 x 16 x 3");
    yoco_graph_free(&g);
}

int main(void) {
    RUN(convolution_and_linear);
    RUN(batch_norm_training_and_frozen);
    RUN(activation_dropout_and_sums);
    RUN(concatenation_and_upsampling);
    RUN(reversal_flips_and_scales);
    RUN(softmax_cross_entropy);
    RUN(fusion_changes_nothing);
    RUN(a_wrong_shape_is_named);
}
