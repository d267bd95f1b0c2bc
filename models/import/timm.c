#include "models/import/timm.h"

#include <float.h>
#include <stdio.h>

#include "models/import/convolutions.h"

bool yoco_is_timm_file(const YocoTensorFile *file) {
    return yoco_json_get(file->header.root, "stem.conv1.conv.weight") != NULL;
}

// What timm calls convolution `number`. False past the end of the backbone.
static bool name_of(int number, char *name, size_t size) {
    static const int blocks[] = {1, 2, 8, 8, 4};
    if (number-- == 0)
        return snprintf(name, size, "stem.conv1.") > 0;
    for (int stage = 0; stage < (int)YOCO_COUNT(blocks); number -= 2 * blocks[stage++]) {
        if (number-- == 0)
            return snprintf(name, size, "stages.%d.conv_down.", stage) > 0;
        if (number < 2 * blocks[stage])
            return snprintf(name, size, "stages.%d.blocks.%d.conv%d.", stage, number / 2,
                            1 + number % 2) > 0;
    }
    return false;
}

static bool read_layer(const YocoTensorFile *file, const char *name, const YocoModelLayer *layer,
                       YocoError *error) {
    static const char *const roles[] = {"conv.weight", "bn.weight", "bn.bias", "bn.running_mean",
                                        "bn.running_var"};
    if (layer->parameter_count != YOCO_COUNT(roles))
        return YOCO_FAIL(error, "conv%d has no batch norm", layer->number);
    for (int i = 0; i < layer->parameter_count; i++) {
        YocoShape shape = layer->parameters[i]->shape;
        if (i == YOCO_WEIGHT)
            shape = (YocoShape){shape.channels, shape.width, shape.batch, shape.height};
        if (!yoco_tensor_file_read(file, name, roles[i], shape, layer->parameters[i]->values,
                                   error))
            return false;
    }
    return true;
}

bool yoco_timm_load(const YocoTensorFile *file, YocoModel *model, bool *loaded, YocoError *error) {
    char name[64];
    for (YocoModelLayer layer = {0};
         yoco_next_layer(model, &layer) && name_of(layer.number, name, sizeof name);) {
        if (!read_layer(file, name, &layer, error))
            return YOCO_FAIL_IN(error, "of timm's networks, only darknet53 fits, into yolov3");
        if (!yoco_move_filters_last(layer.parameters[YOCO_WEIGHT], error))
            return false;
        loaded[layer.number] = true;
    }
    return yoco_model_check_values(model, FLT_MAX, error);
}
