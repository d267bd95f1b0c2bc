#include "tpu/rules.h"

#include "ops/base/memory.h"

#define COMPILED_OP "edgetpu-custom-op"
#define IF_SMALL "unless the compiler finds it too large"

typedef struct {
    const char *name;
    int newest_version; // that the compiler is known to read, or 0
    const char *condition;
} Rule;

// The table at coral.ai/docs/edgetpu/models-intro.
static const Rule *find_rule(const YocoTfliteOp *op) {
    static const Rule rules[] = {{"ADD", 2, ""},
                                 {"AVERAGE_POOL_2D", 2, ""},
                                 {"CONCATENATION", 2, ""},
                                 {"CONV_2D", 3, ""},
                                 {"DEPTHWISE_CONV_2D", 3, ""},
                                 {"EXPAND_DIMS", 0, ""},
                                 {"FULLY_CONNECTED", 0, "if its output has one dimension"},
                                 {"L2_NORMALIZATION", 0, ""},
                                 {"LOGISTIC", 2, ""},
                                 {"MAXIMUM", 2, ""},
                                 {"MAX_POOL_2D", 2, ""},
                                 {"MEAN", 0, "unless it is over the batch"},
                                 {"MINIMUM", 2, ""},
                                 {"MUL", 2, ""},
                                 {"PACK", 0, "unless it is along the batch"},
                                 {"PAD", 2, ""},
                                 {"PRELU", 0, ""},
                                 {"QUANTIZE", 0, ""},
                                 {"REDUCE_MAX", 0, "unless it is over the batch"},
                                 {"REDUCE_MIN", 0, "unless it is over the batch"},
                                 {"RELU", 0, ""},
                                 {"RELU6", 0, ""},
                                 {"RELU_N1_TO_1", 0, ""},
                                 {"RESHAPE", 0, IF_SMALL},
                                 {"RESIZE_BILINEAR", 2, IF_SMALL},
                                 {"RESIZE_NEAREST_NEIGHBOR", 2, IF_SMALL},
                                 {"RSQRT", 0, ""},
                                 {"SLICE", 0, ""},
                                 {"SOFTMAX", 0, "if its input is one row of at most 16,000"},
                                 {"SPACE_TO_DEPTH", 0, ""},
                                 {"SPLIT", 0, "unless it is along the batch"},
                                 {"SQUARED_DIFFERENCE", 0, ""},
                                 {"SQUEEZE", 0, "if it only drops leading dimensions"},
                                 {"STRIDED_SLICE", 0, "if all its strides are 1"},
                                 {"SUB", 0, ""},
                                 {"SUM", 0, "unless it is over the batch"},
                                 {"TANH", 0, ""},
                                 {"TRANSPOSE", 0, ""},
                                 {"TRANSPOSE_CONV", 0, ""},
                                 {"UNIDIRECTIONAL_SEQUENCE_LSTM", 0, ""}};
    for (size_t i = 0; op->code != YOCO_TFLITE_CUSTOM && i < YOCO_COUNT(rules); i++)
        if (strcmp(rules[i].name, yoco_tflite_op_name(op)) == 0)
            return &rules[i];
    return NULL;
}

static bool is_8_bit(const YocoTfliteTensor *tensor) {
    return tensor->type == YOCO_TFLITE_INT8 || tensor->type == YOCO_TFLITE_UINT8;
}

// Each of these gives the rule that is broken, or NULL.
static const char *tensor_fault(const YocoTfliteTensor *tensor) {
    if (tensor->is_sparse)
        return "a tensor is sparse";
    if (tensor->data.count) // biases and sizes are 32-bit constants
        return is_8_bit(tensor) || tensor->type == YOCO_TFLITE_INT32
                   ? NULL
                   : "a constant is not quantised";
    if (!is_8_bit(tensor))
        return "a tensor is not 8-bit";
    if (tensor->is_dynamic)
        return "a tensor's size is not fixed";
    for (int i = 0; i < tensor->rank - 3; i++)
        if (tensor->shape[i] != 1)
            return "only a tensor's last three dimensions may be above 1";
    return NULL;
}

static const char *convolution_fault(const YocoTflite *model, const YocoTfliteOp *op) {
    const YocoTfliteTensor *input = yoco_tflite_input(model, op, 0);
    const YocoTfliteTensor *weights = yoco_tflite_input(model, op, 1);
    const YocoTfliteTensor *bias = yoco_tflite_input(model, op, 2);
    if (!input || !weights || !weights->data.count || (bias && !bias->data.count))
        return "its weights and bias must be constant";
    if (op->code == YOCO_TFLITE_CONV_2D && weights->shape[3] != input->shape[3])
        return "grouped convolution is not supported";
    if (op->options[YOCO_OPTION_DILATION_X] != op->options[YOCO_OPTION_DILATION_Y])
        return "its dilation must be the same in x and y";
    return NULL;
}

static const char *op_fault(const YocoTflite *model, const YocoTfliteOp *op) {
    const YocoTfliteTensor *second = yoco_tflite_input(model, op, 1);
    const char *activation =
        op->options[YOCO_OPTION_ACTIVATION] ? "it may have no fused activation" : NULL;
    switch (op->code) {
    case YOCO_TFLITE_CONV_2D:
    case YOCO_TFLITE_DEPTHWISE_CONV_2D: return convolution_fault(model, op);
    case YOCO_TFLITE_CONCATENATION:
        for (int i = 0; op->inputs.count > 2 && i < op->inputs.count; i++)
            if (yoco_tflite_input(model, op, i) && yoco_tflite_input(model, op, i)->data.count)
                return "with a constant input, it may have only two";
        return activation;
    case YOCO_TFLITE_AVERAGE_POOL_2D:
    case YOCO_TFLITE_MAX_POOL_2D: return activation;
    case YOCO_TFLITE_PAD: return second && second->data.count ? NULL : "its sizes must be constant";
    case YOCO_TFLITE_PRELU:
        return second && second->rank &&
                       yoco_tflite_count(second) == second->shape[second->rank - 1]
                   ? NULL
                   : "its slopes may vary only by channel";
    case YOCO_TFLITE_RESIZE_NEAREST_NEIGHBOR:
        return op->options[YOCO_OPTION_HALF_PIXEL] || op->options[YOCO_OPTION_ALIGN_CORNERS]
                   ? "half_pixel_centers and align_corners must be off"
                   : NULL;
    default: return NULL;
    }
}

static YocoTpuVerdict judge(const YocoTflite *model, const YocoTfliteOp *op) {
    if (op->code == YOCO_TFLITE_CUSTOM && strcmp(yoco_tflite_op_name(op), COMPILED_OP) == 0)
        return (YocoTpuVerdict){true, .reason = "compiled already"};
    const Rule *rule = find_rule(op);
    const char *fault = rule ? op_fault(model, op) : "the Edge TPU has no such op";
    uint64_t bytes = 0;
    for (int i = 0; !fault && i < op->inputs.count + op->outputs.count; i++) {
        int index =
            i < op->inputs.count ? op->inputs.items[i] : op->outputs.items[i - op->inputs.count];
        if (index >= 0) {
            fault = tensor_fault(&model->tensors[index]);
            bytes += model->tensors[index].data.count;
        }
    }
    if (!fault && rule->newest_version && op->version > rule->newest_version)
        fault = "this version of the op is newer than the compiler is known to take";
    return (YocoTpuVerdict){!fault, fault ? fault : rule->condition, .constant_bytes = bytes};
}

// The compiler cuts a model once, at the first op that it cannot map. Only a float input's
// conversion may come before the mapped part. The cache takes whole layers, in order.
bool yoco_tpu_check(const YocoTflite *model, YocoTpuReport *report, YocoError *error) {
    *report = (YocoTpuReport){.ops = yoco_allocate(model->op_count, sizeof(YocoTpuVerdict), error)};
    bool is_cut = false;
    for (size_t i = 0; report->ops && i < model->op_count; i++) {
        const YocoTfliteOp *op = &model->ops[i];
        YocoTpuVerdict *verdict = &report->ops[i];
        *verdict = judge(model, op);
        bool is_compiled = verdict->is_mapped && op->code == YOCO_TFLITE_CUSTOM;
        report->is_compiled |= is_compiled;
        if (verdict->is_mapped && is_cut && !is_compiled)
            *verdict = (YocoTpuVerdict){.reason = "it comes after an op that is not mapped"};
        is_cut |= is_compiled ||
                  (!verdict->is_mapped && (report->mapped || op->code != YOCO_TFLITE_QUANTIZE));
        if (!verdict->is_mapped)
            continue;
        report->mapped++;
        verdict->is_cached = !report->streamed_bytes &&
                             report->cached_bytes + verdict->constant_bytes <= YOCO_TPU_CACHE_BYTES;
        *(verdict->is_cached ? &report->cached_bytes : &report->streamed_bytes) +=
            verdict->constant_bytes;
    }
    return report->ops != NULL;
}
