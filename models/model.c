#include "models/model.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "autograd/operations/spatial.h"
#include "models/darknet/darknet.h"
#include "models/network/yolov3.h"
#include "nn/layers.h"

static const float NORM_EPSILON = 1e-5f;

YocoNode *yoco_model_convolution(YocoModel *model, YocoNode *x, YocoBlockShape shape) {
    YocoGraph *graph = &model->graph;
    char name[32];
    snprintf(name, sizeof name, "conv%d", model->convolution_count++);
    if (shape.is_depthwise) {
        YocoNode *weights = yoco_weights(graph, name, shape.size, 1, shape.filters);
        YocoNode *bias =
            shape.normalises ? NULL : yoco_channel_parameter(graph, name, "bias", shape.filters, 0);
        x = yoco_depthwise(graph, x, weights, bias, shape.stride);
    } else {
        x = yoco_convolution_layer(graph, name, x, shape.filters, shape.size, shape.stride,
                                   !shape.normalises);
    }
    return shape.normalises ? yoco_batch_norm_layer(graph, name, x, NORM_EPSILON) : x;
}

YocoNode *yoco_model_block(YocoModel *model, YocoNode *x, int filters, int size, int stride,
                           float slope) {
    YocoBlockShape shape = {filters, size, stride, .normalises = true};
    return yoco_leaky_relu(&model->graph, yoco_model_convolution(model, x, shape), slope);
}

static int head_channels(const YocoDescription *description, int head) {
    return description->heads[head].anchor_count *
           (YOCO_FIRST_CLASS + (int)description->classes.count);
}

void yoco_model_add_head(YocoModel *model, int head, YocoNode *hidden) {
    YocoBlockShape shape = {head_channels(&model->description, head), .size = 1, .stride = 1};
    model->hidden[head] = hidden;
    model->outputs[head] = yoco_model_convolution(model, hidden, shape);
}

// A description from a file may not belong to the architecture beside it.
static bool check_heads(const YocoModel *model, YocoError *error) {
    const YocoDescription *description = &model->description;
    for (int i = 0; i < YOCO_MAX_HEADS; i++) {
        const YocoNode *output = model->outputs[i];
        if ((output != NULL) != (i < description->head_count) ||
            (output &&
             (output->shape.channels != head_channels(description, i) ||
              (int64_t)output->shape.width * description->heads[i].stride != description->width)))
            return YOCO_FAIL(error, "head %d does not match its classes, anchors or stride", i + 1);
    }
    return true;
}

static bool build(YocoModel *model, const char *architecture, const YocoDescription *description,
                  YocoError *error) {
    model->description = *description;
    model->description.classes = (YocoStrings){0};
    for (size_t i = 0; i < description->classes.count; i++)
        if (!yoco_strings_add(&model->description.classes, description->classes.items[i], error))
            return false;
    if (description->width % YOCO_SIZE_STEP || description->height % YOCO_SIZE_STEP)
        return YOCO_FAIL(error, "the input's size must be a multiple of %d", YOCO_SIZE_STEP);
    model->architecture = yoco_format(error, "%s", yoco_yolov3_text(architecture));
    if (!model->architecture ||
        !(yoco_is_cfg_text(architecture) ? yoco_darknet_build : yoco_yolov3_build)(model, error))
        return false;
    model->parameter_count = model->graph.parameter_count;
    return yoco_graph_check(&model->graph, error) && check_heads(model, error);
}

YocoModel *yoco_model_create(const char *architecture, const YocoDescription *description,
                             YocoError *error) {
    return yoco_model_create_within(architecture, description, YOCO_MAX_ELEMENTS, error);
}

YocoModel *yoco_model_create_within(const char *architecture, const YocoDescription *description,
                                    size_t most_values, YocoError *error) {
    YocoModel *model = yoco_allocate(1, sizeof *model, error);
    if (!model)
        return NULL;
    model->graph.most_values = most_values;
    if (build(model, architecture, description, error)) {
        model->graph.most_values = YOCO_MAX_ELEMENTS;
        return model;
    }
    yoco_model_free(model);
    return NULL;
}

void yoco_model_free(YocoModel *model) {
    if (!model)
        return;
    free(model->architecture);
    yoco_description_free(&model->description);
    yoco_graph_free(&model->graph);
    free(model);
}

// Nearly all cells are empty. Starting at 50% would spend the first steps on learning only that.
void yoco_model_initialise(YocoModel *model, uint64_t seed, YocoPool *pool) {
    const float unlikely = -4.5f; // a logit: about 1%
    yoco_initialise(&model->graph, 0, seed, pool);
    int fields = YOCO_FIRST_CLASS + (int)model->description.classes.count;
    for (int head = 0; head < model->description.head_count; head++) {
        const YocoNode *bias = model->outputs[head]->inputs[2];
        for (int i = YOCO_OBJECTNESS; bias && bias->parameter && i < bias->shape.channels;
             i += fields)
            bias->parameter->values[i] = unlikely;
    }
}

bool yoco_model_check_values(const YocoModel *model, float largest, YocoError *error) {
    for (size_t i = 0; i < model->parameter_count; i++) {
        const YocoParameter *parameter = model->graph.parameters[i];
        float least = strstr(parameter->name, ".variance") ? 0 : -largest;
        for (size_t j = 0, count = yoco_element_count(parameter->shape); j < count; j++) {
            float value = parameter->values[j];
            if (!isfinite(value))
                return YOCO_FAIL(error, "tensor %s holds NaN or infinity", parameter->name);
            if (value < least || value > largest)
                return YOCO_FAIL(error, "tensor %s holds %g, outside %g to %g", parameter->name,
                                 value, least, largest);
        }
    }
    return true;
}
