// From a float detector to an int8 TFLite model that the Edge TPU's compiler takes. Show the
// quantiser some images, which need no labels, so that it learns each tensor's range; then emit.
#ifndef YOCO_TPU_QUANTISER_H
#define YOCO_TPU_QUANTISER_H

#include "models/model.h"
#include "tpu/tflite.h"

typedef struct YocoQuantiser YocoQuantiser;

// For inputs of one size. Borrows the model and the CPU's pool.
YocoQuantiser *yoco_quantiser_create(const YocoModel *model, const YocoCpu *cpu, int height,
                                     int width, YocoError *error);
void yoco_quantiser_free(YocoQuantiser *quantiser);

// Shows it an image just as the detector would prepare it. A model that works in tiles sees up to
// `most_tiles` places in a large image. `sun` is as for yoco_detect; with NaN, sides take turns.
bool yoco_quantiser_observe_file(YocoQuantiser *quantiser, const char *path, bool ignores_exif,
                                 double sun, int most_tiles, YocoError *error);
// Shows it an input [height, width, channels] that is prepared already.
void yoco_quantiser_observe(YocoQuantiser *quantiser, const float *input);

// Free the result even on failure.
bool yoco_quantiser_emit(const YocoQuantiser *quantiser, YocoTflite *result, YocoError *error);

#endif
