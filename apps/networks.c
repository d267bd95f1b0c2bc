#include "apps/networks.h"

#include "models/shipped/shipped.h"

YocoModel *open_model(const char *path) {
    YocoError error;
    YocoModel *model = path ? yoco_model_load(path, &error) : yoco_shipped_model(&error);
    require(model, &error);
    return model;
}

OpenNetwork open_network(const char *path, const YocoCpu *cpu) {
    YocoError error;
    OpenNetwork open = {.model = open_model(path)};
    open.network = yoco_model_network(open.model, cpu, &error);
    require(open.network, &error);
    return open;
}

void close_network(OpenNetwork *open) {
    open->network->free(open->network);
    yoco_model_free(open->model);
}
