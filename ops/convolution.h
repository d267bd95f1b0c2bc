// Convolution, padded with size / 2 zeros on each side:
//
//     output[n,y,x,f] = sum over i, j, c of
//                       input[n, y*stride + i - size/2, x*stride + j - size/2, c] *
//                       weights[i,j,c,f]
//
// convolution_naive.c spells this out. ops/tuned/ gives the same answers, to rounding, much faster.
#ifndef YOCO_OPS_CONVOLUTION_H
#define YOCO_OPS_CONVOLUTION_H

#include "ops/pixels.h"

typedef struct {
    YocoShape input;
    int filters;
    int size, stride; // 1 or 3, and 1 or 2
} YocoConvolution;

static inline YocoShape yoco_convolution_output(const YocoConvolution *layer) {
    return (YocoShape){layer->input.batch, (layer->input.height - 1) / layer->stride + 1,
                       (layer->input.width - 1) / layer->stride + 1, layer->filters};
}

// The definition, summed in double precision. The backward pass overwrites both gradients.
void yoco_convolution_naive_forward(const YocoConvolution *layer, const float *input,
                                    const float *weights, float *output);
void yoco_convolution_naive_backward(const YocoConvolution *layer, const float *input,
                                     const float *weights, const float *output_gradient,
                                     float *input_gradient, float *weight_gradient);

// What a pass needs from its caller, in floats, each block on a cache line's edge.
typedef struct {
    size_t packed, scratch;
    const char *algorithm;
    bool bf16;            // under that precision, narrow layers and large tiles stay in fp32
    double multiply_adds; // that the algorithm really does, for each product of the pass
} YocoConvolutionNeeds;

YocoConvolutionNeeds yoco_convolution_needs(const YocoCpu *cpu, const YocoConvolution *layer,
                                            bool backward);

// Rearranges weights [size,size,C,filters] for the forward pass: once for inference, each step
// for training. `scale` [filters], which may be NULL, multiplies them: that folds a batch norm.
void yoco_convolution_pack(const YocoCpu *cpu, const YocoConvolution *layer, const float *weights,
                           const float *scale, float *packed);

void yoco_convolution_forward(const YocoCpu *cpu, const YocoConvolution *layer,
                              const YocoReader *input, const float *packed,
                              const YocoWriter *output, float *scratch);

// Both backward passes at once, since they share their work on the output's gradient. Either
// result may be NULL. `weight_gradient` is added to.
void yoco_convolution_backward(const YocoCpu *cpu, const YocoConvolution *layer,
                               const YocoReader *input, const float *weights,
                               const YocoReader *output_gradient, const YocoWriter *input_gradient,
                               float *weight_gradient, float *scratch);

#endif
