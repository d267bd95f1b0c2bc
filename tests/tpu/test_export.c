// The quantiser, the file format and the Edge TPU's rules.
#include "tests/check.h"
#include "tests/tpu/networks.h"
#include "tpu/network.h"
#include "tpu/rules.h"

static YocoBuffer bytes_of(const YocoTflite *model) {
    YocoBuffer file;
    REQUIRE(yoco_tflite_write(model, &file, &error));
    return file;
}

static bool same_bytes(YocoBuffer *first, YocoBuffer *second) {
    bool same =
        first->size == second->size && memcmp(first->bytes, second->bytes, first->size) == 0;
    yoco_buffer_free(first);
    yoco_buffer_free(second);
    return same;
}

// On an input that calibration saw. The heads' own step of 0.055 accounts for most of the error.
static void int8_stays_near_float(void) {
    YocoCpu cpu = {.isa = yoco_isa_best()};
    for (int leaky = 0; leaky < 2; leaky++) {
        YocoModel *model = mixed_model(24, leaky ? 0.1f : 0);
        YocoTflite quantised = quantise(model, &cpu);
        YocoNetwork *networks[] = {yoco_model_network(model, &cpu, &error),
                                   yoco_tflite_network(&quantised, &cpu, &error)};
        yoco_tflite_free(&quantised);
        const float *outputs[2][YOCO_MAX_HEADS];
        for (int i = 0; i < 2; i++) {
            float *input =
                networks[i] ? networks[i]->prepare(networks[i], HEIGHT, WIDTH, &error) : NULL;
            REQUIRE(input);
            random_input(0, input);
            networks[i]->run(networks[i], outputs[i]);
        }
        for (int head = 0; head < 2; head++)
            CHECK_NEAR(relative_error(outputs[1][head], outputs[0][head],
                                      yoco_element_count(model->outputs[head]->shape)),
                       0, 0.06);
        CHECK_FAILS(networks[1]->prepare(networks[1], WIDTH, WIDTH, &error), "only 64 x 32");
        networks[0]->free(networks[0]);
        networks[1]->free(networks[1]);
        yoco_model_free(model);
    }
}

static void file_is_the_same_on_any_cpu(void) {
    YocoModel *model = mixed_model(9, 0.1f);
    YocoCpu cpu = {yoco_pool_create(3, &error), .isa = yoco_isa_best()};
    YocoTflite first = quantise(model, &cpu), second = quantise(model, &(YocoCpu){0});
    YocoBuffer files[] = {bytes_of(&first), bytes_of(&second)};
    CHECK(same_bytes(&files[0], &files[1]));
    yoco_tflite_free(&first);
    yoco_tflite_free(&second);
    yoco_pool_free(cpu.pool);
    yoco_model_free(model);
}

static void refuses_what_it_cannot_quantise(void) {
    YocoModel *model = mixed_model(6, 0);
    YocoTflite result;
    float input[INPUT_SIZE] = {0};
    const char *const messages[] = {"seen no image", "not finite", "dropout cannot be exported"};
    for (int i = 0; i < 3; i++) {
        input[0] = i == 1 ? INFINITY : 1;
        if (i == 2)
            model->outputs[0] = yoco_dropout(&model->graph, model->outputs[0], 0.5f);
        YocoQuantiser *quantiser =
            yoco_quantiser_create(model, &(YocoCpu){0}, HEIGHT, WIDTH, &error);
        REQUIRE(quantiser);
        if (i > 0)
            yoco_quantiser_observe(quantiser, input);
        CHECK_FAILS(yoco_quantiser_emit(quantiser, &result, &error), messages[i]);
        yoco_tflite_free(&result);
        yoco_quantiser_free(quantiser);
    }
    yoco_model_free(model);
}

static void reads_back_what_it_wrote(void) {
    YocoTflite model = mixed_tflite(6, 0.1f), again;
    YocoBuffer file = bytes_of(&model);
    REQUIRE(yoco_tflite_parse(file.bytes, file.size, &again, &error));
    CHECK(again.op_count == model.op_count && again.description.count > 0);
    YocoBuffer second = bytes_of(&again);
    CHECK(same_bytes(&file, &second));
    yoco_tflite_free(&again);
    yoco_tflite_free(&model);
}

static bool runs(const uint8_t *bytes, size_t size) {
    YocoTflite model;
    YocoNetwork *network = NULL;
    if (yoco_tflite_parse(bytes, size, &model, &error))
        network = yoco_tflite_network(&model, &(YocoCpu){.isa = yoco_isa_best()}, &error);
    yoco_tflite_free(&model);
    if (network) {
        network->run(network, (const float *[YOCO_MAX_HEADS]){NULL});
        network->free(network);
    }
    return network != NULL;
}

// A changed weight does no harm, and a changed offset must not either.
static void survives_damage(void) {
    YocoTflite model = mixed_tflite(3, 0.1f);
    YocoBuffer file = bytes_of(&model);
    CHECK(runs(file.bytes, file.size));
    CHECK_FAILS(runs(file.bytes, 7), "not a TFLite file");
    for (size_t size = 8; size < file.size; size += 37)
        CHECK_FAILS(runs(file.bytes, size), "cut short");
    YocoRandom random = yoco_random(5, 0, 0);
    int refused = 0;
    for (int trial = 0; trial < 300; trial++) {
        uint8_t *byte = file.bytes + yoco_random_below(&random, file.size), old = *byte;
        *byte ^= (uint8_t)(1 << yoco_random_below(&random, 8));
        refused += !runs(file.bytes, file.size);
        *byte = old;
    }
    CHECK(refused > 30 && refused < 270);
    yoco_buffer_free(&file);
    model.outputs.count--;
    CHECK_FAILS(yoco_tflite_network(&model, &(YocoCpu){0}, &error), "do not match");
    model.description.count = 0;
    CHECK_FAILS(yoco_tflite_network(&model, &(YocoCpu){0}, &error), "no classes");
    yoco_tflite_free(&model);
}

// With `field` changed, `op` is the first that is not mapped, and none after it is.
static void check_rule(const YocoTflite *model, const YocoTfliteOp *op, int *field, int value,
                       const char *words) {
    int old = *field;
    *field = value;
    YocoTpuReport report;
    REQUIRE(yoco_tpu_check(model, &report, &error));
    CHECK(report.mapped == (size_t)(op - model->ops));
    CHECK(strstr(report.ops[op - model->ops].reason, words));
    CHECK(strstr(report.ops[model->op_count - 1].reason, "comes after"));
    free(report.ops);
    *field = old;
}

static void finds_broken_rules(void) {
    YocoTflite model = mixed_tflite(6, 0.1f);
    YocoTfliteOp *op = find_op(&model, YOCO_TFLITE_CONV_2D);
    check_rule(&model, op, &op->code, YOCO_TFLITE_LEAKY_RELU, "no such op");
    check_rule(&model, op, &op->version, 6, "version");
    check_rule(&model, op, &op->options[YOCO_OPTION_DILATION_X], 2, "dilation");
    check_rule(&model, op, &op->inputs.items[1], op->inputs.items[0], "constant");
    check_rule(&model, op, &model.tensors[op->inputs.items[1]].shape[3], 1, "grouped");
    check_rule(&model, op, &model.tensors[op->outputs.items[0]].type, YOCO_TFLITE_FLOAT32, "8-bit");
    check_rule(&model, op, &model.tensors[op->outputs.items[0]].shape[0], 2, "three dimensions");
    op = find_op(&model, YOCO_TFLITE_RESIZE_NEAREST_NEIGHBOR);
    check_rule(&model, op, &op->options[YOCO_OPTION_HALF_PIXEL], 1, "half_pixel_centers");
    op = find_op(&model, YOCO_TFLITE_MAX_POOL_2D);
    check_rule(&model, op, &op->options[YOCO_OPTION_ACTIVATION], 1, "fused activation");
    yoco_tflite_free(&model);
}

static void caches_whole_layers_in_order(void) {
    YocoTflite model = mixed_tflite(6, 0);
    const YocoTfliteOp *large = find_op(&model, YOCO_TFLITE_DEPTHWISE_CONV_2D);
    model.tensors[large->inputs.items[1]].data.count = YOCO_TPU_CACHE_BYTES;
    uint64_t before = 0, all = 0;
    for (int i = 0; i < (int)model.tensor_count; i++) {
        all += model.tensors[i].data.count;
        before += i < large->inputs.items[1] ? model.tensors[i].data.count : 0;
    }
    YocoTpuReport report;
    REQUIRE(yoco_tpu_check(&model, &report, &error));
    CHECK(report.mapped == model.op_count && !report.is_compiled);
    CHECK(report.cached_bytes == before && report.streamed_bytes == all - before);
    free(report.ops);

    model.ops[0] = (YocoTfliteOp){YOCO_TFLITE_CUSTOM, .custom_name = "edgetpu-custom-op"};
    REQUIRE(yoco_tpu_check(&model, &report, &error));
    CHECK(report.is_compiled && report.mapped == 1);
    free(report.ops);
    yoco_tflite_free(&model);
}

int main(void) {
    RUN(int8_stays_near_float);
    RUN(file_is_the_same_on_any_cpu);
    RUN(refuses_what_it_cannot_quantise);
    RUN(reads_back_what_it_wrote);
    RUN(survives_damage);
    RUN(finds_broken_rules);
    RUN(caches_whole_layers_in_order);
    return 0;
}
