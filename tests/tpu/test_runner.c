// The int8 runner against TFLite's definitions, worked out one op and one value at a time.
#include "tests/check.h"
#include "tests/tpu/networks.h"
#include "tpu/runner.h"

typedef struct {
    const YocoTflite *model;
    const YocoTfliteOp *op;
    int8_t **values; // of each tensor
} Naive;

// As gemmlowp spells it: a doubling high multiply, then a division by a power of two.
static int32_t scaled(int32_t value, double ratio) {
    int exponent;
    int64_t fraction = llround(ldexp(frexp(ratio, &exponent), 31));
    int64_t product = value * fraction * (1 << YOCO_MAX(exponent, 0)), unit = (int64_t)1 << 31;
    int64_t high = (product + (product >= 0 ? unit / 2 : 1 - unit / 2)) / unit;
    return (int32_t)llround(ldexp((double)high, YOCO_MIN(exponent, 0)));
}

static const YocoTfliteTensor *input(const Naive *naive, int position) {
    return yoco_tflite_input(naive->model, naive->op, position);
}

static float scale(const Naive *naive, int position) {
    return yoco_tflite_scale(input(naive, position), 0);
}

// An input's value less its zero point, or `outside`.
static int at(const Naive *naive, int position, int y, int x, int c, int outside) {
    const YocoTfliteTensor *tensor = input(naive, position);
    const int *shape = tensor->shape;
    if (y < 0 || y >= shape[1] || x < 0 || x >= shape[2])
        return outside;
    return naive->values[naive->op->inputs.items[position]][(y * shape[2] + x) * shape[3] + c] -
           (int)yoco_tflite_zero_point(tensor, 0);
}

static int window_start(const Naive *naive, int axis, int position, int window) {
    int stride = naive->op->options[YOCO_OPTION_STRIDE_X], size = input(naive, 0)->shape[axis];
    int missing = (YOCO_DIVIDE_UP(size, stride) - 1) * stride + window - size;
    bool same = naive->op->options[YOCO_OPTION_PADDING] == YOCO_TFLITE_SAME;
    return position * stride - (same ? YOCO_MAX(missing, 0) / 2 : 0);
}

static int convolve(const Naive *naive, int y, int x, int filter, double output_scale) {
    const YocoTfliteTensor *weights = input(naive, 1);
    bool depthwise = naive->op->code == YOCO_TFLITE_DEPTHWISE_CONV_2D;
    int size = weights->shape[1], channels = weights->shape[3];
    int top = window_start(naive, 1, y, size), left = window_start(naive, 2, x, size);
    int32_t sum = (int32_t)yoco_flat_word(input(naive, 2)->data.items, (size_t)filter);
    for (int tap = 0; tap < size * size; tap++)
        for (int c = depthwise ? filter : 0; c < (depthwise ? filter + 1 : channels); c++) {
            int index = ((depthwise ? 0 : filter) * size * size + tap) * channels + c;
            sum += (int8_t)weights->data.items[index] *
                   at(naive, 0, top + tap / size, left + tap % size, c, 0);
        }
    int value = scaled(sum, (double)scale(naive, 0) * yoco_tflite_scale(weights, (size_t)filter) /
                                output_scale);
    return naive->op->options[YOCO_OPTION_ACTIVATION] ? YOCO_MAX(value, 0) : value;
}

static int pool(const Naive *naive, int y, int x, int c) {
    int size = naive->op->options[YOCO_OPTION_WINDOW_X], largest = -1000;
    for (int tap = 0; tap < size * size; tap++) {
        int value = at(naive, 0, window_start(naive, 1, y, size) + tap / size,
                       window_start(naive, 2, x, size) + tap % size, c, -1000);
        largest = YOCO_MAX(largest, value);
    }
    return largest;
}

static int add(const Naive *naive, int y, int x, int c, double output_scale) {
    double common = 2.0 * fmaxf(scale(naive, 0), scale(naive, 1));
    int32_t sum = 0;
    for (int i = 0; i < 2; i++)
        sum += scaled(at(naive, i, y, x, c, 0) * (1 << 20), scale(naive, i) / common);
    return scaled(sum, common / ((1 << 20) * output_scale));
}

// Less the output's zero point.
static int naive_value(const Naive *naive, int y, int x, int c, float output_scale) {
    int first_channels = input(naive, 0)->shape[3];
    switch (naive->op->code) {
    case YOCO_TFLITE_MAX_POOL_2D: return pool(naive, y, x, c);
    case YOCO_TFLITE_ADD: return add(naive, y, x, c, output_scale);
    case YOCO_TFLITE_RESIZE_NEAREST_NEIGHBOR: return at(naive, 0, y / 2, x / 2, c, 0);
    case YOCO_TFLITE_MAXIMUM: return YOCO_MAX(at(naive, 0, y, x, c, 0), at(naive, 1, y, x, c, 0));
    case YOCO_TFLITE_CONCATENATION:
        return at(naive, c >= first_channels, y, x, c < first_channels ? c : c - first_channels, 0);
    case YOCO_TFLITE_PAD:
        return at(naive, 0, y - (int)yoco_flat_word(input(naive, 1)->data.items, 2),
                  x - (int)yoco_flat_word(input(naive, 1)->data.items, 4), c, 0);
    case YOCO_TFLITE_MUL:
        return scaled(at(naive, 0, y, x, c, 0) * ((int8_t)input(naive, 1)->data.items[c] + 128),
                      scale(naive, 0) * scale(naive, 1) / output_scale);
    default: return convolve(naive, y, x, c, output_scale);
    }
}

static void run_naively(Naive *naive) {
    for (size_t i = 0; i < naive->model->op_count; i++) {
        naive->op = &naive->model->ops[i];
        const YocoTfliteTensor *output = &naive->model->tensors[naive->op->outputs.items[0]];
        int count = (int)yoco_tflite_count(output), width = output->shape[2];
        int channels = output->shape[3];
        int8_t *values = yoco_allocate((size_t)count, 1, &error);
        REQUIRE(values);
        naive->values[naive->op->outputs.items[0]] = values;
        for (int j = 0; j < count; j++) {
            int value = naive_value(naive, j / channels / width, j / channels % width, j % channels,
                                    yoco_tflite_scale(output, 0));
            values[j] = (int8_t)YOCO_CLAMP(value + yoco_tflite_zero_point(output, 0), -128, 127);
        }
    }
}

// Each runner goes twice, since maps share memory with what the last run left.
static void check_against_naive(YocoTflite *model) {
    Naive naive = {model, .values = yoco_allocate(model->tensor_count, sizeof(int8_t *), &error)};
    size_t size = (size_t)yoco_tflite_count(&model->tensors[model->inputs.items[0]]);
    int8_t *image = yoco_allocate(size, 1, &error);
    REQUIRE(naive.values && image);
    YocoRandom random = yoco_random(1, 0, 0);
    for (size_t i = 0; i < size; i++) // the top quarter is as bright as can be
        image[i] = (int8_t)(i < size / 4 ? 127 : (int)yoco_random_below(&random, 256) - 128);
    naive.values[model->inputs.items[0]] = image;
    run_naively(&naive);
    for (int isa = 0; isa < YOCO_ISA_COUNT; isa++) {
        if (!yoco_isa_supported((YocoIsa)isa))
            continue;
        YocoCpu cpu = {yoco_pool_create(1 + isa, &error), .isa = (YocoIsa)isa};
        YocoRunner *runner = yoco_runner_create(model, &cpu, &error);
        REQUIRE(runner);
        yoco_runner_run(runner);
        memcpy(runner->input.values, image, size);
        yoco_runner_run(runner);
        for (int i = 0; i < runner->output_count; i++)
            CHECK(memcmp(runner->outputs[i].values, naive.values[model->outputs.items[i]],
                         yoco_element_count(runner->outputs[i].shape)) == 0);
        yoco_runner_free(runner);
        yoco_pool_free(cpu.pool);
    }
    for (size_t i = 0; i < model->tensor_count; i++)
        free(naive.values[i]);
    free(naive.values);
    yoco_tflite_free(model);
}

static void equals_the_definitions(void) {
    static const int widths[] = {3, 17, 40, 64, 100, 230}; // the last goes panel by panel
    for (size_t i = 0; i < YOCO_COUNT(widths); i++) {
        YocoTflite model = mixed_tflite(widths[i], i % 2 ? 0.1f : 0);
        check_against_naive(&model);
    }
}

static void equals_them_with_nothing_fused(void) {
    YocoTflite model = mixed_tflite(72, 0.1f);
    model.outputs.count = 0;
    for (size_t i = 0; i < model.op_count; i++)
        model.outputs.items[model.outputs.count++] = model.ops[i].outputs.items[0];
    check_against_naive(&model);
}

// Maps of 19 x 22 have patches that overhang. The last weights give sums past Winograd's limit.
static void wide_convolutions_are_exact(void) {
    static const struct {
        int channels, filters, spread, mean;
    } cases[] = {{33, 128, 255, 0}, {64, 64, 1, -128}, {114, 64, 1, 127}, {120, 64, 1, 127}};
    YocoRandom random = yoco_random(2, 0, 0);
    for (size_t i = 0; i < YOCO_COUNT(cases); i++) {
        int channels = cases[i].channels, filters = cases[i].filters;
        size_t count = (size_t)9 * channels * filters;
        YocoTflite model = {.inputs = {1, {0}}, .outputs = {1, {3}}};
        uint8_t *bytes = yoco_tflite_allocate(&model, count + 4 * (size_t)filters, &error);
        REQUIRE(bytes);
        for (size_t j = 0; j < count; j++)
            bytes[j] = (uint8_t)(cases[i].mean - cases[i].spread / 2 +
                                 (int)yoco_random_below(&random, (size_t)cases[i].spread));
        YocoTfliteTensor tensors[] = {
            {"x", YOCO_TFLITE_INT8, 4, .shape = {1, 19, 22, channels}},
            {"w", YOCO_TFLITE_INT8, 4, {filters, 3, 3, channels}, .data = {bytes, count}},
            {"b", YOCO_TFLITE_INT32, 1, {filters}, .data = {bytes + count, 4 * (size_t)filters}},
            {"y", YOCO_TFLITE_INT8, 4, .shape = {1, 19, 22, filters}}};
        const float scales[] = {1, 1, 1, cases[i].mean ? 3e5f : 3e3f};
        for (int j = 0; j < 4; j++)
            REQUIRE(
                yoco_tflite_set_scales(&model, &tensors[j], &scales[j], 1, j ? 0 : -100, &error) &&
                yoco_tflite_add_tensor(&model, &tensors[j], &error) == j);
        YocoTfliteOp op = {YOCO_TFLITE_CONV_2D, .inputs = {3, {0, 1, 2}}, .outputs = {1, {3}}};
        for (int option = YOCO_OPTION_STRIDE_X; option <= YOCO_OPTION_DILATION_Y; option++)
            op.options[option] = 1;
        REQUIRE(yoco_tflite_add_op(&model, &op, &error));
        check_against_naive(&model);
    }
}

static void takes_large_ratios_and_equal_scales(void) {
    YocoTflite model = mixed_tflite(20, 0);
    const YocoTfliteOp *sum = find_op(&model, YOCO_TFLITE_ADD);
    model.tensors[sum->inputs.items[0]].scales = model.tensors[sum->inputs.items[1]].scales;
    YocoTfliteTensor *weights =
        &model.tensors[find_op(&model, YOCO_TFLITE_CONV_2D)->inputs.items[1]];
    uint8_t *ones = yoco_tflite_allocate(&model, weights->data.count, &error);
    REQUIRE(ones && yoco_tflite_set_scales(&model, weights, (float[]){0.3f, 0.9f, 1.5f, 3, 7}, 5, 0,
                                           &error));
    for (size_t i = 0; i < weights->data.count; i += 13)
        ones[i] = 1;
    weights->data.items = ones;
    model.tensors[find_op(&model, YOCO_TFLITE_CONV_2D)->inputs.items[2]].data.items =
        yoco_tflite_allocate(&model, 5 * sizeof(int32_t), &error);
    check_against_naive(&model);
}

static void rounds_and_clamps_float_inputs(void) {
    YocoTflite model = mixed_tflite(3, 0);
    YocoRunner *runner = yoco_runner_create(&model, &(YocoCpu){.isa = yoco_isa_best()}, &error);
    REQUIRE(runner);
    float step = runner->input.scale;
    float values[INPUT_SIZE] = {0, 2.4f * step, -2.6f * step, 1e30f, -INFINITY, NAN};
    yoco_runner_set_input(runner, values);
    int zero = runner->input.zero_point;
    const int expected[] = {zero, zero + 2, zero - 3, 127, -128, -128};
    for (size_t i = 0; i < YOCO_COUNT(expected); i++)
        CHECK(runner->input.values[i] == expected[i]);
    yoco_runner_free(runner);
    yoco_tflite_free(&model);
}

static void check_refused(const YocoTflite *model, int *field, int value, const char *words) {
    int old = *field;
    *field = value;
    CHECK_FAILS(yoco_runner_create(model, &(YocoCpu){0}, &error), words);
    *field = old;
}

static void names_what_it_cannot_run(void) {
    YocoTflite model = mixed_tflite(6, 0.1f);
    YocoTfliteOp *op = find_op(&model, YOCO_TFLITE_CONV_2D);
    YocoTfliteTensor *output = &model.tensors[op->outputs.items[0]];
    check_refused(&model, &op->code, 25, "op 1 is SOFTMAX");
    check_refused(&model, &op->code, 9999, "UNKNOWN (code 9999)");
    check_refused(&model, &op->options[YOCO_OPTION_DILATION_X], 2, "CONV_2D: dilation");
    check_refused(&model, &op->options[YOCO_OPTION_STRIDE_Y], 0, "strides must be");
    check_refused(&model, &op->inputs.items[0], model.outputs.items[0], "by an earlier op");
    check_refused(&model, &op->inputs.items[1], -1, "weights must be");
    check_refused(&model, &op->outputs.items[0], model.inputs.items[0], "written twice");
    check_refused(&model, &output->type, YOCO_TFLITE_UINT8, "is uint8");
    check_refused(&model, &output->shape[1], 99, "do not match");
    check_refused(&model, &output->shape[0], 2, "[1,H,W,C]");
    yoco_tflite_free(&model);
}

int main(void) {
    RUN(equals_the_definitions);
    RUN(equals_them_with_nothing_fused);
    RUN(wide_convolutions_are_exact);
    RUN(takes_large_ratios_and_equal_scales);
    RUN(rounds_and_clamps_float_inputs);
    RUN(names_what_it_cannot_run);
    return 0;
}
