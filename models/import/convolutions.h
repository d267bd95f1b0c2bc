// A model as the list of convolutions that other programs store: conv0, conv1 and so on.
#ifndef YOCO_MODELS_CONVOLUTIONS_H
#define YOCO_MODELS_CONVOLUTIONS_H

#include "models/model.h"

// A convolution's parameters, in the model's order. One with no batch norm has just the first two.
enum { YOCO_WEIGHT, YOCO_BIAS, YOCO_SCALE = YOCO_BIAS, YOCO_SHIFT, YOCO_MEAN, YOCO_VARIANCE };

//     for (YocoModelLayer layer = {0}; yoco_next_layer(model, &layer);)
typedef struct {
    YocoParameter **parameters;
    int parameter_count;
    int number;
    int head; // whose output it is, or -1
} YocoModelLayer;

bool yoco_next_layer(const YocoModel *model, YocoModelLayer *layer);

// Darknet and PyTorch keep weights as [filters,inputs,size,size]. Given a parameter that holds
// them in that order, this puts them in ours. Its values move, so no plan may be using them.
bool yoco_move_filters_last(YocoParameter *weight, YocoError *error);

#endif
