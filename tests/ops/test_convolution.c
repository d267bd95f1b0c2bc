// The tuned convolution against the naive one, on each instruction set and at awkward sizes.
#include "ops/convolution.h"
#include "tests/check.h"

enum { GUARD = 64 };

// NaN throughout, so that reading what was never written shows; with a guard band behind.
static float *poisoned(size_t count) {
    float *values = yoco_allocate_aligned(count + GUARD, sizeof(float), &error);
    REQUIRE(values);
    for (size_t i = 0; i < count + GUARD; i++)
        values[i] = i < count ? NAN : 7;
    return values;
}

static void release(float *values, size_t count) {
    for (size_t i = count; i < count + GUARD; i++)
        CHECK(values[i] == 7);
    free(values);
}

typedef struct {
    YocoConvolution layer;
    size_t inputs, weights, outputs;
    float *input, *weight, *output_gradient;
} Case;

// The output, the input's gradient and the weights' gradient, end to end.
static float *run_tuned(const Case *c, const YocoCpu *cpu) {
    const YocoConvolution *layer = &c->layer;
    YocoConvolutionNeeds forward = yoco_convolution_needs(cpu, layer, false);
    YocoConvolutionNeeds backward = yoco_convolution_needs(cpu, layer, true);
    float *results = poisoned(c->outputs + c->inputs + c->weights);
    float *packed = poisoned(forward.packed), *scratch = poisoned(forward.scratch);
    YocoReader input = yoco_reader(c->input, layer->input.channels);
    YocoWriter output = yoco_writer(results, layer->filters);
    yoco_convolution_pack(cpu, layer, c->weight, NULL, packed);
    yoco_convolution_forward(cpu, layer, &input, packed, &output, scratch);
    release(packed, forward.packed);
    release(scratch, forward.scratch);

    scratch = poisoned(backward.scratch);
    YocoReader output_gradient = yoco_reader(c->output_gradient, layer->filters);
    YocoWriter input_gradient = yoco_writer(results + c->outputs, layer->input.channels);
    float *weight_gradient =
        memset(results + c->outputs + c->inputs, 0, c->weights * sizeof(float));
    yoco_convolution_backward(cpu, layer, &input, c->weight, &output_gradient, &input_gradient,
                              weight_gradient, scratch);
    // On its own, the weights' gradient may take another route. Average the two.
    yoco_convolution_backward(cpu, layer, &input, c->weight, &output_gradient, NULL,
                              weight_gradient, scratch);
    for (size_t i = 0; i < c->weights; i++)
        weight_gradient[i] /= 2;
    release(scratch, backward.scratch);
    return results;
}

static void check_close(const Case *c, const float *actual, const float *expected,
                        double tolerance) {
    size_t both = c->outputs + c->inputs;
    CHECK_NEAR(relative_error(actual, expected, c->outputs), 0, tolerance);
    CHECK_NEAR(relative_error(actual + c->outputs, expected + c->outputs, c->inputs), 0, tolerance);
    CHECK_NEAR(relative_error(actual + both, expected + both, c->weights), 0, tolerance);
}

static void check_layer(YocoConvolution layer, YocoRandom *random) {
    Case c = {layer, yoco_element_count(layer.input),
              (size_t)layer.size * layer.size * layer.input.channels * layer.filters,
              .outputs = yoco_element_count(yoco_convolution_output(&layer))};
    c.input = random_floats(random, c.inputs);
    c.weight = random_floats(random, c.weights);
    c.output_gradient = random_floats(random, c.outputs);
    size_t total = c.outputs + c.inputs + c.weights;
    float *expected = poisoned(total), *first = run_tuned(&c, &(YocoCpu){0});
    yoco_convolution_naive_forward(&layer, c.input, c.weight, expected);
    yoco_convolution_naive_backward(&layer, c.input, c.weight, c.output_gradient,
                                    expected + c.outputs, expected + c.outputs + c.inputs);
    check_close(&c, first, expected, 2e-5); // F(4,3) rounds about ten times worse than a plain sum

    for (YocoIsa isa = 0; isa < YOCO_ISA_COUNT; isa++) {
        if (!yoco_isa_supported(isa))
            continue;
        YocoCpu cpu = {yoco_pool_create(2 + (int)isa * (1 + layer.filters % 3), &error), isa,
                       YOCO_FP32};
        float *results = run_tuned(&c, &cpu);
        CHECK(memcmp((void *)results, (void *)first, total * sizeof(float)) == 0);
        release(results, total);
        if (yoco_isa_has_bf16(isa)) {
            cpu.precision = YOCO_BF16;
            results = run_tuned(&c, &cpu);
            check_close(&c, results, expected, 1e-2); // bf16 keeps 8 bits of each factor
            release(results, total);
        }
        yoco_pool_free(cpu.pool);
    }
    release(first, total);
    release(expected, total);
    free(c.input);
    free(c.weight);
    free(c.output_gradient);
}

static void small_random_layers_match_the_definition(void) {
    YocoRandom random = yoco_random(1, 0, 0);
    for (int i = 0; i < 60; i++) {
        YocoConvolution layer = {.size = i % 2 ? 3 : 1, .stride = 1 + i / 2 % 2};
        layer.input.batch = 1 + (int)yoco_random_below(&random, 3);
        layer.input.height = 1 + (int)yoco_random_below(&random, 21);
        layer.input.width = 1 + (int)yoco_random_below(&random, 21);
        layer.input.channels = 1 + (int)yoco_random_below(&random, 35);
        layer.filters = 1 + (int)yoco_random_below(&random, 50);
        check_layer(layer, &random);
    }
}

static void wide_and_large_layers_match_the_definition(void) {
    static const YocoConvolution layers[] = {
        {{1, 5, 7, 130}, 97, 3, 1},  {{2, 15, 14, 67}, 81, 3, 1}, {{1, 7, 9, 99}, 131, 3, 2},
        {{2, 31, 30, 49}, 65, 3, 2}, {{1, 9, 5, 515}, 401, 1, 1}, {{3, 90, 101, 3}, 8, 3, 1},
        {{2, 120, 97, 5}, 9, 3, 2},  {{2, 99, 101, 17}, 9, 1, 1}};
    YocoRandom random = yoco_random(2, 0, 0);
    for (size_t i = 0; i < YOCO_COUNT(layers); i++)
        check_layer(layers[i], &random);
}

int main(void) {
    RUN(small_random_layers_match_the_definition);
    RUN(wide_and_large_layers_match_the_definition);
}
