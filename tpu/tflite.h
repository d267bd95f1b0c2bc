// A TensorFlow Lite model in memory: tensors, and a list of ops that read and write them. The
// reader and the quantiser make one; the writer, the rule check and the runner take one.
//
// An 8-bit value q stands for the real number scale * (q - zero_point).
#ifndef YOCO_TPU_TFLITE_H
#define YOCO_TPU_TFLITE_H

#include "tpu/format/flatbuffer.h"

enum {
    YOCO_TFLITE_MAX_BYTES = INT32_MAX, // the format's own limit
    YOCO_TFLITE_MAX_ITEMS = 30000,     // tensors, and also ops
    YOCO_TFLITE_MAX_OPERANDS = 64,     // inputs, and also outputs, of an op or of the model
    YOCO_TFLITE_MAX_RANK = 8
};

// The numbers in these enumerations are the schema's.
enum {
    YOCO_TFLITE_FLOAT32 = 0,
    YOCO_TFLITE_INT32 = 2,
    YOCO_TFLITE_UINT8 = 3,
    YOCO_TFLITE_INT8 = 9
};
enum { YOCO_TFLITE_SAME, YOCO_TFLITE_VALID };
enum { YOCO_FUSED_NONE, YOCO_FUSED_RELU, YOCO_FUSED_RELU_N1_TO_1, YOCO_FUSED_RELU6 };
enum {
    YOCO_TFLITE_ADD = 0,
    YOCO_TFLITE_AVERAGE_POOL_2D = 1,
    YOCO_TFLITE_CONCATENATION = 2,
    YOCO_TFLITE_CONV_2D = 3,
    YOCO_TFLITE_DEPTHWISE_CONV_2D = 4,
    YOCO_TFLITE_MAX_POOL_2D = 17,
    YOCO_TFLITE_MUL = 18,
    YOCO_TFLITE_CUSTOM = 32,
    YOCO_TFLITE_PAD = 34,
    YOCO_TFLITE_PRELU = 54,
    YOCO_TFLITE_MAXIMUM = 55,
    YOCO_TFLITE_RESIZE_NEAREST_NEIGHBOR = 97,
    YOCO_TFLITE_LEAKY_RELU = 98,
    YOCO_TFLITE_QUANTIZE = 114
};

// All the options of those ops. An op has only some; the others are 0.
typedef enum {
    YOCO_OPTION_PADDING,
    YOCO_OPTION_STRIDE_X,
    YOCO_OPTION_STRIDE_Y,
    YOCO_OPTION_DILATION_X,
    YOCO_OPTION_DILATION_Y,
    YOCO_OPTION_WINDOW_X,
    YOCO_OPTION_WINDOW_Y,
    YOCO_OPTION_DEPTH_MULTIPLIER,
    YOCO_OPTION_ACTIVATION,
    YOCO_OPTION_AXIS,
    YOCO_OPTION_ALIGN_CORNERS,
    YOCO_OPTION_HALF_PIXEL,
    YOCO_OPTION_ALPHA, // a float's bits
    YOCO_OPTION_COUNT
} YocoTfliteOption;

// Its vectors hold little-endian bytes, as the file does.
typedef struct {
    const char *name;
    int type, rank, shape[YOCO_TFLITE_MAX_RANK];
    YocoFlatVector data;        // of bytes; empty unless the tensor is a constant
    YocoFlatVector scales;      // of floats: none, one, or one for each index along `scale_axis`
    YocoFlatVector zero_points; // of 64-bit integers
    int scale_axis;
    bool is_dynamic; // a dimension besides the batch is left open
    bool is_sparse;
} YocoTfliteTensor;

// Indices of tensors. An op's input that is left out is -1.
typedef struct {
    int count, items[YOCO_TFLITE_MAX_OPERANDS];
} YocoTfliteList;

typedef struct {
    int code, version;
    const char *custom_name;
    YocoTfliteList inputs, outputs;
    int32_t options[YOCO_OPTION_COUNT];
} YocoTfliteOp;

// Start from {0}. Of a file with several subgraphs, this is the first.
typedef struct {
    YocoTfliteTensor *tensors;
    YocoTfliteOp *ops;
    size_t tensor_count, tensor_capacity, op_count, op_capacity, subgraph_count;
    YocoTfliteList inputs, outputs;
    YocoFlatVector description; // a YocoDescription's JSON; empty in other people's files
    void **blocks;              // the memory that it owns
    size_t block_count, block_capacity;
} YocoTflite;

// After either, the model must be freed, even on failure. Every index in it is in range, but
// whether the ops suit their tensors is for its user to check. Parsing borrows the bytes.
bool yoco_tflite_read(const char *path, YocoTflite *model, YocoError *error);
bool yoco_tflite_parse(const uint8_t *bytes, size_t size, YocoTflite *model, YocoError *error);
bool yoco_tflite_write(const YocoTflite *model, YocoBuffer *file, YocoError *error);
void yoco_tflite_free(YocoTflite *model);

const char *yoco_tflite_op_name(const YocoTfliteOp *op);
const char *yoco_tflite_type_name(int type);
// The product of the dimensions, which need not fit in an integer.
double yoco_tflite_count(const YocoTfliteTensor *tensor);
// Appends "int8 [1,13,13,24]".
void yoco_tflite_describe(const YocoTfliteTensor *tensor, YocoBuffer *text);

// 0 where there is none. A single scale or zero point serves every index.
float yoco_tflite_scale(const YocoTfliteTensor *tensor, size_t index);
int64_t yoco_tflite_zero_point(const YocoTfliteTensor *tensor, size_t index);

// An op's input, or NULL if it has none there.
const YocoTfliteTensor *yoco_tflite_input(const YocoTflite *model, const YocoTfliteOp *op,
                                          int position);

// How many pixels SAME padding puts before a side of `size`. Any odd one goes after it.
int yoco_tflite_same_padding(int size, int window, int stride);

// ---- Building ----

// Zeroed bytes that last as long as the model.
uint8_t *yoco_tflite_allocate(YocoTflite *model, size_t size, YocoError *error);
// Gives a tensor `count` scales, all with one zero point.
bool yoco_tflite_set_scales(YocoTflite *model, YocoTfliteTensor *tensor, const float *scales,
                            size_t count, int zero_point, YocoError *error);
// The new tensor's index, or -1.
int yoco_tflite_add_tensor(YocoTflite *model, const YocoTfliteTensor *tensor, YocoError *error);
bool yoco_tflite_add_op(YocoTflite *model, const YocoTfliteOp *op, YocoError *error);

#endif
