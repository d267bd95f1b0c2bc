// Starting a model from weights that were trained elsewhere.
#ifndef YOCO_MODELS_PRETRAINED_H
#define YOCO_MODELS_PRETRAINED_H

#include "models/model.h"

// Copies into `model` each layer that the file has under the same name and shape, and appends the
// names of the others to `not_loaded`. Fails if nothing fits.
bool yoco_load_pretrained(YocoModel *model, const char *path, YocoStrings *not_loaded,
                          YocoError *error);

#endif
