#include "apps/files/networks.h"

#include "models/shipped/shipped.h"
#include "tpu/network.h"

bool is_tflite(const char *path) {
    return path && yoco_path_has_extension(path, ".tflite");
}

YocoModel *open_model(const char *path) {
    YocoError error;
    if (is_tflite(path))
        fail("%s is quantised already, and this needs a float model", path);
    if (path && yoco_path_is_folder(path))
        fail("%s is a folder; a run's model is %s/best.safetensors", path, path);
    YocoModel *model = path ? yoco_model_load(path, &error) : yoco_shipped_model(&error);
    require(model, &error);
    return model;
}

OpenNetwork open_network(const char *path, const YocoCpu *cpu) {
    YocoError error;
    OpenNetwork open = {.model = is_tflite(path) ? NULL : open_model(path)};
    open.network = open.model ? yoco_model_network(open.model, cpu, &error)
                              : yoco_tflite_network_open(path, cpu, &error);
    require(open.network, &error);
    return open;
}

void close_network(OpenNetwork *open) {
    open->network->free(open->network);
    yoco_model_free(open->model);
}

YocoRunner *open_runner(const char *path, const YocoCpu *cpu) {
    YocoError error;
    YocoTflite model;
    require(yoco_tflite_read(path, &model, &error), &error);
    YocoRunner *runner = yoco_runner_create(&model, cpu, &error);
    yoco_tflite_free(&model);
    if (!runner)
        fail("%s: %s", path, error.message);
    return runner;
}
