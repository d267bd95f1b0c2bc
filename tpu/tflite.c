#include "tpu/tflite.h"

#include "ops/base/memory.h"

void yoco_tflite_free(YocoTflite *model) {
    for (size_t i = 0; i < model->block_count; i++)
        free(model->blocks[i]);
    free(model->blocks);
    free(model->tensors);
    free(model->ops);
    *model = (YocoTflite){0};
}

double yoco_tflite_count(const YocoTfliteTensor *tensor) {
    double count = 1;
    for (int i = 0; i < tensor->rank; i++)
        count *= tensor->shape[i];
    return count;
}

void yoco_tflite_describe(const YocoTfliteTensor *tensor, YocoBuffer *text) {
    yoco_buffer_print(text, "%s [", yoco_tflite_type_name(tensor->type));
    for (int i = 0; i < tensor->rank; i++)
        yoco_buffer_print(text, "%s%d", i ? "," : "", tensor->shape[i]);
    yoco_buffer_print(text, "]");
}

static uint64_t item(YocoFlatVector vector, size_t index, int size) {
    YocoCursor cursor = {.bytes = vector.items, .size = vector.count * (size_t)size};
    yoco_cursor_seek(&cursor, vector.count == 1 ? 0 : (uint64_t)index * (uint64_t)size);
    return yoco_cursor_little(&cursor, size);
}

float yoco_tflite_scale(const YocoTfliteTensor *tensor, size_t index) {
    return yoco_float_from_bits((uint32_t)item(tensor->scales, index, 4));
}

int64_t yoco_tflite_zero_point(const YocoTfliteTensor *tensor, size_t index) {
    return (int64_t)item(tensor->zero_points, index, 8);
}

const YocoTfliteTensor *yoco_tflite_input(const YocoTflite *model, const YocoTfliteOp *op,
                                          int position) {
    bool has_it = position < op->inputs.count && op->inputs.items[position] >= 0;
    return has_it ? &model->tensors[op->inputs.items[position]] : NULL;
}

int yoco_tflite_same_padding(int size, int window, int stride) {
    return YOCO_MAX((size - 1) / stride * stride + window - size, 0) / 2;
}

// ---- Building ----

uint8_t *yoco_tflite_allocate(YocoTflite *model, size_t size, YocoError *error) {
    if (!yoco_reserve(&model->blocks, &model->block_capacity, model->block_count + 1,
                      sizeof(void *), error))
        return NULL;
    return model->blocks[model->block_count++] = yoco_allocate(size, 1, error);
}

bool yoco_tflite_set_scales(YocoTflite *model, YocoTfliteTensor *tensor, const float *scales,
                            size_t count, int zero_point, YocoError *error) {
    uint8_t *bytes = yoco_tflite_allocate(model, count * (4 + 8), error);
    if (!bytes)
        return false;
    for (size_t i = 0; i < count; i++) {
        yoco_flat_set_word(bytes, i, yoco_float_bits(scales[i]));
        yoco_flat_set_word(bytes, count + 2 * i, (uint32_t)zero_point);
        yoco_flat_set_word(bytes, count + 2 * i + 1, zero_point < 0 ? UINT32_MAX : 0);
    }
    tensor->scales = (YocoFlatVector){bytes, count};
    tensor->zero_points = (YocoFlatVector){bytes + 4 * count, count};
    return true;
}

static bool make_room(void *array, size_t *capacity, size_t count, size_t size, YocoError *error) {
    if (count == YOCO_TFLITE_MAX_ITEMS)
        return YOCO_FAIL(error, "past the limit of %d tensors or ops", YOCO_TFLITE_MAX_ITEMS);
    return yoco_reserve(array, capacity, count + 1, size, error);
}

int yoco_tflite_add_tensor(YocoTflite *model, const YocoTfliteTensor *tensor, YocoError *error) {
    if (!make_room(&model->tensors, &model->tensor_capacity, model->tensor_count, sizeof *tensor,
                   error))
        return -1;
    model->tensors[model->tensor_count] = *tensor;
    return (int)model->tensor_count++;
}

bool yoco_tflite_add_op(YocoTflite *model, const YocoTfliteOp *op, YocoError *error) {
    if (!make_room(&model->ops, &model->op_capacity, model->op_count, sizeof *op, error))
        return false;
    model->ops[model->op_count++] = *op;
    return true;
}
