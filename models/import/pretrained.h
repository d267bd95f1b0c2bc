// Starting a model from weights that were trained elsewhere. Only weights carry over: the step
// count and the optimiser's state never do.
#ifndef YOCO_MODELS_PRETRAINED_H
#define YOCO_MODELS_PRETRAINED_H

#include "models/darknet/weights.h"

typedef enum { YOCO_FROM_MODEL, YOCO_FROM_DARKNET, YOCO_FROM_TIMM } YocoOrigin;

typedef struct {
    const char *path; // borrowed
    YocoOrigin origin;
    YocoBuffer bytes;
    YocoTensorFile tensors;     // timm's, or a model's
    YocoModel *model;           // one of ours
    YocoDarknetWeights darknet; // or Darknet's
} YocoPretrained;

// The contents tell which kind of file it is. Errors name the path. Close it even after a failure.
bool yoco_pretrained_open(const char *path, YocoPretrained *file, YocoError *error);
void yoco_pretrained_close(YocoPretrained *file);

// A new model like `wanted`, but for what the file's weights depend on: the normalisation and,
// unless a .cfg states them, the channels, anchors and slope. It has each of the file's layers that
// fits, and random weights from `seed` elsewhere; `not_loaded` receives the list of those, such as
// "conv52 to conv74", and stays empty if there are none. Fails if nothing fits.
YocoModel *yoco_pretrained_model(const YocoPretrained *file, const YocoModel *wanted, uint64_t seed,
                                 YocoPool *pool, YocoBuffer *not_loaded, YocoError *error);

#endif
