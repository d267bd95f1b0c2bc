// Everything that decides what a training run computes, apart from its data.
#ifndef YOCO_MODELS_RECIPE_H
#define YOCO_MODELS_RECIPE_H

#include "models/network/objective.h"

typedef enum {
    YOCO_SCHEDULE_COSINE, // one stage of AdamW with a warm-up, and averaged weights
    YOCO_SCHEDULE_PAPER   // Adam: the heads alone, then all layers with plateau decay and early
                          // stopping
} YocoSchedule;

typedef struct {
    const char *architecture; // borrowed
    int size;                 // of the square input, in pixels
    int batch;                // source images a step; as many target images join them
    int accumulate;           // the batch is run in this many parts, to save memory
    int epochs, steps;        // one of them is 0
    int seed;
    double rate;
    double lambdas[YOCO_DISCRIMINATORS];
    double self_training; // the weight of the model's own labels for the target; 0 for none
    double target_sun;    // degrees, or NaN
    YocoSchedule schedule;
    YocoLossKind loss;
    YocoAugmentation augmentation;
    YocoFit fit;
    YocoNormalisation normalisation;
    double stretch[2]; // black and white in deep images; if equal, each image gives its own
    bool sun_on_left;  // holds only if every source image's sun is known
} YocoRecipe;

// What measures best, and section 6.1 of the paper.
YocoRecipe yoco_default_recipe(void);
YocoRecipe yoco_paper_recipe(void);

// The words for the enumerations, in their order and ending with NULL.
extern const char *const yoco_schedule_names[], *const yoco_loss_names[],
                                                    *const yoco_augmentation_names[];

// Appends the recipe as members of a JSON object, named like the flags that set them.
void yoco_recipe_write(const YocoRecipe *recipe, YocoBuffer *json);

#endif
