// From a .tflite's bytes to a YocoTflite, which points into them.
#include "ops/base/file.h"
#include "ops/base/memory.h"
#include "tpu/format/schema.h"

typedef struct {
    YocoCursor file;
    YocoFlatVector codes, buffers;
    YocoTflite *model;
    YocoError *error;
} Reader;

static YocoFlatVector read_buffer(Reader *reader, size_t table, int slot) {
    YocoCursor *file = &reader->file;
    size_t index = (uint32_t)yoco_flat_number(file, table, slot, 4, 0);
    size_t buffer = index ? yoco_flat_table_at(file, reader->buffers, index) : 0;
    return yoco_flat_vector(file, buffer, BUFFER_DATA, 1);
}

static bool read_tensor(Reader *reader, size_t table) {
    YocoCursor *file = &reader->file;
    YocoFlatVector shape = yoco_flat_vector(file, table, TENSOR_SHAPE, 4);
    YocoFlatVector open_shape = yoco_flat_vector(file, table, TENSOR_OPEN_SHAPE, 4);
    if (shape.count > YOCO_TFLITE_MAX_RANK)
        return YOCO_FAIL(reader->error, "past the limit of %d dimensions", YOCO_TFLITE_MAX_RANK);
    YocoTfliteTensor tensor = {.rank = (int)shape.count};
    for (size_t i = 0; i < shape.count; i++) {
        tensor.shape[i] = (int32_t)yoco_flat_word(shape.items, i);
        if (tensor.shape[i] < 0)
            return YOCO_FAIL(reader->error, "a dimension is negative");
        tensor.is_dynamic |=
            i > 0 && i < open_shape.count && (int32_t)yoco_flat_word(open_shape.items, i) < 0;
    }
    tensor.name = yoco_flat_string(file, table, TENSOR_NAME);
    tensor.type = yoco_flat_number(file, table, TENSOR_TYPE, 1, YOCO_TFLITE_FLOAT32);
    tensor.data = read_buffer(reader, table, TENSOR_BUFFER);
    tensor.is_sparse = yoco_flat_table(file, table, TENSOR_SPARSITY) != 0;
    size_t quantisation = yoco_flat_table(file, table, TENSOR_QUANTISATION);
    tensor.scales = yoco_flat_vector(file, quantisation, QUANTISATION_SCALES, 4);
    tensor.zero_points = yoco_flat_vector(file, quantisation, QUANTISATION_ZERO_POINTS, 8);
    tensor.scale_axis = yoco_flat_number(file, quantisation, QUANTISATION_AXIS, 4, 0);
    return yoco_tflite_add_tensor(reader->model, &tensor, reader->error) >= 0;
}

// `least` is -1 where an item may be left out.
static bool read_list(Reader *reader, size_t table, int slot, int least, YocoTfliteList *list) {
    YocoFlatVector vector = yoco_flat_vector(&reader->file, table, slot, 4);
    if (vector.count > YOCO_TFLITE_MAX_OPERANDS)
        return YOCO_FAIL(reader->error, "past the limit of %d inputs or outputs",
                         YOCO_TFLITE_MAX_OPERANDS);
    for (size_t i = 0; i < vector.count; i++) {
        int index = (int32_t)yoco_flat_word(vector.items, i);
        if (index < least || index >= (int)reader->model->tensor_count)
            return YOCO_FAIL(reader->error, "there is no tensor %d", index);
        list->items[list->count++] = index;
    }
    return true;
}

static void read_options(YocoCursor *file, size_t table, YocoTfliteOp *op) {
    const YocoOptionsTable *known = yoco_tflite_options_table(op->code);
    if (!known)
        return;
    bool matches = yoco_flat_number(file, table, OP_OPTIONS_TYPE, 1, 0) == known->type;
    size_t options = matches ? yoco_flat_table(file, table, OP_OPTIONS) : 0;
    for (int slot = 0; slot < known->count; slot++) {
        YocoTfliteOption option = known->slots[slot];
        bool is_byte = option == YOCO_OPTION_PADDING || option == YOCO_OPTION_ACTIVATION ||
                       option == YOCO_OPTION_ALIGN_CORNERS || option == YOCO_OPTION_HALF_PIXEL;
        int otherwise = option == YOCO_OPTION_DILATION_X || option == YOCO_OPTION_DILATION_Y;
        op->options[option] = yoco_flat_number(file, options, slot, is_byte ? 1 : 4, otherwise);
    }
}

static bool read_op(Reader *reader, size_t table) {
    YocoCursor *file = &reader->file;
    size_t index = (uint32_t)yoco_flat_number(file, table, OP_CODE, 4, 0);
    size_t code = yoco_flat_table_at(file, reader->codes, index);
    int old_number = yoco_flat_number(file, code, CODE_OLD_NUMBER, 1, 0);
    int number = yoco_flat_number(file, code, CODE_NUMBER, 4, 0);
    YocoTfliteOp op = {.code = YOCO_MAX(old_number, number)};
    op.version = yoco_flat_number(file, code, CODE_VERSION, 4, 1);
    op.custom_name = yoco_flat_string(file, code, CODE_CUSTOM_NAME);
    read_options(file, table, &op);
    return read_list(reader, table, OP_INPUTS, -1, &op.inputs) &&
           read_list(reader, table, OP_OUTPUTS, 0, &op.outputs) &&
           yoco_tflite_add_op(reader->model, &op, reader->error);
}

static bool read_metadata(Reader *reader, size_t table) {
    if (strcmp(yoco_flat_string(&reader->file, table, METADATA_NAME), DESCRIPTION_KEY) == 0)
        reader->model->description = read_buffer(reader, table, METADATA_BUFFER);
    return true;
}

static bool is_whole(const Reader *reader) {
    return !reader->file.overrun ||
           YOCO_FAIL(reader->error, "an offset or index leads outside the file, which is damaged "
                                    "or cut short");
}

static bool read_each(Reader *reader, size_t table, int slot, const char *what,
                      bool (*read)(Reader *reader, size_t table)) {
    YocoFlatVector tables = yoco_flat_vector(&reader->file, table, slot, 4);
    if (!is_whole(reader))
        return false;
    for (size_t i = 0; i < tables.count; i++)
        if (!read(reader, yoco_flat_table_at(&reader->file, tables, i)) || !is_whole(reader))
            return YOCO_FAIL_IN(reader->error, "%s %zu", what, i);
    return true;
}

bool yoco_tflite_parse(const uint8_t *bytes, size_t size, YocoTflite *model, YocoError *error) {
    *model = (YocoTflite){0};
    if (size < 8 || memcmp(bytes + 4, TFLITE_IDENTIFIER, 4) != 0)
        return YOCO_FAIL(error, "not a TFLite file: it lacks the mark " TFLITE_IDENTIFIER);
    Reader reader = {{.bytes = bytes, .size = size}, .model = model, .error = error};
    YocoCursor *file = &reader.file;
    size_t root = yoco_flat_root(file);
    int version = yoco_flat_number(file, root, MODEL_VERSION, 4, 0);
    reader.codes = yoco_flat_vector(file, root, MODEL_CODES, 4);
    reader.buffers = yoco_flat_vector(file, root, MODEL_BUFFERS, 4);
    YocoFlatVector subgraphs = yoco_flat_vector(file, root, MODEL_SUBGRAPHS, 4);
    size_t subgraph = yoco_flat_table_at(file, subgraphs, 0);
    model->subgraph_count = subgraphs.count;
    if (!is_whole(&reader))
        return false;
    if (version != SCHEMA_VERSION)
        return YOCO_FAIL(error, "its schema has version %d, not %d", version, SCHEMA_VERSION);
    return read_each(&reader, subgraph, SUBGRAPH_TENSORS, "tensor", read_tensor) &&
           read_each(&reader, subgraph, SUBGRAPH_OPS, "op", read_op) &&
           read_list(&reader, subgraph, SUBGRAPH_INPUTS, 0, &model->inputs) &&
           read_list(&reader, subgraph, SUBGRAPH_OUTPUTS, 0, &model->outputs) &&
           read_each(&reader, root, MODEL_METADATA, "metadata", read_metadata);
}

bool yoco_tflite_read(const char *path, YocoTflite *model, YocoError *error) {
    *model = (YocoTflite){0};
    YocoBuffer file;
    if (!yoco_file_read(path, YOCO_TFLITE_MAX_BYTES, &file, error))
        return false;
    if (!yoco_tflite_parse(file.bytes, file.size, model, error) ||
        !yoco_reserve(&model->blocks, &model->block_capacity, 1, sizeof(void *), error)) {
        yoco_buffer_free(&file);
        return YOCO_FAIL_IN(error, "%s", path);
    }
    model->blocks[model->block_count++] = file.bytes;
    return true;
}
