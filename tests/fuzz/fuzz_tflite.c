// Reads any bytes as a .tflite, checks it against the Edge TPU's rules, and runs it if it is small.
#include "tests/tpu/networks.h"
#include "tpu/network.h"
#include "tpu/rules.h"
#include "tpu/runner.h"

static void write_seed(const char *path, YocoTflite *model) {
    YocoBuffer file;
    YocoError error;
    if (!yoco_tflite_write(model, &file, &error) || !yoco_file_write(path, &file, &error))
        abort();
    yoco_buffer_free(&file);
}

int LLVMFuzzerInitialize(int *count, char ***words) {
    (void)count, (void)words;
    YocoTflite model = mixed_tflite(3, 0.1f);
    write_seed("seeds/export", &model);
    YocoTfliteOp *op = find_op(&model, YOCO_TFLITE_MAXIMUM);
    op->code = YOCO_TFLITE_QUANTIZE;
    op = find_op(&model, YOCO_TFLITE_MUL);
    op->code = YOCO_TFLITE_LEAKY_RELU;
    write_seed("seeds/other", &model);
    yoco_tflite_free(&model);
    return 0;
}

static bool is_small(const YocoTflite *model) {
    double values = 0;
    for (size_t i = 0; i < model->tensor_count; i++)
        values += yoco_tflite_count(&model->tensors[i]);
    return values < 1e6;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    YocoTflite model;
    YocoError error;
    YocoTpuReport report = {0};
    if (yoco_tflite_parse(bytes, size, &model, &error) && yoco_tpu_check(&model, &report, &error) &&
        is_small(&model)) {
        YocoCpu cpu = {.isa = size % 2 ? YOCO_ISA_PORTABLE : yoco_isa_best()};
        YocoRunner *runner = yoco_runner_create(&model, &cpu, &error);
        YocoNetwork *network = runner ? yoco_tflite_network(&model, &cpu, &error) : NULL;
        if (runner)
            yoco_runner_run(runner);
        if (network)
            network->free(network);
        yoco_runner_free(runner);
    }
    free(report.ops);
    yoco_tflite_free(&model);
    return 0;
}
