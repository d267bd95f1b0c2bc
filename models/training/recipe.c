#include "models/training/recipe.h"

#include <math.h>

const char *const yoco_schedule_names[] = {"cosine", "paper", NULL};
const char *const yoco_loss_names[] = {"paper", "iou", NULL};
const char *const yoco_augmentation_names[] = {"none", "plain", "terrain", "paper", NULL};

YocoRecipe yoco_default_recipe(void) {
    return (YocoRecipe){.architecture = "nano",
                        .size = 192,
                        .batch = 16,
                        .accumulate = 1,
                        .steps = 4000,
                        .rate = 4e-3,
                        .lambdas = {0.01, 0.01, 0.01, 0.01},
                        .self_training = 0.6,
                        .target_sun = NAN,
                        .schedule = YOCO_SCHEDULE_COSINE,
                        .loss = YOCO_LOSS_IOU,
                        .augmentation = YOCO_AUGMENT_TERRAIN,
                        .fit = YOCO_FIT_NATIVE,
                        .normalisation = YOCO_NORMALISE_IMAGE,
                        .sun_on_left = true};
}

YocoRecipe yoco_paper_recipe(void) {
    return (YocoRecipe){.architecture = "yolov3",
                        .size = 416,
                        .batch = 32,
                        .accumulate = 1,
                        .epochs = 100,
                        .rate = 1e-3,
                        .lambdas = {1, 1, 1, 1},
                        .target_sun = NAN,
                        .schedule = YOCO_SCHEDULE_PAPER,
                        .loss = YOCO_LOSS_PAPER,
                        .augmentation = YOCO_AUGMENT_PAPER,
                        .fit = YOCO_FIT_LETTERBOX,
                        .normalisation = YOCO_NORMALISE_NONE};
}

void yoco_recipe_write(const YocoRecipe *recipe, YocoBuffer *json) {
    const double *lambdas = recipe->lambdas;
    yoco_buffer_print(json, "  \"arch\": ");
    yoco_json_write_string(json, recipe->architecture);
    yoco_buffer_print(
        json,
        ",\n  \"size\": %d,\n  \"batch\": %d,\n  \"accumulate\": %d,\n  \"epochs\": %d,\n"
        "  \"steps\": %d,\n  \"seed\": %d,\n  \"rate\": %.15g,\n"
        "  \"lambda\": \"%.15g,%.15g,%.15g,%.15g\",\n  \"sun\": ",
        recipe->size, recipe->batch, recipe->accumulate, recipe->epochs, recipe->steps,
        recipe->seed, recipe->rate, lambdas[0], lambdas[1], lambdas[2], lambdas[3]);
    yoco_json_write_number(json, recipe->target_sun);
    yoco_buffer_print(json, ",\n  \"self-train\": %.15g", recipe->self_training);
    yoco_buffer_print(json,
                      ",\n  \"schedule\": \"%s\",\n  \"loss\": \"%s\",\n  \"augment\": \"%s\",\n"
                      "  \"fit\": \"%s\",\n  \"normalise\": \"%s\",\n  \"lighting\": \"%s\"",
                      yoco_schedule_names[recipe->schedule], yoco_loss_names[recipe->loss],
                      yoco_augmentation_names[recipe->augmentation], yoco_fit_names[recipe->fit],
                      yoco_normalisation_names[recipe->normalisation],
                      recipe->sun_on_left ? "left" : "any");
    if (recipe->stretch[0] != recipe->stretch[1])
        yoco_buffer_print(json, ",\n  \"stretch\": \"%.17g,%.17g\"", recipe->stretch[0],
                          recipe->stretch[1]);
    else
        yoco_buffer_print(json, ",\n  \"stretch\": null");
}
