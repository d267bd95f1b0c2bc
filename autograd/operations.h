// The ops that come with the engine. Each lives in operations/, with its shape rule, its forward
// pass and its backward pass side by side.
#ifndef YOCO_AUTOGRAD_OPERATIONS_H
#define YOCO_AUTOGRAD_OPERATIONS_H

#include "autograd/graph.h"
#include "ops/convolution.h"

// For code that walks a graph: `node->op == &yoco_add_op`. A node's inputs are in the order of
// the arguments below, and the constants are in node->settings under the same names.
extern const YocoOp yoco_convolution_op, yoco_batch_norm_op, yoco_leaky_relu_op, yoco_add_op,
    yoco_concatenate_op, yoco_upsample_op, yoco_reversal_op;

// x [N,H,W,C], weights [size,size,C,F], bias [1,1,1,F] or NULL. Gives [N,H/stride,W/stride,F],
// rounded up. The size is 1 or 3 and the stride 1 or 2.
YocoNode *yoco_convolution(YocoGraph *graph, YocoNode *x, YocoNode *weights, YocoNode *bias,
                           int stride);
YocoConvolution yoco_convolution_of(const YocoNode *node);

// (x - mean) / sqrt(variance + epsilon) * scale + shift, all four [1,1,1,C]. While `scale` trains,
// the batch's own mean and variance are used, and the stored ones follow them at `rate`.
YocoNode *yoco_batch_norm(YocoGraph *graph, YocoNode *x, YocoNode *scale, YocoNode *shift,
                          YocoNode *mean, YocoNode *variance, float epsilon, float rate);

// x if x > 0, else slope * x, for a slope from 0 (ReLU) to 1.
YocoNode *yoco_leaky_relu(YocoGraph *graph, YocoNode *x, float slope);

YocoNode *yoco_add(YocoGraph *graph, YocoNode *a, YocoNode *b);

// weights[0] * terms[0] + weights[1] * terms[1] + ..., all of one shape.
YocoNode *yoco_weighted_sum(YocoGraph *graph, YocoNode *const *terms, const float *weights,
                            int count);

// Along the channels.
YocoNode *yoco_concatenate(YocoGraph *graph, YocoNode *const *parts, int count);

// Nearest neighbour: [N,H,W,C] to [N,H*stride,W*stride,C].
YocoNode *yoco_upsample(YocoGraph *graph, YocoNode *x, int stride);

// [N,H,W,C] to [N,1,1,C].
YocoNode *yoco_average_pool(YocoGraph *graph, YocoNode *x);

// In training, zeroes each value with probability `rate` and scales up the rest.
YocoNode *yoco_dropout(YocoGraph *graph, YocoNode *x, float rate);

// Gives x, but passes back the gradient times -strength, [1,1,1,1] (Ganin and Lempitsky).
YocoNode *yoco_reverse_gradient(YocoGraph *graph, YocoNode *x, YocoNode *strength);

// The mean over all logits of -t log(p) - (1 - t) log(1 - p), where p = sigmoid(logit) and
// targets t has the logits' shape. Gives [1,1,1,1].
YocoNode *yoco_binary_cross_entropy(YocoGraph *graph, YocoNode *logits, YocoNode *targets);

// The mean of -log softmax(logits)[label], for logits [N,1,1,classes] and labels [N,1,1,1].
YocoNode *yoco_softmax_cross_entropy(YocoGraph *graph, YocoNode *logits, YocoNode *labels);

#endif
