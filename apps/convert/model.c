#include "apps/convert/model.h"

#include <stdio.h>
#include <string.h>

#include "apps/files/networks.h"
#include "apps/files/output_names.h"
#include "models/darknet/darknet.h"

static bool is_names(const char *path) {
    return yoco_path_has_extension(path, ".names") || yoco_path_has_extension(path, ".txt") ||
           yoco_path_has_extension(path, ".yaml") || yoco_path_has_extension(path, ".yml");
}

// The files may come in any order. Weights have no fixed ending: darknet53.conv.74, x.backup.
static YocoModel *open_darknet(const YocoStrings *inputs, const char *names) {
    const char *cfg = NULL, *weights = NULL;
    bool repeated = false;
    for (size_t i = 0; i < inputs->count; i++) {
        const char *path = inputs->items[i];
        const char **role = yoco_path_has_extension(path, ".cfg") ? &cfg
                            : is_names(path)                      ? &names
                                                                  : &weights;
        repeated |= *role != NULL;
        *role = path;
    }
    if (!cfg || !weights || repeated)
        fail_usage("a Darknet network is X.cfg X.weights [X.names], one of each");
    YocoError error;
    YocoModel *model = yoco_darknet_load(cfg, weights, names, &error);
    require(model, &error);
    if (!names)
        say("no .names file was given, so the classes are called class0, class1 and so on");
    return model;
}

void convert_model(const YocoStrings *inputs, const char *output, ModelOptions options) {
    if (strcmp(output, "-") == 0)
        fail_usage("a model is written to a file, not to standard output");
    for (size_t i = 0; i < inputs->count; i++)
        refuse_to_overwrite(inputs->items[i], output);
    refuse_to_overwrite(options.names, output);
    const char *first = inputs->items[0];
    bool is_darknet = inputs->count > 1 || yoco_path_has_extension(first, ".cfg") ||
                      yoco_path_has_extension(first, ".weights");
    if (options.names && !is_darknet)
        fail_usage("--names is for Darknet's files; %s names its own classes", first);

    YocoModel *model = is_darknet ? open_darknet(inputs, options.names) : open_model(first);
    if (options.fit)
        model->description.fit = (YocoFit)yoco_find_name(yoco_fit_names, options.fit);
    YocoError error;
    require(yoco_model_save(model, output, options.half, &error), &error);
    printf("%s: %d layers, %zu classes, %d x %d px, fit %s, %s\n", output, model->convolution_count,
           model->description.classes.count, model->description.width, model->description.height,
           yoco_fit_names[model->description.fit], options.half ? "fp16" : "fp32");
    yoco_model_free(model);
}
