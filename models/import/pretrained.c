#include "models/import/pretrained.h"

#include <string.h>

#include "autograd/operations.h"
#include "data/labels/dataset.h"
#include "models/import/convolutions.h"
#include "models/import/timm.h"
#include "models/network/yolov3.h"

// ---- Opening ----

static bool open_tensors(YocoPretrained *file, YocoError *error) {
    if (!yoco_tensor_file_parse(file->bytes.bytes, file->bytes.size, &file->tensors, error))
        return false;
    file->origin = yoco_is_timm_file(&file->tensors) ? YOCO_FROM_TIMM : YOCO_FROM_MODEL;
    if (file->origin == YOCO_FROM_MODEL)
        file->model = yoco_model_from_file(&file->tensors, error);
    return file->origin == YOCO_FROM_TIMM || file->model;
}

bool yoco_pretrained_open(const char *path, YocoPretrained *file, YocoError *error) {
    *file = (YocoPretrained){path, .origin = YOCO_FROM_DARKNET};
    YocoBuffer *bytes = &file->bytes;
    if (!yoco_file_read(path, YOCO_TENSOR_FILE_MAX_BYTES, bytes, error))
        return false;
    if ((bytes->size > 8 && bytes->bytes[8] == '{') ||
        yoco_path_has_extension(path, ".safetensors"))
        return open_tensors(file, error) || YOCO_FAIL_IN(error, "%s", path);
    return yoco_weights_parse(path, bytes->bytes, bytes->size, &file->darknet, error);
}

void yoco_pretrained_close(YocoPretrained *file) {
    yoco_model_free(file->model);
    yoco_tensor_file_close(&file->tensors);
    yoco_buffer_free(&file->bytes);
}

// ---- What the weights depend on ----

static float slope_of(const YocoPretrained *file) {
    for (size_t i = 0; file->model && i < file->model->graph.count; i++)
        if (file->model->graph.nodes[i]->op == &yoco_leaky_relu_op)
            return file->model->graph.nodes[i]->settings.slope;
    return file->origin == YOCO_FROM_TIMM ? YOCO_TIMM_SLOPE : 0.1f;
}

static bool heads_are_alike(const YocoDescription *a, const YocoDescription *b, int head) {
    return head < a->head_count && head < b->head_count &&
           a->heads[head].stride == b->heads[head].stride &&
           a->heads[head].anchor_count == b->heads[head].anchor_count;
}

static YocoModel *create_to_suit(const YocoPretrained *file, const YocoModel *wanted,
                                 YocoError *error) {
    const YocoDescription *old = file->model ? &file->model->description : NULL;
    YocoDescription description = wanted->description;
    description.normalisation = old                              ? old->normalisation
                                : file->origin == YOCO_FROM_TIMM ? YOCO_NORMALISE_IMAGENET
                                                                 : YOCO_NORMALISE_NONE;
    if (yoco_is_cfg_text(wanted->architecture)) {
        if (file->origin != YOCO_FROM_TIMM)
            return yoco_model_create(wanted->architecture, &description, error);
        yoco_error_set(error, "%s: a .cfg cannot state timm's leaky slope; use --arch yolov3",
                       file->path);
        return NULL;
    }
    description.channels = old ? old->channels : 3;
    for (int head = 0; old && head < description.head_count; head++)
        if (heads_are_alike(old, &description, head))
            description.heads[head] = old->heads[head];
    const char *text = wanted->architecture;
    char *architecture = yoco_format(error, "%.*sslope %g", (int)(strstr(text, "slope") - text),
                                     text, slope_of(file));
    YocoModel *model = architecture ? yoco_model_create(architecture, &description, error) : NULL;
    free(architecture);
    return model;
}

// ---- From one of our models ----

// Field `to` of each anchor, in a head's weights and bias.
static void copy_field(const YocoModelLayer *old, int from, const YocoModelLayer *layer, int to,
                       int anchors) {
    for (int i = YOCO_WEIGHT; i <= YOCO_BIAS; i++) {
        const YocoParameter *source = old->parameters[i], *target = layer->parameters[i];
        for (size_t row = 0; row < yoco_pixel_count(target->shape) * anchors; row++)
            target->values[row * (target->shape.channels / anchors) + to] =
                source->values[row * (source->shape.channels / anchors) + from];
    }
}

// Classes match by name. A head that shares one keeps its boxes and its objectness too.
static bool copy_head(const YocoModel *source, const YocoModelLayer *old, const YocoModel *model,
                      const YocoModelLayer *layer) {
    const YocoDescription *description = &model->description;
    if (!heads_are_alike(&source->description, description, layer->head))
        return false;
    int anchors = description->heads[layer->head].anchor_count;
    bool shares_a_class = false;
    for (int i = 0; i < (int)description->classes.count; i++) {
        int found = yoco_class_find(&source->description.classes, description->classes.items[i]);
        if (found >= 0)
            copy_field(old, YOCO_FIRST_CLASS + found, layer, YOCO_FIRST_CLASS + i, anchors);
        shares_a_class |= found >= 0;
    }
    for (int field = 0; shares_a_class && field < YOCO_FIRST_CLASS; field++)
        copy_field(old, field, layer, field, anchors);
    return shares_a_class;
}

static bool copy_layer(const YocoModel *source, const YocoModelLayer *old, const YocoModel *model,
                       const YocoModelLayer *layer) {
    YocoShape from = old->parameters[YOCO_WEIGHT]->shape;
    YocoShape to = layer->parameters[YOCO_WEIGHT]->shape;
    if (old->head != layer->head || old->parameter_count != layer->parameter_count ||
        from.height != to.height || from.width != to.width)
        return false;
    if (layer->head >= 0)
        return copy_head(source, old, model, layer);
    for (int i = 0; from.channels == to.channels && i < layer->parameter_count; i++)
        memcpy(layer->parameters[i]->values, old->parameters[i]->values,
               yoco_element_count(layer->parameters[i]->shape) * sizeof(float));
    return from.channels == to.channels;
}

static bool copy_model(const YocoModel *source, YocoModel *model, bool *loaded, YocoError *error) {
    bool any = false;
    for (YocoModelLayer old = {0}, layer = {0};
         yoco_next_layer(source, &old) && yoco_next_layer(model, &layer);) {
        loaded[layer.number] = copy_layer(source, &old, model, &layer);
        any |= loaded[layer.number];
    }
    return any || YOCO_FAIL(error, "none of its layers fits this architecture");
}

// ---- Loading ----

static bool has_loaded_a_head(const YocoModel *model, const bool *loaded) {
    for (YocoModelLayer layer = {0}; yoco_next_layer(model, &layer);)
        if (layer.head >= 0 && loaded[layer.number])
            return true;
    return false;
}

static bool load(const YocoPretrained *file, YocoModel *model, bool *loaded, YocoError *error) {
    if (file->origin != YOCO_FROM_DARKNET)
        return (file->model ? copy_model(file->model, model, loaded, error)
                            : yoco_timm_load(&file->tensors, model, loaded, error)) ||
               YOCO_FAIL_IN(error, "%s", file->path);
    if (!yoco_weights_load(&file->darknet, model, loaded, error))
        return false;
    if (!yoco_is_cfg_text(model->architecture) && has_loaded_a_head(model, loaded))
        yoco_use_coco_anchors(&model->description); // those of Darknet's yolov3.cfg
    return true;
}

static void list_not_loaded(const YocoPretrained *file, const YocoModel *model, const bool *loaded,
                            YocoBuffer *list) {
    for (int first = 0, end; first < model->convolution_count; first = end + 1) {
        for (end = first; end < model->convolution_count && !loaded[end];)
            end++;
        if (end > first)
            yoco_buffer_print(list, "%sconv%d", list->size ? ", " : "", first);
        if (end > first + 1)
            yoco_buffer_print(list, " to conv%d", end - 1);
    }
    const YocoStrings *classes = &model->description.classes;
    bool matched_by_name = file->model && has_loaded_a_head(model, loaded);
    for (size_t i = 0; matched_by_name && i < classes->count; i++)
        if (yoco_class_find(&file->model->description.classes, classes->items[i]) < 0)
            yoco_buffer_print(list, "%sthe heads' class '%s'", list->size ? ", " : "",
                              classes->items[i]);
}

YocoModel *yoco_pretrained_model(const YocoPretrained *file, const YocoModel *wanted, uint64_t seed,
                                 YocoPool *pool, YocoBuffer *not_loaded, YocoError *error) {
    YocoModel *model = create_to_suit(file, wanted, error);
    if (!model)
        return NULL;
    yoco_model_initialise(model, seed, pool);
    bool *loaded = yoco_allocate((size_t)model->convolution_count, sizeof(bool), error);
    bool ok = loaded && load(file, model, loaded, error);
    if (ok)
        list_not_loaded(file, model, loaded, not_loaded);
    free(loaded);
    if (ok && yoco_buffer_check(not_loaded, error))
        return model;
    yoco_model_free(model);
    return NULL;
}
