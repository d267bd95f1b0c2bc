#include "apps/training/start.h"

#include "apps/command.h"
#include "models/import/pretrained.h"

// The classes and the heads' filters follow the data.
static char *read_cfg(const char *path, const YocoDataset *source) {
    YocoError error;
    YocoCfg cfg;
    require(yoco_cfg_read(path, (int)source->classes.count, &cfg, &error), &error);
    char *text = yoco_cfg_text(&cfg, &error);
    require(text, &error);
    yoco_cfg_free(&cfg);
    return text;
}

// Frees `wanted`.
static YocoModel *with_weights(const YocoPretrained *file, YocoModel *wanted, int seed,
                               YocoPool *pool) {
    YocoError error;
    YocoBuffer not_loaded = {0};
    YocoModel *model =
        yoco_pretrained_model(file, wanted, (uint64_t)seed, pool, &not_loaded, &error);
    require(model, &error);
    if (not_loaded.size)
        say("%s: not loaded, of %d layers: %s", file->path, model->convolution_count,
            (char *)not_loaded.bytes);
    else
        say("%s: loaded all %d layers", file->path, model->convolution_count);
    if (model->description.normalisation != wanted->description.normalisation)
        say("%s: its weights need --normalise %s, so the run uses that", file->path,
            yoco_normalisation_names[model->description.normalisation]);
    yoco_buffer_free(&not_loaded);
    yoco_model_free(wanted);
    return model;
}

YocoModel *starting_model(YocoRecipe *recipe, const char *architecture, const char *init,
                          const YocoDataset *source, YocoPool *pool) {
    YocoError error;
    YocoPretrained file = {0};
    require(!init || yoco_pretrained_open(init, &file, &error), &error);
    char *cfg_text = NULL;
    if (architecture && yoco_path_has_extension(architecture, ".cfg"))
        recipe->architecture = cfg_text = read_cfg(architecture, source);
    else if (architecture)
        recipe->architecture = architecture;
    else if (init)
        recipe->architecture = file.model ? file.model->architecture : "yolov3";

    if (file.model && recipe->stretch[0] == recipe->stretch[1]) { // no --stretch was given
        recipe->stretch[0] = file.model->description.black;
        recipe->stretch[1] = file.model->description.white;
    }

    YocoModel *model = yoco_recipe_model(recipe, source, pool, &error);
    require(model, &error);
    if (init)
        model = with_weights(&file, model, recipe->seed, pool);
    recipe->architecture = model->architecture;
    recipe->normalisation = model->description.normalisation;
    free(cfg_text);
    yoco_pretrained_close(&file);
    return model;
}
