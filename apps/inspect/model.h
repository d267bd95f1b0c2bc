// `yoco inspect` for a network: a model, a checkpoint, Darknet's .cfg or weights, or timm's file.
#ifndef YOCO_APPS_INSPECT_MODEL_H
#define YOCO_APPS_INSPECT_MODEL_H

#include <stdbool.h>

// By its name.
bool path_is_model(const char *path);

// Reads every weight of a model, so it also finds a damaged one. Exits on failure.
void inspect_model(const char *path);

#endif
