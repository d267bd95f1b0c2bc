// The model that a run starts from: --arch and --init.
#ifndef YOCO_APPS_TRAINING_START_H
#define YOCO_APPS_TRAINING_START_H

#include "models/training/trainer.h"

// `architecture` and `init` are the flags' values, or NULL. Sets the recipe's architecture to the
// model's own text. Says which layers were not loaded, and exits on failure.
YocoModel *starting_model(YocoRecipe *recipe, const char *architecture, const char *init,
                          const YocoDataset *source, YocoPool *pool);

#endif
