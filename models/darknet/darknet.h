// Darknet's networks as our models: the graph from a .cfg, and the parameters from a .weights file.
#ifndef YOCO_MODELS_DARKNET_H
#define YOCO_MODELS_DARKNET_H

#include "models/darknet/cfg.h"
#include "models/model.h"

// Builds the graph from model->architecture, a canonical .cfg. The classes and the input's size
// follow the model's description, and the text is rewritten to say so.
bool yoco_darknet_build(YocoModel *model, YocoError *error);

// The model of a .cfg with its weights. Without `weights_path` they are zero, and without
// `names_path` the classes are called class0, class1 and so on.
YocoModel *yoco_darknet_load(const char *cfg_path, const char *weights_path, const char *names_path,
                             YocoError *error);

#endif
