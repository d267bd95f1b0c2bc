// `yoco convert` for a network: Darknet's files, or one of our models, as a .safetensors file.
#ifndef YOCO_APPS_CONVERT_MODEL_H
#define YOCO_APPS_CONVERT_MODEL_H

#include "ops/base/file.h"

typedef struct {
    const char *names, *fit; // NULL if not given
    bool half;
} ModelOptions;

// `inputs` is a model or checkpoint, or a .cfg, its weights and perhaps names. Exits on failure.
void convert_model(const YocoStrings *inputs, const char *output, ModelOptions options);

#endif
