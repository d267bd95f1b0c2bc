// The terrain model that is built into the library. docs/model-card.md describes it.
#ifndef YOCO_MODELS_SHIPPED_H
#define YOCO_MODELS_SHIPPED_H

#include "models/model.h"

YocoModel *yoco_shipped_model(YocoError *error);

#endif
