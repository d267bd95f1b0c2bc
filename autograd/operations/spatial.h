// Depthwise convolution and max pooling, which Darknet's small networks need. Both take x
// [N,H,W,C] and give [N,H/stride,W/stride,C], rounded up; ops/spatial.h says where windows lie.
#ifndef YOCO_AUTOGRAD_SPATIAL_H
#define YOCO_AUTOGRAD_SPATIAL_H

#include "autograd/graph.h"
#include "ops/spatial.h"

// Inputs are in the order of the arguments below. Both have settings.size and settings.stride.
extern const YocoOp yoco_depthwise_op, yoco_max_pool_op;

// weights [size,size,1,C] with an odd size, bias [1,1,1,C] or NULL.
YocoNode *yoco_depthwise(YocoGraph *graph, YocoNode *x, YocoNode *weights, YocoNode *bias,
                         int stride);

YocoNode *yoco_max_pool(YocoGraph *graph, YocoNode *x, int size, int stride);

YocoSlidingWindow yoco_window_of(const YocoNode *node);

#endif
