// Depthwise convolution and max pooling against their definitions in double precision, on every
// instruction set, and as ops against finite differences.
#include "autograd/gradient_check.h"
#include "autograd/operations/spatial.h"
#include "nn/layers.h"
#include "tests/check.h"

enum { OUTPUT, INPUT_GRADIENT, WEIGHT_GRADIENT, POOLED, POOL_GRADIENT, RESULTS };

typedef struct {
    YocoSlidingWindow window;
    float *input, *weights, *gradient;
    size_t starts[RESULTS + 1]; // of each result in one array
} Case;

static Case random_case(YocoRandom *random, int size, int stride) {
    Case c = {.window = {.size = size, .stride = stride}};
    YocoShape *shape = &c.window.input;
    shape->batch = 1 + (int)yoco_random_below(random, 3);
    shape->height = 1 + (int)yoco_random_below(random, 15);
    shape->width = 1 + (int)yoco_random_below(random, 21);
    shape->channels = 1 + (int)yoco_random_below(random, 37);
    size_t inputs = yoco_element_count(*shape), weights = (size_t)size * size * shape->channels;
    size_t outputs = yoco_element_count(yoco_window_output(&c.window));
    c.input = random_floats(random, inputs);
    c.weights = random_floats(random, weights);
    c.gradient = random_floats(random, outputs);
    for (size_t i = 0; i < inputs; i++) // few values, so that windows have ties; mostly negative
        c.input[i] = floorf(c.input[i] * 8 - 6) / 7;
    size_t counts[RESULTS] = {outputs, inputs, weights, outputs, inputs};
    for (int i = 0; i < RESULTS; i++)
        c.starts[i + 1] = c.starts[i] + counts[i];
    return c;
}

static void define_output(const Case *c, size_t out, double *results) {
    YocoShape in = c->window.input, shape = yoco_window_output(&c->window);
    int size = c->window.size, stride = c->window.stride;
    size_t channel = out % in.channels, pixel = out / in.channels, best = SIZE_MAX;
    int image = (int)(pixel / shape.width / shape.height);
    for (int tap = 0; tap < size * size; tap++) {
        int y = (int)(pixel / shape.width % shape.height) * stride + tap / size - (size - 1) / 2;
        int x = (int)(pixel % shape.width) * stride + tap % size - (size - 1) / 2;
        if (y < 0 || y >= in.height || x < 0 || x >= in.width)
            continue;
        size_t at = yoco_offset(in, image, y, x) + channel;
        size_t weight = (size_t)tap * in.channels + channel;
        results[c->starts[OUTPUT] + out] += (double)c->input[at] * c->weights[weight];
        results[c->starts[INPUT_GRADIENT] + at] += (double)c->gradient[out] * c->weights[weight];
        results[c->starts[WEIGHT_GRADIENT] + weight] += (double)c->gradient[out] * c->input[at];
        if (best == SIZE_MAX || c->input[at] > c->input[best])
            best = at;
    }
    REQUIRE(best != SIZE_MAX);
    results[c->starts[POOLED] + out] = c->input[best];
    results[c->starts[POOL_GRADIENT] + best] += c->gradient[out];
}

// The results start at 1: the forward passes must replace that, and the backward passes add to it.
static float *expected_results(const Case *c) {
    double *exact = yoco_allocate(c->starts[RESULTS], sizeof(double), &error);
    float *results = yoco_allocate_floats(c->starts[RESULTS], &error);
    REQUIRE(exact && results);
    for (size_t out = 0; out < c->starts[OUTPUT + 1]; out++)
        define_output(c, out, exact);
    for (int kind = 0; kind < RESULTS; kind++)
        for (size_t i = c->starts[kind]; i < c->starts[kind + 1]; i++)
            results[i] = (float)(exact[i] + (kind != OUTPUT && kind != POOLED));
    free(exact);
    return results;
}

static float *actual_results(const Case *c, const YocoCpu *cpu) {
    const YocoSlidingWindow *window = &c->window;
    float *all = yoco_allocate_floats(c->starts[RESULTS], &error);
    float *scratch = random_floats(&(YocoRandom){0}, yoco_depthwise_scratch(window));
    REQUIRE(all);
    for (size_t i = 0; i < c->starts[RESULTS]; i++)
        all[i] = 1;
    YocoWriter output = yoco_writer(all, window->input.channels);
    yoco_depthwise_forward(cpu, window, c->input, c->weights, &output);
    yoco_depthwise_backward_input(cpu, window, c->weights, c->gradient,
                                  all + c->starts[INPUT_GRADIENT]);
    yoco_depthwise_backward_weights(cpu, window, c->input, c->gradient,
                                    all + c->starts[WEIGHT_GRADIENT], scratch);
    yoco_max_pool_forward(cpu, window, c->input, all + c->starts[POOLED]);
    yoco_max_pool_backward(cpu, window, c->input, c->gradient, all + c->starts[POOL_GRADIENT]);
    free(scratch);
    return all;
}

static void check_case(const Case *c, YocoPool *pool) {
    float *expected = expected_results(c), *plain = actual_results(c, &(YocoCpu){0});
    for (int kind = 0; kind < RESULTS; kind++) { // a few roundings of fp32
        size_t start = c->starts[kind];
        CHECK_NEAR(relative_error(plain + start, expected + start, c->starts[kind + 1] - start), 0,
                   kind == POOLED ? 0 : 2e-6);
    }
    for (YocoIsa isa = 0; isa < YOCO_ISA_COUNT; isa++)
        if (yoco_isa_supported(isa)) {
            float *fast = actual_results(c, &(YocoCpu){.pool = pool, .isa = isa});
            CHECK(memcmp(fast, plain, c->starts[RESULTS] * sizeof(float)) == 0);
            free(fast);
        }
    free(expected);
    free(plain);
}

static void kernels_match_their_definitions_with_the_same_bits_everywhere(void) {
    const int sizes[] = {1, 2, 3, 3, 4, 5, 7, 9, 13};
    YocoPool *pool = yoco_pool_create(3, &error);
    REQUIRE(pool);
    for (int trial = 0; trial < 54; trial++) {
        YocoRandom random = yoco_random(1, (uint64_t)trial, 0);
        Case c = random_case(&random, sizes[trial % 9], 1 + trial / 9 % 3);
        check_case(&c, pool);
        free(c.input);
        free(c.weights);
        free(c.gradient);
    }
    yoco_pool_free(pool);
}

// A convolution if `depthwise`, else a pool.
static void check_op(YocoIsa isa, bool depthwise, int size, int stride) {
    YocoGraph graph = yoco_graph(1, 1);
    YocoNode *x = yoco_parameter(&graph, &(YocoParameter){"x", .shape = {2, 5, 4, 3}});
    YocoNode *y = yoco_max_pool(&graph, x, size, stride);
    if (depthwise) {
        YocoNode *weights = yoco_weights(&graph, "layer", size, 1, 3);
        YocoNode *bias = yoco_channel_parameter(&graph, "layer", "bias", 3, 0.5f);
        y = yoco_depthwise(&graph, x, weights, bias, stride);
    }
    REQUIRE(y);
    YocoParameter targets = {"targets", y->shape, .frozen = true, .initial_spread = 1};
    YocoNode *loss = yoco_binary_cross_entropy(&graph, y, yoco_parameter(&graph, &targets));
    yoco_initialise(&graph, 0, 1, NULL);
    for (int i = 0; i < 120; i++) // further apart than the step, so that no maximum changes place
        x->parameter->values[i] = (float)(i * 49 % 120) / 40 - 1.5f;
    YocoPlan *plan =
        yoco_plan_create(&graph, &(YocoCpu){.isa = isa}, &(YocoPlanRequest){.loss = loss}, &error);
    REQUIRE(plan);
    for (size_t i = 0; i + 1 < graph.parameter_count; i++)
        CHECK_NEAR(yoco_gradient_error(plan, graph.parameters[i], 1e-2f), 0, 6e-3);
    yoco_plan_free(plan);
    yoco_graph_free(&graph);
}

static void ops_match_finite_differences(void) {
    for (YocoIsa isa = 0; isa < YOCO_ISA_COUNT; isa++)
        for (int stride = 1; stride <= 2 && yoco_isa_supported(isa); stride++) {
            check_op(isa, true, 3, stride);
            check_op(isa, true, 5, stride);
            check_op(isa, false, 2, stride);
            check_op(isa, false, 5, stride);
        }
}

static void ops_refuse_bad_shapes(void) {
    YocoGraph graph = yoco_graph(8, 8);
    yoco_max_pool(&graph, yoco_input(&graph, (YocoShape){.channels = 3}), 2, 0);
    CHECK_FAILS(yoco_graph_check(&graph, &error), "not 2 and 0");
    yoco_graph_free(&graph);
    graph = yoco_graph(8, 8);
    YocoNode *x = yoco_input(&graph, (YocoShape){.channels = 3});
    yoco_depthwise(&graph, x, yoco_weights(&graph, "layer", 3, 1, 4), NULL, 1);
    CHECK_FAILS(yoco_graph_check(&graph, &error), "[size,size,1,3]");
    yoco_graph_free(&graph);
}

int main(void) {
    RUN(kernels_match_their_definitions_with_the_same_bits_everywhere);
    RUN(ops_match_finite_differences);
    RUN(ops_refuse_bad_shapes);
}
