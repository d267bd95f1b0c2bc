// What the runner turns a model into: a list of steps over maps in one block of memory.
//
//     lower.c     checks each op, and makes a step of it
//     plan.c      fuses steps, and lays out the memory
//     pack.c      rearranges a convolution's weights
//     addition.c  finds a short way to an ADD's results
//     execute.c   runs the steps, tile by tile
//     tile.c      takes one tile through the activation and the addition, and stores it
//
// tpu/winograd/ runs 3 x 3 convolutions with a quarter of the products.
//
// Two ideas remove most of the ops. A map is stored inside a border of zeros as wide as any reader
// needs, so PAD is only a larger view of it, and a convolution has no edge cases. And any chain of
// ops on single values is a table of 256 bytes.
#ifndef YOCO_TPU_PROGRAM_H
#define YOCO_TPU_PROGRAM_H

#include "tpu/runner.h"
#include "tpu/winograd/winograd.h"

typedef struct {
    int top, bottom, left, right;
} YocoMargins;

// A tensor that is computed. There is one for each of the model's tensors, at the same index.
typedef struct YocoMap YocoMap;
struct YocoMap {
    YocoShape shape;
    float scale;
    int zero; // the byte that stands for 0

    YocoMap *owner; // it is that map with `padding`; often itself. NULL until an op has written it
    YocoMargins padding;
    YocoMap *source; // each of its bytes is `table` at that map's byte; often itself
    uint8_t table[256];

    // These three are an owner's.
    YocoMargins border;
    int readers;
    size_t writer; // the step

    uint8_t *pixels;
    size_t row_stride;
};

typedef enum {
    YOCO_STEP_CONVOLVE,
    YOCO_STEP_CONVOLVE_DEPTHWISE,
    YOCO_STEP_WINOGRAD,
    YOCO_STEP_POOL,
    YOCO_STEP_RESIZE,
    YOCO_STEP_COPY,
    YOCO_STEP_REMOVED
} YocoStepKind;

typedef struct {
    float scales[2], output_scale; // of the step's own result, of the shortcut, and of their sum
    int zeros[2];
    YocoByteRange range;
    YocoPlane plane;
    uint8_t *cases; // [256, 256], or NULL if the plane gives them all
} YocoInt8Addition;

// Sets the last two fields from the others.
bool yoco_addition_prepare(YocoInt8Addition *addition, YocoError *error);

// output = table[kind(input)] + shortcut, leaving out whatever is NULL.
typedef struct {
    YocoStepKind kind;
    YocoMap *input, *output, *shortcut;
    int first_channel, channels; // of the output; a part of them in a concatenation
    const uint8_t *table;
    YocoInt8Addition addition;

    int window_height, window_width, stride_y, stride_x;
    YocoMargins padding;
    bool aligns_corners, centres_pixels; // when resizing

    // A convolution's. The two tensors are only for packing.
    const YocoTfliteTensor *weights, *bias;
    float output_scale;
    YocoByteRange range;
    uint8_t *panels;
    int group_size; // of the patches that Winograd takes at once
} YocoInt8Step;

typedef struct YocoProgram {
    YocoPool *pool;
    const YocoInt8Kernels *kernels;
    const YocoWinogradKernels *winograd;
    YocoMap *maps, *input, *outputs[YOCO_TFLITE_MAX_OPERANDS];
    YocoInt8Step *steps;
    size_t map_count, step_count, step_capacity;
    uint8_t *memory, *packed;
    int32_t *scratch;    // for Winograd
    size_t scratch_size; // of each thread's part
} YocoProgram;

bool yoco_program_lower(YocoProgram *program, const YocoTflite *model, YocoError *error);

static inline bool yoco_step_convolves(const YocoInt8Step *step) {
    return step->kind == YOCO_STEP_CONVOLVE || step->kind == YOCO_STEP_CONVOLVE_DEPTHWISE ||
           step->kind == YOCO_STEP_WINOGRAD;
}

static inline int yoco_span(int channels) {
    return channels <= YOCO_LEAST_SPAN  ? YOCO_LEAST_SPAN
           : channels <= YOCO_PANEL / 2 ? YOCO_PANEL / 2
                                        : YOCO_PANEL;
}

// The kernel's steps along one row of a convolution's window.
static inline size_t yoco_row_steps(const YocoInt8Step *step) {
    size_t bytes = (size_t)step->window_width * step->input->shape.channels;
    return step->kind == YOCO_STEP_CONVOLVE ? YOCO_DIVIDE_UP(bytes, YOCO_DOT)
                                            : (size_t)step->window_width;
}

static inline size_t yoco_pair_count(const YocoInt8Step *step) {
    return YOCO_DIVIDE_UP((size_t)step->input->shape.channels, 2);
}

// Whether all of a convolution's sums are within Winograd's limit, for any input.
bool yoco_sums_suit_winograd(const YocoInt8Step *step);
// The bytes that the first `channels` of a convolution take when packed.
uint64_t yoco_packed_size(const YocoInt8Step *step, int channels);
// Fills step->panels.
void yoco_pack_weights(const YocoProgram *program, YocoInt8Step *step);

// Turns the convolutions that gain by it into Winograd steps, and allocates their scratch space.
bool yoco_winograd_plan(YocoProgram *program, YocoError *error);
void yoco_winograd_run(const YocoProgram *program, const YocoInt8Step *step);

#endif
