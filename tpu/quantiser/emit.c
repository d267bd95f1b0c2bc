// Walks the graph, and writes each stored node as ops that the Edge TPU maps, in the oldest
// versions that take int8. A tensor is passed around as its index, which is -1 after a failure.
#include <stdio.h>

#include "tpu/quantiser/statistics.h"

enum { NAME_SIZE = 48, VERSION = 2, CONVOLUTION_VERSION = 3 };

typedef struct {
    const YocoQuantiser *quantiser;
    YocoTflite *result;
    YocoGrid *grids;
    int *tensors;         // of each stored node
    const YocoNode *node; // the one being written
    YocoError *error;
} Emitter;

// ---- Tensors ----

static int add_tensor(const Emitter *emitter, YocoTfliteTensor tensor, const char *role) {
    char *name = (char *)yoco_tflite_allocate(emitter->result, NAME_SIZE, emitter->error);
    if (!name)
        return -1;
    snprintf(name, NAME_SIZE, "node%d/%s", emitter->node->index, role);
    tensor.name = name;
    return yoco_tflite_add_tensor(emitter->result, &tensor, emitter->error);
}

static int add_int8(const Emitter *emitter, YocoTfliteTensor tensor, YocoGrid grid,
                    const char *role) {
    tensor.type = YOCO_TFLITE_INT8;
    bool ok = yoco_tflite_set_scales(emitter->result, &tensor, &grid.scale, 1, grid.zero_point,
                                     emitter->error);
    return ok ? add_tensor(emitter, tensor, role) : -1;
}

static int add_map(const Emitter *emitter, YocoShape shape, YocoGrid grid, const char *role) {
    YocoTfliteTensor tensor = {.rank = 4, .shape = {1, shape.height, shape.width, shape.channels}};
    return add_int8(emitter, tensor, grid, role);
}

// `rows` pairs of numbers.
static int add_pairs(const Emitter *emitter, const int *numbers, int rows, const char *role) {
    size_t count = 2 * (size_t)rows;
    uint8_t *bytes = yoco_tflite_allocate(emitter->result, 4 * count, emitter->error);
    for (size_t i = 0; bytes && i < count; i++)
        yoco_flat_set_word(bytes, i, (uint32_t)numbers[i]);
    YocoTfliteTensor tensor = {.type = YOCO_TFLITE_INT32,
                               .rank = rows > 1 ? 2 : 1,
                               .shape = {rows > 1 ? rows : 2, 2},
                               .data = {bytes, 4 * count}};
    return bytes ? add_tensor(emitter, tensor, role) : -1;
}

// ---- Ops ----

static int add_op_into(const Emitter *emitter, YocoTfliteOp op, int output) {
    op.version = op.version ? op.version : VERSION;
    op.outputs = (YocoTfliteList){1, {output}};
    for (int i = 0; i < op.inputs.count; i++)
        if (op.inputs.items[i] < 0)
            return -1;
    return output >= 0 && yoco_tflite_add_op(emitter->result, &op, emitter->error) ? output : -1;
}

// Its output has the shape and the grid of the node being written.
static int add_op(const Emitter *emitter, YocoTfliteOp op) {
    YocoShape shape = yoco_quantised_shape(emitter->quantiser, emitter->node);
    YocoGrid grid = emitter->grids[emitter->node->index];
    return add_op_into(emitter, op, add_map(emitter, shape, grid, yoco_tflite_op_name(&op)));
}

// Darknet centres a window where TFLite's SAME may not: at stride 2 it pads only after the image.
static bool same_padding_fits(YocoShape input, int size, int stride) {
    return yoco_tflite_same_padding(input.height, size, stride) == (size - 1) / 2 &&
           yoco_tflite_same_padding(input.width, size, stride) == (size - 1) / 2;
}

static int emit_padding(const Emitter *emitter, const YocoNode *input, int size, int stride) {
    YocoShape shape = yoco_quantised_shape(emitter->quantiser, input), padded = shape;
    int before = (size - 1) / 2;
    padded.height = YOCO_MAX((shape.height - 1) / stride * stride + size, before + shape.height);
    padded.width = YOCO_MAX((shape.width - 1) / stride * stride + size, before + shape.width);
    const int margins[] = {0,      0,
                           before, padded.height - shape.height - before,
                           before, padded.width - shape.width - before,
                           0,      0};
    int sizes = add_pairs(emitter, margins, 4, "margins");
    YocoTfliteOp op = {YOCO_TFLITE_PAD, .inputs = {2, {emitter->tensors[input->index], sizes}}};
    return add_op_into(emitter, op, add_map(emitter, padded, emitter->grids[input->index], "PAD"));
}

static int emit_convolution(const Emitter *emitter, const YocoNode *node, const YocoNode *norm,
                            bool has_relu) {
    const YocoNode *input = node->inputs[0];
    YocoTfliteTensor weights, bias;
    if (!yoco_quantise_weights(emitter->quantiser, node, norm, emitter->grids[input->index].scale,
                               emitter->result, &weights, &bias, emitter->error))
        return -1;
    int size = weights.shape[1], stride = node->settings.stride;
    bool same = same_padding_fits(yoco_quantised_shape(emitter->quantiser, input), size, stride);
    YocoTfliteOp op = {
        node->op == &yoco_depthwise_op ? YOCO_TFLITE_DEPTHWISE_CONV_2D : YOCO_TFLITE_CONV_2D,
        CONVOLUTION_VERSION, .inputs = {.count = 3},
        .options = {[YOCO_OPTION_PADDING] = same ? YOCO_TFLITE_SAME : YOCO_TFLITE_VALID,
                    [YOCO_OPTION_STRIDE_X] = stride,
                    [YOCO_OPTION_STRIDE_Y] = stride,
                    [YOCO_OPTION_DILATION_X] = 1,
                    [YOCO_OPTION_DILATION_Y] = 1,
                    [YOCO_OPTION_DEPTH_MULTIPLIER] = 1,
                    [YOCO_OPTION_ACTIVATION] = has_relu ? YOCO_FUSED_RELU : YOCO_FUSED_NONE}};
    op.inputs.items[0] =
        same ? emitter->tensors[input->index] : emit_padding(emitter, input, size, stride);
    op.inputs.items[1] = add_tensor(emitter, weights, "weights");
    op.inputs.items[2] = add_tensor(emitter, bias, "bias");
    return add_op(emitter, op);
}

// The Edge TPU has no LEAKY_RELU, so it becomes max(x, slope * x), all on one grid. The slope is
// there once for each channel, as the top of its own grid.
static int emit_leaky_relu(const Emitter *emitter, int x, float slope) {
    int channels = emitter->node->shape.channels;
    uint8_t *bytes = yoco_tflite_allocate(emitter->result, (size_t)channels, emitter->error);
    if (!bytes)
        return -1;
    memset(bytes, slope > 0 ? INT8_MAX : INT8_MIN, (size_t)channels);
    YocoTfliteTensor slopes = {.rank = 3, .shape = {1, 1, channels}, .data = {bytes, channels}};
    YocoGrid grid = {(slope > 0 ? slope : 1) / 255, INT8_MIN};
    int factor = add_int8(emitter, slopes, grid, "slope");
    int scaled = add_op(emitter, (YocoTfliteOp){YOCO_TFLITE_MUL, .inputs = {2, {x, factor}}});
    return add_op(emitter, (YocoTfliteOp){YOCO_TFLITE_MAXIMUM, .inputs = {2, {x, scaled}}});
}

// A convolution, with the batch norm and the activation that have been folded into it.
static int emit_chain(const Emitter *emitter) {
    const YocoNodeStatistics *nodes = emitter->quantiser->nodes;
    const YocoNode *node = emitter->node, *norm = NULL;
    float slope = 1;
    if (node->op == &yoco_leaky_relu_op) {
        slope = node->settings.slope;
        node = node->inputs[0];
        if (nodes[node->index].is_stored)
            return emit_leaky_relu(emitter, emitter->tensors[node->index], slope);
    }
    if (node->op == &yoco_batch_norm_op && !nodes[node->inputs[0]->index].is_stored) {
        norm = node;
        node = node->inputs[0];
    }
    if (!yoco_node_convolves(node)) {
        yoco_error_set(emitter->error, "%s cannot be exported here", node->op->name);
        return -1;
    }
    int output = emit_convolution(emitter, node, norm, slope == 0);
    return slope == 0 || slope == 1 ? output : emit_leaky_relu(emitter, output, slope);
}

static int emit_max_pool(const Emitter *emitter, YocoTfliteOp op) {
    int size = emitter->node->settings.size, stride = emitter->node->settings.stride;
    YocoShape input = yoco_quantised_shape(emitter->quantiser, emitter->node->inputs[0]);
    if (!same_padding_fits(input, size, stride)) {
        yoco_error_set(emitter->error, "TFLite cannot centre a max pool of size %d and stride %d",
                       size, stride);
        return -1;
    }
    op.code = YOCO_TFLITE_MAX_POOL_2D;
    op.options[YOCO_OPTION_WINDOW_X] = op.options[YOCO_OPTION_WINDOW_Y] = size;
    op.options[YOCO_OPTION_STRIDE_X] = op.options[YOCO_OPTION_STRIDE_Y] = stride;
    return add_op(emitter, op);
}

static int emit_node(const Emitter *emitter) {
    const YocoNode *node = emitter->node;
    YocoShape shape = yoco_quantised_shape(emitter->quantiser, node);
    YocoTfliteOp op = {.inputs = {.count = node->input_count}};
    for (int i = 0; i < node->input_count; i++)
        op.inputs.items[i] = emitter->tensors[node->inputs[i]->index];
    if (node == emitter->quantiser->model->image)
        return add_map(emitter, shape, emitter->grids[node->index], "image");
    if (node->op == &yoco_max_pool_op)
        return emit_max_pool(emitter, op);
    if (node->op == &yoco_add_op) {
        op.code = YOCO_TFLITE_ADD;
    } else if (node->op == &yoco_concatenate_op) {
        op.code = YOCO_TFLITE_CONCATENATION;
        op.options[YOCO_OPTION_AXIS] = 3;
    } else if (node->op == &yoco_upsample_op) {
        op.code = YOCO_TFLITE_RESIZE_NEAREST_NEIGHBOR;
        op.inputs.items[op.inputs.count++] =
            add_pairs(emitter, (int[]){shape.height, shape.width}, 1, "size");
    } else {
        return emit_chain(emitter);
    }
    return add_op(emitter, op);
}

// ---- The model ----

static bool emit_description(const YocoDescription *description, YocoTflite *result,
                             YocoError *error) {
    YocoBuffer json = {0};
    yoco_description_write(description, &json);
    uint8_t *bytes =
        yoco_buffer_check(&json, error) ? yoco_tflite_allocate(result, json.size, error) : NULL;
    if (bytes)
        result->description = (YocoFlatVector){memcpy(bytes, json.bytes, json.size), json.size};
    yoco_buffer_free(&json);
    return bytes != NULL;
}

static bool emit_graph(Emitter *emitter) {
    const YocoModel *model = emitter->quantiser->model;
    for (size_t i = 0; i < model->graph.count; i++) {
        emitter->node = model->graph.nodes[i];
        emitter->tensors[i] = emitter->quantiser->nodes[i].is_stored ? emit_node(emitter) : 0;
        if (emitter->tensors[i] < 0)
            return false;
    }
    YocoTflite *result = emitter->result;
    result->inputs = (YocoTfliteList){1, {emitter->tensors[model->image->index]}};
    for (int head = 0; head < model->description.head_count; head++)
        result->outputs.items[result->outputs.count++] =
            emitter->tensors[model->outputs[head]->index];
    return emit_description(&model->description, result, emitter->error);
}

bool yoco_quantiser_emit(const YocoQuantiser *quantiser, YocoTflite *result, YocoError *error) {
    *result = (YocoTflite){.subgraph_count = 1};
    if (!quantiser->inputs_seen)
        return YOCO_FAIL(error, "the quantiser has seen no image");
    size_t count = quantiser->model->graph.count;
    Emitter emitter = {quantiser, result, .error = error};
    emitter.grids = yoco_allocate(count, sizeof(YocoGrid), error);
    emitter.tensors = yoco_allocate(count, sizeof(int), error);
    bool ok = emitter.grids && emitter.tensors &&
              yoco_choose_grids(quantiser, emitter.grids, error) && emit_graph(&emitter);
    free(emitter.grids);
    free(emitter.tensors);
    return ok;
}
