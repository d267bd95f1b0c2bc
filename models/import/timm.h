// timm's darknet53: the same 52 convolutions as YOLOv3's backbone, under PyTorch's names. It was
// trained with a leaky slope of 0.01 on images normalised by ImageNet's mean and deviation.
#ifndef YOCO_MODELS_TIMM_H
#define YOCO_MODELS_TIMM_H

#include "models/model.h"

#define YOCO_TIMM_SLOPE 0.01f

bool yoco_is_timm_file(const YocoTensorFile *file);

// Fills the whole backbone or fails, and sets loaded[n] for each of its convolutions.
bool yoco_timm_load(const YocoTensorFile *file, YocoModel *model, bool *loaded, YocoError *error);

#endif
