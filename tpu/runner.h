// Runs an int8 TFLite model, to the same bytes as TFLite's reference kernels, on any instruction
// set and any number of threads. Plan once, then run with no allocation.
//
// It takes one input, and tensors [1,H,W,C] of int8. Its ops are those of a YOLO: CONV_2D,
// DEPTHWISE_CONV_2D, MAX_POOL_2D, PAD, ADD, CONCATENATION, RESIZE_NEAREST_NEIGHBOR, and the
// activations made of LEAKY_RELU, QUANTIZE, MUL by one number and MAXIMUM.
#ifndef YOCO_TPU_RUNNER_H
#define YOCO_TPU_RUNNER_H

#include "ops/tensor.h"
#include "ops/threads/cpu.h"
#include "tpu/tflite.h"

typedef struct {
    YocoShape shape;
    float scale;
    int zero_point;
    int8_t *values;
} YocoInt8Tensor;

typedef struct {
    YocoInt8Tensor input; // fill it, run, and read the outputs
    YocoInt8Tensor outputs[YOCO_TFLITE_MAX_OPERANDS];
    int output_count;
    double multiply_adds, weight_bytes;
    const char *instructions; // the name of the kernels in use
    struct YocoProgram *program;
} YocoRunner;

// Borrows the CPU's pool, but needs nothing of the model afterwards.
YocoRunner *yoco_runner_create(const YocoTflite *model, const YocoCpu *cpu, YocoError *error);
void yoco_runner_run(YocoRunner *runner);
void yoco_runner_free(YocoRunner *runner);

// From real numbers into the input, and from an output to real numbers.
void yoco_runner_set_input(YocoRunner *runner, const float *values);
void yoco_runner_get_output(const YocoRunner *runner, int index, float *values);

#endif
