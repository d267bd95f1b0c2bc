// From a YocoTflite to a .tflite's bytes. Buffer 0 is empty, as the schema asks; then comes one for
// each constant tensor, and one for each item of metadata.
#include "ops/base/memory.h"
#include "tpu/format/schema.h"

enum { MOST_CODES = 32 };

typedef struct {
    const YocoTflite *model;
    YocoBuffer *file;
    const YocoTfliteOp *codes[MOST_CODES]; // the first op of each code and version
    size_t code_count, buffer_count;
} Writer;

static YocoFlatFields with_links(const int *slots, size_t count) {
    YocoFlatFields fields = {0};
    for (size_t i = 0; i < count; i++)
        yoco_flat_set(&fields, slots[i], 0);
    return fields;
}
#define WITH_LINKS(...) with_links((int[]){__VA_ARGS__}, YOCO_COUNT(((int[]){__VA_ARGS__})))

static size_t add_links(const Writer *writer, size_t table, int slot, size_t count) {
    return yoco_flat_add_vector(writer->file, yoco_flat_link(table, slot), NULL, count, 4);
}

static void add_list(const Writer *writer, size_t table, int slot, const YocoTfliteList *list) {
    yoco_flat_add_integers(writer->file, yoco_flat_link(table, slot), list->items, list->count);
}

static void write_quantisation(YocoBuffer *file, size_t link, const YocoTfliteTensor *tensor) {
    YocoFlatFields fields = WITH_LINKS(QUANTISATION_SCALES, QUANTISATION_ZERO_POINTS);
    yoco_flat_set(&fields, QUANTISATION_AXIS, (uint32_t)tensor->scale_axis);
    size_t table = yoco_flat_add_table(file, link, &fields);
    yoco_flat_add_vector(file, yoco_flat_link(table, QUANTISATION_SCALES), tensor->scales.items,
                         tensor->scales.count, 4);
    yoco_flat_add_vector(file, yoco_flat_link(table, QUANTISATION_ZERO_POINTS),
                         tensor->zero_points.items, tensor->zero_points.count, 8);
}

static void write_tensor(Writer *writer, size_t link, const YocoTfliteTensor *tensor) {
    YocoBuffer *file = writer->file;
    YocoFlatFields fields = WITH_LINKS(TENSOR_SHAPE, TENSOR_NAME);
    fields.present[TENSOR_QUANTISATION] = tensor->scales.count > 0;
    yoco_flat_set(&fields, TENSOR_TYPE, (uint32_t)tensor->type);
    yoco_flat_set(&fields, TENSOR_BUFFER, tensor->data.count ? writer->buffer_count++ : 0);
    size_t table = yoco_flat_add_table(file, link, &fields);
    yoco_flat_add_integers(file, yoco_flat_link(table, TENSOR_SHAPE), tensor->shape, tensor->rank);
    yoco_flat_add_string(file, yoco_flat_link(table, TENSOR_NAME), tensor->name);
    if (tensor->scales.count)
        write_quantisation(file, yoco_flat_link(table, TENSOR_QUANTISATION), tensor);
}

// `code_count` if it is not there yet.
static size_t find_code(const Writer *writer, const YocoTfliteOp *op) {
    size_t i = 0;
    while (i < writer->code_count &&
           (writer->codes[i]->code != op->code || writer->codes[i]->version != op->version))
        i++;
    return i;
}

static void write_op(const Writer *writer, size_t link, const YocoTfliteOp *op) {
    const YocoOptionsTable *known = yoco_tflite_options_table(op->code);
    YocoFlatFields fields = WITH_LINKS(OP_INPUTS, OP_OUTPUTS), options = {0};
    yoco_flat_set(&fields, OP_CODE, find_code(writer, op));
    yoco_flat_set(&fields, OP_OPTIONS_TYPE, known ? (uint32_t)known->type : 0);
    fields.present[OP_OPTIONS] = known != NULL;
    size_t table = yoco_flat_add_table(writer->file, link, &fields);
    add_list(writer, table, OP_INPUTS, &op->inputs);
    add_list(writer, table, OP_OUTPUTS, &op->outputs);
    if (!known)
        return;
    for (int slot = 0; slot < known->count; slot++)
        yoco_flat_set(&options, slot, (uint32_t)op->options[known->slots[slot]]);
    yoco_flat_add_table(writer->file, yoco_flat_link(table, OP_OPTIONS), &options);
}

static void write_subgraph(Writer *writer, size_t link) {
    const YocoTflite *model = writer->model;
    YocoFlatFields fields = WITH_LINKS(SUBGRAPH_TENSORS, SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS,
                                       SUBGRAPH_OPS, SUBGRAPH_NAME);
    size_t table = yoco_flat_add_table(writer->file, link, &fields);
    yoco_flat_add_string(writer->file, yoco_flat_link(table, SUBGRAPH_NAME), "main");
    add_list(writer, table, SUBGRAPH_INPUTS, &model->inputs);
    add_list(writer, table, SUBGRAPH_OUTPUTS, &model->outputs);
    size_t tensors = add_links(writer, table, SUBGRAPH_TENSORS, model->tensor_count);
    for (size_t i = 0; i < model->tensor_count; i++)
        write_tensor(writer, yoco_flat_link(tensors, i), &model->tensors[i]);
    size_t ops = add_links(writer, table, SUBGRAPH_OPS, model->op_count);
    for (size_t i = 0; i < model->op_count; i++)
        write_op(writer, yoco_flat_link(ops, i), &model->ops[i]);
}

// Older runtimes, such as the Edge TPU's, read an op's code from a field of one byte.
static void write_codes(const Writer *writer, size_t root) {
    size_t codes = add_links(writer, root, MODEL_CODES, writer->code_count);
    for (size_t i = 0; i < writer->code_count; i++) {
        const YocoTfliteOp *op = writer->codes[i];
        YocoFlatFields fields = {0};
        yoco_flat_set(&fields, CODE_OLD_NUMBER, (uint32_t)YOCO_MIN(op->code, INT8_MAX));
        yoco_flat_set(&fields, CODE_VERSION, (uint32_t)op->version);
        yoco_flat_set(&fields, CODE_NUMBER, (uint32_t)op->code);
        yoco_flat_add_table(writer->file, yoco_flat_link(codes, i), &fields);
    }
}

static void write_buffer(YocoBuffer *file, size_t link, YocoFlatVector data) {
    size_t table = yoco_flat_add_table(file, link, &(YocoFlatFields){.present = {data.count > 0}});
    if (data.count)
        yoco_flat_add_vector(file, yoco_flat_link(table, BUFFER_DATA), data.items, data.count, 1);
}

static void write_buffers_and_metadata(const Writer *writer, size_t root) {
    static const uint8_t oldest_runtime[16] = "1.14.0"; // the first with these int8 ops
    const YocoTflite *model = writer->model;
    YocoBuffer *file = writer->file;
    const char *const names[] = {"min_runtime_version", DESCRIPTION_KEY};
    const YocoFlatVector notes[] = {{oldest_runtime, sizeof oldest_runtime}, model->description};
    size_t note_count = model->description.count ? 2 : 1, count = 0;

    size_t metadata = add_links(writer, root, MODEL_METADATA, note_count);
    size_t buffers = add_links(writer, root, MODEL_BUFFERS, writer->buffer_count + note_count);
    write_buffer(file, yoco_flat_link(buffers, count++), (YocoFlatVector){0});
    for (size_t i = 0; i < model->tensor_count; i++)
        if (model->tensors[i].data.count)
            write_buffer(file, yoco_flat_link(buffers, count++), model->tensors[i].data);
    for (size_t i = 0; i < note_count; i++) {
        YocoFlatFields fields = WITH_LINKS(METADATA_NAME);
        yoco_flat_set(&fields, METADATA_BUFFER, count);
        size_t table = yoco_flat_add_table(file, yoco_flat_link(metadata, i), &fields);
        yoco_flat_add_string(file, yoco_flat_link(table, METADATA_NAME), names[i]);
        write_buffer(file, yoco_flat_link(buffers, count++), notes[i]);
    }
}

bool yoco_tflite_write(const YocoTflite *model, YocoBuffer *file, YocoError *error) {
    Writer writer = {model, file, .buffer_count = 1};
    *file = (YocoBuffer){0};
    for (const YocoTfliteOp *op = model->ops; op < model->ops + model->op_count; op++) {
        size_t index = find_code(&writer, op);
        if (index == MOST_CODES)
            return YOCO_FAIL(error, "past the limit of %d kinds of op", MOST_CODES);
        if (index == writer.code_count)
            writer.codes[writer.code_count++] = op;
    }
    yoco_buffer_append(file, "\0\0\0\0" TFLITE_IDENTIFIER, 8);
    YocoFlatFields fields =
        WITH_LINKS(MODEL_CODES, MODEL_SUBGRAPHS, MODEL_AUTHOR, MODEL_BUFFERS, MODEL_METADATA);
    yoco_flat_set(&fields, MODEL_VERSION, SCHEMA_VERSION);
    size_t root = yoco_flat_add_table(file, 0, &fields);
    yoco_flat_add_string(file, yoco_flat_link(root, MODEL_AUTHOR), "Exported by yoco.");
    write_codes(&writer, root);
    write_subgraph(&writer, yoco_flat_link(add_links(&writer, root, MODEL_SUBGRAPHS, 1), 0));
    write_buffers_and_metadata(&writer, root);
    return yoco_buffer_check(file, error) && (file->size <= YOCO_TFLITE_MAX_BYTES ||
                                              YOCO_FAIL(error, "past TFLite's limit of 2 GiB"));
}
