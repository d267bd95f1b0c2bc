#include "models/darknet/weights.h"

#include <float.h>

#include "models/import/convolutions.h"
#include "ops/base/cursor.h"

bool yoco_weights_parse(const char *path, const uint8_t *bytes, size_t size,
                        YocoDarknetWeights *weights, YocoError *error) {
    YocoCursor cursor = {.bytes = bytes, .size = size};
    *weights = (YocoDarknetWeights){.path = path};
    for (int i = 0; i < 3; i++) {
        uint64_t number = yoco_cursor_little(&cursor, 4);
        if (number >= 1000)
            return YOCO_FAIL(error, "%s: not Darknet weights: it does not start with a version",
                             path);
        weights->version[i] = (int)number;
    }
    weights->images_seen =
        yoco_cursor_little(&cursor, 10 * weights->version[0] + weights->version[1] >= 2 ? 8 : 4);
    if (cursor.overrun)
        return YOCO_FAIL(error, "%s: wrong length: %zu bytes is less than a header", path, size);
    weights->data = bytes + cursor.position;
    weights->header_size = cursor.position;
    weights->size = yoco_cursor_left(&cursor);
    return true;
}

void yoco_weights_wrong_length(const YocoDarknetWeights *weights, const char *network,
                               size_t value_count, YocoError *error) {
    yoco_error_set(error,
                   "%s: wrong length: it has %zu bytes, and %s needs %.0f; it is damaged, or "
                   "belongs to another network",
                   weights->path, weights->header_size + weights->size, network,
                   (double)weights->header_size + 4.0 * (double)value_count);
}

static size_t values_in(const YocoModelLayer *layer) {
    size_t count = 0;
    for (int i = 0; i < layer->parameter_count; i++)
        count += yoco_element_count(layer->parameters[i]->shape);
    return count;
}

static size_t class_count_of(const YocoModel *model) {
    return model->description.classes.count;
}

// What a layer holds for each of x, y, width, height, objectness and the classes.
static size_t values_a_field(const YocoModel *model, const YocoModelLayer *layer) {
    return layer->head < 0 ? 0 : values_in(layer) / (YOCO_FIRST_CLASS + class_count_of(model));
}

// Works out from the file's length how many classes it has, or 0 if it ends before any head.
static bool count_classes(const YocoDarknetWeights *weights, const YocoModel *model,
                          size_t *class_count, YocoError *error) {
    size_t stored = weights->size / 4, total = 0, per_class = 0;
    bool whole_floats = weights->size % 4 == 0;
    *class_count = 0;
    for (YocoModelLayer layer = {0}; yoco_next_layer(model, &layer);) {
        total += values_in(&layer);
        per_class += values_a_field(model, &layer);
        if (whole_floats && !per_class && total == stored)
            return true;
    }
    size_t classless = total - per_class * class_count_of(model);
    if (whole_floats && per_class && stored > classless && (stored - classless) % per_class == 0) {
        *class_count = (stored - classless) / per_class;
        return true;
    }
    yoco_weights_wrong_length(weights, "this architecture", total, error);
    YocoError cause = *error;
    return YOCO_FAIL(error, "%s (nor does it fit a backbone, or another number of classes)",
                     cause.message);
}

static void read_floats(YocoCursor *cursor, YocoParameter *parameter) {
    for (size_t i = 0, count = yoco_element_count(parameter->shape); i < count; i++)
        parameter->values[i] = yoco_float_from_bits((uint32_t)yoco_cursor_little(cursor, 4));
}

static bool read_layer(YocoCursor *cursor, const YocoModelLayer *layer, YocoError *error) {
    static const int with_norm[] = {YOCO_SHIFT, YOCO_SCALE, YOCO_MEAN, YOCO_VARIANCE, YOCO_WEIGHT};
    static const int with_bias[] = {YOCO_BIAS, YOCO_WEIGHT};
    const int *order = layer->parameter_count > 2 ? with_norm : with_bias;
    do
        read_floats(cursor, layer->parameters[*order]);
    while (*order++ != YOCO_WEIGHT);
    return yoco_move_filters_last(layer->parameters[YOCO_WEIGHT], error);
}

bool yoco_weights_load(const YocoDarknetWeights *weights, YocoModel *model, bool *loaded,
                       YocoError *error) {
    size_t class_count;
    if (!count_classes(weights, model, &class_count, error))
        return false;
    YocoCursor cursor = {.bytes = weights->data, .size = weights->size};
    for (YocoModelLayer layer = {0}; yoco_cursor_left(&cursor) && yoco_next_layer(model, &layer);) {
        if (layer.head >= 0 && class_count != class_count_of(model)) {
            yoco_cursor_take(&cursor,
                             4 * values_a_field(model, &layer) * (YOCO_FIRST_CLASS + class_count));
            continue;
        }
        if (!read_layer(&cursor, &layer, error))
            return false;
        if (loaded)
            loaded[layer.number] = true;
    }
    return yoco_model_check_values(model, FLT_MAX, error) ||
           YOCO_FAIL_IN(error, "%s", weights->path);
}
