#include "apps/training/start.h"

#include "apps/command.h"
#include "models/import/pretrained.h"

YocoModel *starting_model(YocoRecipe *recipe, const char *architecture, const char *init,
                          const YocoDataset *source, YocoPool *pool) {
    YocoError error;
    if (architecture)
        recipe->architecture = architecture;
    YocoModel *model = yoco_recipe_model(recipe, source, pool, &error);
    require(model, &error);
    recipe->architecture = model->architecture;
    YocoStrings not_loaded = {0};
    require(!init || yoco_load_pretrained(model, init, &not_loaded, &error), &error);
    for (size_t i = 0; i < not_loaded.count; i++)
        say("not loaded: %s", not_loaded.items[i]);
    yoco_strings_free(&not_loaded);
    return model;
}
