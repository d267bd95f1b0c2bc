// From ops to steps. Nothing in a file is trusted: each op's tensors, shapes and scales are checked
// here, so that the kernels need no checks.
#include "tpu/runner/program.h"

enum { MOST_SIDE = 1 << 16, MOST_VALUES = 1 << 30, MOST_WINDOW = 256 };

typedef struct {
    YocoProgram *program;
    const YocoTflite *model;
    const YocoTfliteOp *op;
    YocoMap *input, *output; // the op's first
    YocoError *error;
} Lowering;

// ---- Tensors ----

static bool is_scale(float scale) {
    return scale > 0 && isfinite(scale);
}

static bool has_one_scale(const YocoTfliteTensor *tensor) {
    int64_t zero_point = yoco_tflite_zero_point(tensor, 0);
    return tensor->scales.count == 1 && is_scale(yoco_tflite_scale(tensor, 0)) &&
           zero_point >= INT8_MIN && zero_point <= INT8_MAX;
}

static bool is_image(const YocoTfliteTensor *tensor) {
    for (int i = 0; i < tensor->rank; i++)
        if (tensor->shape[i] < 1 || tensor->shape[i] > MOST_SIDE)
            return false;
    return tensor->rank == 4 && yoco_tflite_count(tensor) <= MOST_VALUES;
}

static bool is_constant(const YocoTfliteTensor *tensor, int type) {
    return tensor && tensor->type == type && !tensor->is_sparse && tensor->data.count &&
           tensor->data.count == yoco_tflite_count(tensor) * (type == YOCO_TFLITE_INT32 ? 4 : 1);
}

static YocoMap *new_map(const Lowering *lowering, int index) {
    const YocoTfliteTensor *tensor = &lowering->model->tensors[index];
    YocoMap *map = &lowering->program->maps[index];
    if (tensor->type != YOCO_TFLITE_INT8)
        yoco_error_set(lowering->error, "tensor %d is %s, and only int8 is supported", index,
                       yoco_tflite_type_name(tensor->type));
    else if (!is_image(tensor) || tensor->shape[0] != 1)
        yoco_error_set(lowering->error,
                       "tensor %d must be [1,H,W,C], with sides up to %d and up to %d values",
                       index, MOST_SIDE, MOST_VALUES);
    else if (!has_one_scale(tensor))
        yoco_error_set(lowering->error, "tensor %d has a bad scale or zero point", index);
    else if (map->owner)
        yoco_error_set(lowering->error, "tensor %d is written twice", index);
    else {
        *map = (YocoMap){{1, tensor->shape[1], tensor->shape[2], tensor->shape[3]},
                         yoco_tflite_scale(tensor, 0),
                         (int)yoco_tflite_zero_point(tensor, 0) + YOCO_BYTE_OFFSET,
                         .owner = map,
                         .source = map};
        for (int byte = 0; byte < 256; byte++)
            map->table[byte] = (uint8_t)byte;
        return map;
    }
    return NULL;
}

static YocoMap *computed(const Lowering *lowering, const YocoTfliteList *list, int position) {
    int index = position < list->count ? list->items[position] : -1;
    YocoMap *map = index >= 0 ? &lowering->program->maps[index] : NULL;
    if (map && map->owner && map != lowering->output)
        return map;
    yoco_error_set(lowering->error, "tensor %d is not computed by an earlier op", index);
    return NULL;
}

static bool gives(const Lowering *lowering, int64_t height, int64_t width, int64_t channels) {
    YocoShape shape = lowering->output->shape;
    return (shape.height == height && shape.width == width && shape.channels == channels) ||
           YOCO_FAIL(lowering->error, "the shapes of its inputs and its output do not match");
}

static bool keeps_shape(const Lowering *lowering, const YocoMap *input) {
    return gives(lowering, input->shape.height, input->shape.width, input->shape.channels);
}

// For the ops that only move bytes.
static bool keeps_values(const Lowering *lowering, const YocoMap *input) {
    if (lowering->op->options[YOCO_OPTION_ACTIVATION] != YOCO_FUSED_NONE)
        return YOCO_FAIL(lowering->error, "a fused activation is not supported here");
    return (input->scale == lowering->output->scale && input->zero == lowering->output->zero) ||
           YOCO_FAIL(lowering->error, "its input and output must share a scale and a zero point");
}

static bool output_range(const Lowering *lowering, YocoByteRange *range) {
    static const float limits[][2] = {{-INFINITY, INFINITY}, {0, INFINITY}, {-1, 1}, {0, 6}};
    int activation = lowering->op->options[YOCO_OPTION_ACTIVATION];
    if (activation < 0 || activation > YOCO_FUSED_RELU6)
        return YOCO_FAIL(lowering->error, "fused activation %d is not supported", activation);
    const YocoMap *output = lowering->output;
    float low = roundf(limits[activation][0] / output->scale) + output->zero;
    float high = roundf(limits[activation][1] / output->scale) + output->zero;
    *range = (YocoByteRange){output->zero, (int)fmaxf(low, 0), (int)fminf(high, 255)};
    return true;
}

static YocoInt8Step new_step(const Lowering *lowering, YocoStepKind kind) {
    return (YocoInt8Step){kind, lowering->input, lowering->output,
                          .channels = lowering->output->shape.channels};
}

static bool add_step(const Lowering *lowering, const YocoInt8Step *step) {
    YocoProgram *program = lowering->program;
    if (!yoco_reserve(&program->steps, &program->step_capacity, program->step_count + 1,
                      sizeof *step, lowering->error))
        return false;
    program->steps[program->step_count++] = *step;
    return true;
}

// ---- Sliding windows ----

// The output's size along one side, and the padding before and after it.
static int slide_along(int size, int window, int stride, bool same, int *before, int *after) {
    if (!same)
        return size < window ? 0 : (size - window) / stride + 1;
    *before = yoco_tflite_same_padding(size, window, stride);
    *after = YOCO_MAX((size - 1) / stride * stride + window - size - *before, 0);
    return YOCO_DIVIDE_UP(size, stride);
}

static bool slide(const Lowering *lowering, YocoInt8Step *step, int height, int width,
                  int channels) {
    const int32_t *options = lowering->op->options;
    step->window_height = height;
    step->window_width = width;
    step->stride_y = options[YOCO_OPTION_STRIDE_Y];
    step->stride_x = options[YOCO_OPTION_STRIDE_X];
    const int sizes[] = {height, width, step->stride_y, step->stride_x};
    for (size_t i = 0; i < YOCO_COUNT(sizes); i++)
        if (sizes[i] < 1 || sizes[i] > MOST_WINDOW)
            return YOCO_FAIL(lowering->error, "windows and strides must be 1 to %d", MOST_WINDOW);
    bool same = options[YOCO_OPTION_PADDING] == YOCO_TFLITE_SAME;
    YocoShape in = step->input->shape;
    YocoMargins *pad = &step->padding;
    return gives(
        lowering, slide_along(in.height, height, step->stride_y, same, &pad->top, &pad->bottom),
        slide_along(in.width, width, step->stride_x, same, &pad->left, &pad->right), channels);
}

static bool has_filter_scales(const YocoTfliteTensor *weights, int axis) {
    size_t count = weights->scales.count;
    if (count != 1 && (count != (size_t)weights->shape[axis] || weights->scale_axis != axis))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!is_scale(yoco_tflite_scale(weights, i)) || yoco_tflite_zero_point(weights, i))
            return false;
    return true;
}

// Weights are [filters,height,width,C], or [1,height,width,C] if depthwise.
static bool lower_convolution(const Lowering *lowering) {
    const YocoTfliteOp *op = lowering->op;
    bool depthwise = op->code == YOCO_TFLITE_DEPTHWISE_CONV_2D;
    YocoInt8Step step =
        new_step(lowering, depthwise ? YOCO_STEP_CONVOLVE_DEPTHWISE : YOCO_STEP_CONVOLVE);
    const YocoTfliteTensor *weights = step.weights = yoco_tflite_input(lowering->model, op, 1);
    step.bias = yoco_tflite_input(lowering->model, op, 2);
    step.output_scale = lowering->output->scale;
    int axis = depthwise ? 3 : 0;
    if (!is_constant(weights, YOCO_TFLITE_INT8) || !is_image(weights) ||
        !has_filter_scales(weights, axis))
        return YOCO_FAIL(lowering->error, "its weights must be constant int8, with a positive "
                                          "scale for each filter and zero points of 0");
    if (step.bias && (!is_constant(step.bias, YOCO_TFLITE_INT32) ||
                      yoco_tflite_count(step.bias) != weights->shape[axis]))
        return YOCO_FAIL(lowering->error, "its bias must be a constant int32 for each filter");
    if (weights->shape[3] != step.input->shape.channels || (depthwise && weights->shape[0] != 1))
        return YOCO_FAIL(lowering->error, "groups and depth multipliers are not supported");
    if (op->options[YOCO_OPTION_DILATION_X] != 1 || op->options[YOCO_OPTION_DILATION_Y] != 1)
        return YOCO_FAIL(lowering->error, "dilation is not supported");
    return slide(lowering, &step, weights->shape[1], weights->shape[2], weights->shape[axis]) &&
           output_range(lowering, &step.range) && add_step(lowering, &step);
}

static bool lower_pool(const Lowering *lowering) {
    const int32_t *options = lowering->op->options;
    YocoInt8Step step = new_step(lowering, YOCO_STEP_POOL);
    return slide(lowering, &step, options[YOCO_OPTION_WINDOW_Y], options[YOCO_OPTION_WINDOW_X],
                 step.input->shape.channels) &&
           keeps_values(lowering, step.input) && add_step(lowering, &step);
}

// ---- Moving bytes ----

// The op's second input, which must be `count` sizes.
static bool read_sizes(const Lowering *lowering, int *sizes, int count) {
    const YocoTfliteTensor *tensor = yoco_tflite_input(lowering->model, lowering->op, 1);
    if (!is_constant(tensor, YOCO_TFLITE_INT32) || yoco_tflite_count(tensor) != count)
        return YOCO_FAIL(lowering->error, "its second input must be %d constant int32", count);
    for (int i = 0; i < count; i++)
        sizes[i] = (int)YOCO_MIN(yoco_flat_word(tensor->data.items, i), MOST_SIDE + 1);
    return true;
}

static bool lower_pad(const Lowering *lowering) {
    int sizes[8]; // before and after each dimension
    if (!read_sizes(lowering, sizes, 8))
        return false;
    if (sizes[0] || sizes[1] || sizes[6] || sizes[7])
        return YOCO_FAIL(lowering->error, "only height and width can be padded");
    const YocoMap *input = lowering->input;
    YocoMargins old = input->padding;
    lowering->output->owner = input->owner;
    lowering->output->padding = (YocoMargins){old.top + sizes[2], old.bottom + sizes[3],
                                              old.left + sizes[4], old.right + sizes[5]};
    return keeps_values(lowering, input) &&
           gives(lowering, input->shape.height + sizes[2] + sizes[3],
                 input->shape.width + sizes[4] + sizes[5], input->shape.channels);
}

static bool lower_resize(const Lowering *lowering) {
    YocoInt8Step step = new_step(lowering, YOCO_STEP_RESIZE);
    step.aligns_corners = lowering->op->options[YOCO_OPTION_ALIGN_CORNERS];
    step.centres_pixels = lowering->op->options[YOCO_OPTION_HALF_PIXEL];
    int sizes[2];
    return read_sizes(lowering, sizes, 2) && keeps_values(lowering, step.input) &&
           gives(lowering, sizes[0], sizes[1], step.input->shape.channels) &&
           add_step(lowering, &step);
}

static bool lower_concatenation(const Lowering *lowering) {
    const YocoTfliteOp *op = lowering->op;
    if (op->options[YOCO_OPTION_AXIS] != 3 && op->options[YOCO_OPTION_AXIS] != -1)
        return YOCO_FAIL(lowering->error, "only channels can be joined");
    YocoInt8Step step = new_step(lowering, YOCO_STEP_COPY);
    YocoShape shape = step.output->shape;
    for (int i = 0; i < op->inputs.count; i++, step.first_channel += step.channels) {
        step.input = computed(lowering, &op->inputs, i);
        if (!step.input || !keeps_values(lowering, step.input) ||
            !gives(lowering, step.input->shape.height, step.input->shape.width, shape.channels))
            return false;
        step.channels = step.input->shape.channels;
        if (!add_step(lowering, &step))
            return false;
    }
    return gives(lowering, shape.height, shape.width, step.first_channel);
}

// ---- Arithmetic ----

static bool lower_add(const Lowering *lowering) {
    YocoInt8Step step = new_step(lowering, YOCO_STEP_COPY);
    step.shortcut = computed(lowering, &lowering->op->inputs, 1);
    if (!step.shortcut || !keeps_shape(lowering, step.input) ||
        !keeps_shape(lowering, step.shortcut))
        return false;
    return output_range(lowering, &step.addition.range) && add_step(lowering, &step);
}

// Call once the output's table is filled.
static bool add_table_step(const Lowering *lowering, const YocoMap *input) {
    YocoInt8Step step = new_step(lowering, YOCO_STEP_COPY);
    step.input = step.output->source = input->source;
    step.table = step.output->table;
    return keeps_shape(lowering, input) && add_step(lowering, &step);
}

// Gives factor * value, times one ratio for a negative value and another for the rest.
static bool lower_scaling(const Lowering *lowering, int factor, double negative, double positive) {
    YocoByteRange range;
    if (!output_range(lowering, &range))
        return false;
    const YocoMap *input = lowering->input;
    const YocoRatio ratios[] = {yoco_ratio(positive), yoco_ratio(negative)};
    for (int byte = 0; byte < 256; byte++) {
        int value = input->table[byte] - input->zero;
        lowering->output->table[byte] =
            yoco_to_byte(yoco_rescale(factor * value, ratios[value < 0]), range);
    }
    return add_table_step(lowering, input);
}

// TFLite takes this op's ratio in double precision, and those of the next two in single.
static bool lower_quantize(const Lowering *lowering) {
    double ratio = (double)lowering->input->scale / lowering->output->scale;
    return lower_scaling(lowering, 1, ratio, ratio);
}

static bool lower_leaky_relu(const Lowering *lowering) {
    float alpha = yoco_float_from_bits((uint32_t)lowering->op->options[YOCO_OPTION_ALPHA]);
    float from = lowering->input->scale, to = lowering->output->scale;
    return alpha >= 0 ? lower_scaling(lowering, 1, from * alpha / to, from / to)
                      : YOCO_FAIL(lowering->error, "its slope must be at least 0");
}

static bool lower_mul(const Lowering *lowering) {
    const YocoTfliteTensor *factor = yoco_tflite_input(lowering->model, lowering->op, 1);
    if (!is_constant(factor, YOCO_TFLITE_INT8) || !has_one_scale(factor) ||
        memcmp(factor->data.items, factor->data.items + 1, factor->data.count - 1) != 0)
        return YOCO_FAIL(lowering->error, "only multiplying by one constant is supported");
    float ratio = lowering->input->scale * yoco_tflite_scale(factor, 0) / lowering->output->scale;
    int value = (int8_t)factor->data.items[0] - (int)yoco_tflite_zero_point(factor, 0);
    return lower_scaling(lowering, value, ratio, ratio);
}

static bool lower_maximum(const Lowering *lowering) {
    const YocoMap *first = lowering->input, *second = computed(lowering, &lowering->op->inputs, 1);
    if (!second || !keeps_values(lowering, first) || !keeps_values(lowering, second))
        return false;
    if (first->source != second->source)
        return YOCO_FAIL(lowering->error, "it is only supported within an activation");
    for (int byte = 0; byte < 256; byte++)
        lowering->output->table[byte] = YOCO_MAX(first->table[byte], second->table[byte]);
    return add_table_step(lowering, first);
}

// ---- The model ----

typedef bool Lower(const Lowering *lowering);

static Lower *lower_for(int code) {
    switch (code) {
    case YOCO_TFLITE_CONV_2D:
    case YOCO_TFLITE_DEPTHWISE_CONV_2D: return lower_convolution;
    case YOCO_TFLITE_MAX_POOL_2D: return lower_pool;
    case YOCO_TFLITE_PAD: return lower_pad;
    case YOCO_TFLITE_RESIZE_NEAREST_NEIGHBOR: return lower_resize;
    case YOCO_TFLITE_CONCATENATION: return lower_concatenation;
    case YOCO_TFLITE_ADD: return lower_add;
    case YOCO_TFLITE_QUANTIZE: return lower_quantize;
    case YOCO_TFLITE_LEAKY_RELU: return lower_leaky_relu;
    case YOCO_TFLITE_MUL: return lower_mul;
    case YOCO_TFLITE_MAXIMUM: return lower_maximum;
    default: return NULL;
    }
}

static bool lower_op(Lowering lowering, const YocoTfliteOp *op) {
    if (op->outputs.count != 1)
        return YOCO_FAIL(lowering.error, "it must have one output");
    lowering.op = op;
    lowering.input = computed(&lowering, &op->inputs, 0);
    lowering.output = lowering.input ? new_map(&lowering, op->outputs.items[0]) : NULL;
    return lowering.output && lower_for(op->code)(&lowering);
}

bool yoco_program_lower(YocoProgram *program, const YocoTflite *model, YocoError *error) {
    for (size_t i = 0; i < model->op_count; i++)
        if (!lower_for(model->ops[i].code))
            return YOCO_FAIL(error, "op %zu is %s (code %d), which yoco cannot run", i,
                             yoco_tflite_op_name(&model->ops[i]), model->ops[i].code);
    if (model->inputs.count != 1 || !model->outputs.count)
        return YOCO_FAIL(error, "the model must have one input and some output");
    Lowering lowering = {program, model, .error = error};
    program->map_count = model->tensor_count;
    program->maps = yoco_allocate(model->tensor_count, sizeof(YocoMap), error);
    program->input = program->maps ? new_map(&lowering, model->inputs.items[0]) : NULL;
    if (!program->input)
        return false;
    for (size_t i = 0; i < model->op_count; i++)
        if (!lower_op(lowering, &model->ops[i]))
            return YOCO_FAIL_IN(error, "op %zu, %s", i, yoco_tflite_op_name(&model->ops[i]));
    for (int i = 0; i < model->outputs.count; i++) {
        program->outputs[i] = computed(&lowering, &model->outputs, i);
        if (!program->outputs[i])
            return YOCO_FAIL_IN(error, "output %d", i);
    }
    return true;
}
