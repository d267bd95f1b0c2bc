// Layers: an op together with the parameters that it owns. A layer called "conv3" names them
// "conv3.weight", "conv3.bias" and so on, which is how a model file finds them again.
#ifndef YOCO_NN_LAYERS_H
#define YOCO_NN_LAYERS_H

#include "autograd/operations.h"

// Makes "<name>.weight" [size,size,inputs,filters], which decays and starts uniform within
// ±1/sqrt(size * size * inputs).
YocoNode *yoco_weights(YocoGraph *graph, const char *name, int size, int inputs, int filters);

// Makes "<name>.<role>" [1,1,1,channels], which starts at `value`.
YocoNode *yoco_channel_parameter(YocoGraph *graph, const char *name, const char *role, int channels,
                                 float value);

// Owns weight, and bias if asked.
YocoNode *yoco_convolution_layer(YocoGraph *graph, const char *name, YocoNode *x, int filters,
                                 int size, int stride, bool has_bias);

// Owns scale and shift, and the statistics mean and variance.
YocoNode *yoco_batch_norm_layer(YocoGraph *graph, const char *name, YocoNode *x, float epsilon);

// [N,1,1,C] to [N,1,1,outputs]: a 1x1 convolution of a one-pixel image. Owns weight and bias.
YocoNode *yoco_linear_layer(YocoGraph *graph, const char *name, YocoNode *x, int outputs);

// Gives the parameters from number `first` on their initial values, which depend only on the seed
// and the parameter's name.
void yoco_initialise(YocoGraph *graph, size_t first, uint64_t seed, YocoPool *pool);

bool yoco_parameter_is_finite(const YocoParameter *parameter);

// How many values the optimiser could train, frozen or not.
size_t yoco_count_weights(const YocoGraph *graph);

#endif
