// The names of a Darknet network's classes, which its .cfg only counts.
#ifndef YOCO_MODELS_NAMES_H
#define YOCO_MODELS_NAMES_H

#include "ops/base/file.h"

// Reads exactly `count` names, by the rules of a data set's classes.txt. With no `path` they are
// class0, class1 and so on. Free `names` even after a failure.
bool yoco_darknet_names(const char *path, int count, YocoStrings *names, YocoError *error);

#endif
