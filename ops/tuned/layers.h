// One item of each small kernel's parallel loop.
#ifndef YOCO_OPS_TUNED_LAYERS_H
#define YOCO_OPS_TUNED_LAYERS_H

#include "ops/layers.h"
#include "ops/simd/dispatch.h"

enum { YOCO_FLOATS_AN_ITEM = 8192 };

typedef struct {
    const float *from;
    float *to;
    YocoShape shape; // of the layer's input
    size_t count;
    int scale;
    float factor, drop_rate;
    uint32_t key;
    const YocoAdamStep *adam;
} YocoLayerJob;

typedef struct {
    YocoTask *upsample_forward, *upsample_backward;         // an item is a row of the input
    YocoTask *average_pool_forward, *average_pool_backward; // an image
    YocoTask *add_scaled, *zero, *adam;                     // YOCO_FLOATS_AN_ITEM elements
} YocoLayerKernels;
YOCO_SIMD_DECLARE(YocoLayerKernels, yoco_layer_kernels);

#endif
