// What convolution shares with depthwise convolution.
#ifndef YOCO_AUTOGRAD_CONVOLUTION_H
#define YOCO_AUTOGRAD_CONVOLUTION_H

#include "autograd/graph.h"

// Adds to the gradient of the node's third input, the bias [1,1,1,C], if it has one that trains.
// Takes 4 * C floats of node->saved, as a writer's sums, and yoco_copy_scratch(C) of scratch.
void yoco_bias_backward(YocoNode *node, const YocoRun *run, const YocoReader *output_gradient);

#endif
