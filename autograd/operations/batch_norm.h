// What batch norm shares with the convolutions that it is fused with.
#ifndef YOCO_AUTOGRAD_BATCH_NORM_H
#define YOCO_AUTOGRAD_BATCH_NORM_H

#include "autograd/graph.h"

// A batch norm node's saved memory. The forward pass is scale * z + shift for each channel, and
// the backward pass scale * g + tilt * z + offset.
typedef struct {
    double *sums;                         // [2,C]: see YocoWriter
    double *mean, *inverse_deviation;     // [C]
    float *scale, *shift, *tilt, *offset; // [C]
} YocoNormState;

YocoNormState yoco_norm_state(const YocoNode *norm);

bool yoco_norm_uses_batch(const YocoNode *norm, const YocoRun *run);

// Sets the state's scale and shift; from its sums if the batch's statistics are used.
void yoco_norm_update(YocoNode *norm, const YocoRun *run);

// The normalised and activated input, and the gradient of that input.
YocoReader yoco_norm_reader(const YocoNode *norm);
YocoReader yoco_norm_gradient_reader(const YocoNode *norm);

#endif
