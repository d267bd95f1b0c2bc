#include "tpu/network.h"

#include "tpu/runner.h"

typedef struct {
    YocoNetwork network;
    YocoDescription description;
    YocoRunner *runner;
    float *input, *outputs[YOCO_MAX_HEADS];
} Int8Network;

static float *prepare(YocoNetwork *network, int height, int width, YocoError *error) {
    if (height == network->fixed_height && width == network->fixed_width)
        return ((Int8Network *)network)->input;
    yoco_error_set(error, "this model takes only %d x %d", network->fixed_width,
                   network->fixed_height);
    return NULL;
}

static void run(YocoNetwork *network, const float *outputs[YOCO_MAX_HEADS]) {
    Int8Network *self = (Int8Network *)network;
    yoco_runner_set_input(self->runner, self->input);
    yoco_runner_run(self->runner);
    for (int head = 0; head < self->description.head_count; head++) {
        yoco_runner_get_output(self->runner, head, self->outputs[head]);
        outputs[head] = self->outputs[head];
    }
}

static void release(YocoNetwork *network) {
    Int8Network *self = (Int8Network *)network;
    yoco_description_free(&self->description);
    yoco_runner_free(self->runner);
    free(self->input);
    for (int head = 0; head < YOCO_MAX_HEADS; head++)
        free(self->outputs[head]);
    free(self);
}

static bool matches(const YocoDescription *description, const YocoRunner *runner) {
    YocoShape input = runner->input.shape;
    if (runner->output_count != description->head_count ||
        input.channels != description->channels || input.height % YOCO_SIZE_STEP ||
        input.width % YOCO_SIZE_STEP)
        return false;
    for (int i = 0; i < description->head_count; i++) {
        const YocoHead *head = &description->heads[i];
        int fields = YOCO_FIRST_CLASS + (int)description->classes.count;
        YocoShape expected = {1, input.height / head->stride, input.width / head->stride,
                              head->anchor_count * fields};
        if (!yoco_same_shape(runner->outputs[i].shape, expected))
            return false;
    }
    return true;
}

static bool build(Int8Network *self, const YocoTflite *model, const YocoCpu *cpu,
                  YocoError *error) {
    YocoRunner *runner = self->runner = yoco_runner_create(model, cpu, error);
    if (!runner)
        return false;
    if (!model->description.count)
        return YOCO_FAIL(error, "it holds no classes or anchors, since yoco export did not write "
                                "it; yoco run gives its raw outputs");
    if (!yoco_description_parse((const char *)model->description.items, model->description.count,
                                &self->description, error))
        return false;
    if (!matches(&self->description, runner))
        return YOCO_FAIL(error, "its input or outputs do not match its classes and anchors");
    self->network = (YocoNetwork){&self->description,
                                  runner->input.shape.width,
                                  runner->input.shape.height,
                                  prepare,
                                  run,
                                  release};
    self->input = yoco_allocate_floats(yoco_element_count(runner->input.shape), error);
    for (int i = 0; self->input && i < runner->output_count; i++) {
        self->outputs[i] =
            yoco_allocate_floats(yoco_element_count(runner->outputs[i].shape), error);
        if (!self->outputs[i])
            return false;
    }
    return self->input != NULL;
}

YocoNetwork *yoco_tflite_network(const YocoTflite *model, const YocoCpu *cpu, YocoError *error) {
    Int8Network *self = yoco_allocate(1, sizeof *self, error);
    if (self && build(self, model, cpu, error))
        return &self->network;
    if (self)
        release(&self->network);
    return NULL;
}

YocoNetwork *yoco_tflite_network_open(const char *path, const YocoCpu *cpu, YocoError *error) {
    YocoTflite model;
    YocoNetwork *network = NULL;
    if (yoco_tflite_read(path, &model, error)) {
        network = yoco_tflite_network(&model, cpu, error);
        if (!network)
            yoco_error_prefix(error, "%s", path);
    }
    yoco_tflite_free(&model);
    return network;
}
