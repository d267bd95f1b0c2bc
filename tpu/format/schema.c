#include "tpu/format/schema.h"

#include "ops/base/memory.h"

#define SLIDING YOCO_OPTION_PADDING, YOCO_OPTION_STRIDE_X, YOCO_OPTION_STRIDE_Y
#define DILATED YOCO_OPTION_ACTIVATION, YOCO_OPTION_DILATION_X, YOCO_OPTION_DILATION_Y
#define POOLING SLIDING, YOCO_OPTION_WINDOW_X, YOCO_OPTION_WINDOW_Y, YOCO_OPTION_ACTIVATION

const YocoOptionsTable *yoco_tflite_options_table(int code) {
    static const YocoOptionsTable tables[] = {
        {YOCO_TFLITE_CONV_2D, 1, 6, {SLIDING, DILATED}},
        {YOCO_TFLITE_DEPTHWISE_CONV_2D, 2, 7, {SLIDING, YOCO_OPTION_DEPTH_MULTIPLIER, DILATED}},
        {YOCO_TFLITE_AVERAGE_POOL_2D, 5, 6, {POOLING}},
        {YOCO_TFLITE_MAX_POOL_2D, 5, 6, {POOLING}},
        {YOCO_TFLITE_CONCATENATION, 10, 2, {YOCO_OPTION_AXIS, YOCO_OPTION_ACTIVATION}},
        {YOCO_TFLITE_ADD, 11, 1, {YOCO_OPTION_ACTIVATION}},
        {YOCO_TFLITE_MUL, 21, 1, {YOCO_OPTION_ACTIVATION}},
        {YOCO_TFLITE_PAD, 22, 0, {0}},
        {YOCO_TFLITE_MAXIMUM, 39, 0, {0}},
        {YOCO_TFLITE_RESIZE_NEAREST_NEIGHBOR,
         74,
         2,
         {YOCO_OPTION_ALIGN_CORNERS, YOCO_OPTION_HALF_PIXEL}},
        {YOCO_TFLITE_LEAKY_RELU, 75, 1, {YOCO_OPTION_ALPHA}}};
    for (size_t i = 0; i < YOCO_COUNT(tables); i++)
        if (tables[i].code == code)
            return &tables[i];
    return NULL;
}

const char *yoco_tflite_op_name(const YocoTfliteOp *op) {
    // clang-format off
    static const char *const names[] = {
        "ADD", "AVERAGE_POOL_2D", "CONCATENATION", "CONV_2D", "DEPTHWISE_CONV_2D", "DEPTH_TO_SPACE",
        "DEQUANTIZE", "EMBEDDING_LOOKUP", "FLOOR", "FULLY_CONNECTED", "HASHTABLE_LOOKUP",
        "L2_NORMALIZATION", "L2_POOL_2D", "LOCAL_RESPONSE_NORMALIZATION", "LOGISTIC",
        "LSH_PROJECTION", "LSTM", "MAX_POOL_2D", "MUL", "RELU", "RELU_N1_TO_1", "RELU6", "RESHAPE",
        "RESIZE_BILINEAR", "RNN", "SOFTMAX", "SPACE_TO_DEPTH", "SVDF", "TANH", "CONCAT_EMBEDDINGS",
        "SKIP_GRAM", "CALL", "CUSTOM", "EMBEDDING_LOOKUP_SPARSE", "PAD",
        "UNIDIRECTIONAL_SEQUENCE_RNN", "GATHER", "BATCH_TO_SPACE_ND", "SPACE_TO_BATCH_ND",
        "TRANSPOSE", "MEAN", "SUB", "DIV", "SQUEEZE", "UNIDIRECTIONAL_SEQUENCE_LSTM",
        "STRIDED_SLICE", "BIDIRECTIONAL_SEQUENCE_RNN", "EXP", "TOPK_V2", "SPLIT", "LOG_SOFTMAX",
        "DELEGATE", "BIDIRECTIONAL_SEQUENCE_LSTM", "CAST", "PRELU", "MAXIMUM", "ARG_MAX", "MINIMUM",
        "LESS", "NEG", "PADV2", "GREATER", "GREATER_EQUAL", "LESS_EQUAL", "SELECT", "SLICE", "SIN",
        "TRANSPOSE_CONV", "SPARSE_TO_DENSE", "TILE", "EXPAND_DIMS", "EQUAL", "NOT_EQUAL", "LOG",
        "SUM", "SQRT", "RSQRT", "SHAPE", "POW", "ARG_MIN", "FAKE_QUANT", "REDUCE_PROD",
        "REDUCE_MAX", "PACK", "LOGICAL_OR", "ONE_HOT", "LOGICAL_AND", "LOGICAL_NOT", "UNPACK",
        "REDUCE_MIN", "FLOOR_DIV", "REDUCE_ANY", "SQUARE", "ZEROS_LIKE", "FILL", "FLOOR_MOD",
        "RANGE", "RESIZE_NEAREST_NEIGHBOR", "LEAKY_RELU", "SQUARED_DIFFERENCE", "MIRROR_PAD", "ABS",
        "SPLIT_V", "UNIQUE", "CEIL", "REVERSE_V2", "ADD_N", "GATHER_ND", "COS", "WHERE", "RANK",
        "ELU", "REVERSE_SEQUENCE", "MATRIX_DIAG", "QUANTIZE", "MATRIX_SET_DIAG", "ROUND",
        "HARD_SWISH", "IF", "WHILE", "NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5",
        "SCATTER_ND", "SELECT_V2", "DENSIFY", "SEGMENT_SUM", "BATCH_MATMUL",
        "PLACEHOLDER_FOR_GREATER_OP_CODES", "CUMSUM", "CALL_ONCE", "BROADCAST_TO", "RFFT2D",
        "CONV_3D", "IMAG", "REAL", "COMPLEX_ABS", "HASHTABLE", "HASHTABLE_FIND", "HASHTABLE_IMPORT",
        "HASHTABLE_SIZE", "REDUCE_ALL", "CONV_3D_TRANSPOSE", "VAR_HANDLE", "READ_VARIABLE",
        "ASSIGN_VARIABLE", "BROADCAST_ARGS", "RANDOM_STANDARD_NORMAL", "BUCKETIZE",
        "RANDOM_UNIFORM", "MULTINOMIAL", "GELU", "DYNAMIC_UPDATE_SLICE", "RELU_0_TO_1",
        "UNSORTED_SEGMENT_PROD", "UNSORTED_SEGMENT_MAX", "UNSORTED_SEGMENT_SUM", "ATAN2",
        "UNSORTED_SEGMENT_MIN", "SIGN", "BITCAST", "BITWISE_XOR", "RIGHT_SHIFT"};
    // clang-format on
    if (op->code == YOCO_TFLITE_CUSTOM && op->custom_name && *op->custom_name)
        return op->custom_name;
    return (size_t)op->code < YOCO_COUNT(names) ? names[op->code] : "UNKNOWN";
}

const char *yoco_tflite_type_name(int type) {
    static const char *const names[] = {"float32",   "float16", "int32",  "uint8",
                                        "int64",     "string",  "bool",   "int16",
                                        "complex64", "int8",    "float64"};
    return (size_t)type < YOCO_COUNT(names) ? names[type] : "unknown";
}
