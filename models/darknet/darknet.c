#include "models/darknet/darknet.h"

#include <string.h>

#include "autograd/operations.h"
#include "autograd/operations/spatial.h"
#include "models/darknet/names.h"
#include "models/darknet/weights.h"

// ---- The graph ----

static YocoNode *build_layer(YocoModel *model, const YocoCfgLayer *layer, YocoNode *const *inputs) {
    YocoGraph *graph = &model->graph;
    YocoNode *x = inputs[0];
    switch (layer->kind) {
    case YOCO_CFG_CONVOLUTIONAL:
        return yoco_model_convolution(model, x,
                                      (YocoBlockShape){layer->channels, layer->size, layer->stride,
                                                       layer->is_depthwise, layer->normalises});
    case YOCO_CFG_MAXPOOL: return yoco_max_pool(graph, x, layer->size, layer->stride);
    case YOCO_CFG_UPSAMPLE: return yoco_upsample(graph, x, layer->stride);
    case YOCO_CFG_ROUTE:
        return layer->source_count > 1 ? yoco_concatenate(graph, inputs, layer->source_count) : x;
    case YOCO_CFG_SHORTCUT: return yoco_add(graph, x, inputs[1]);
    default: return x;
    }
}

// `maps` receives each layer's output. A .cfg does not say where its backbone ends: we take the
// last shortcut before the first head, or else what that head reads.
static void build_layers(YocoModel *model, const YocoCfg *cfg, YocoNode **maps) {
    for (int index = 0, head = 0; index < cfg->layer_count; index++) {
        const YocoCfgLayer *layer = &cfg->layers[index];
        YocoNode *inputs[YOCO_MAX_INPUTS] = {0};
        for (int i = 0; i < layer->source_count; i++)
            inputs[i] = layer->sources[i] < 0 ? model->image : maps[layer->sources[i]];
        YocoNode *x = build_layer(model, layer, inputs);
        maps[index] = layer->slope == 1 ? x : yoco_leaky_relu(&model->graph, x, layer->slope);
        if (layer->kind == YOCO_CFG_SHORTCUT && head == 0)
            model->backbone = maps[index];
        if (layer->is_head) {
            model->hidden[head] = inputs[0];
            model->outputs[head++] = x;
        }
    }
    if (!model->backbone)
        model->backbone = model->hidden[0];
}

static bool agree_on_description(YocoDescription *description, YocoDescription *stated,
                                 YocoError *error) {
    if (!description->width) {
        description->width = stated->width;
        description->height = stated->height;
    }
    if (!description->channels)
        description->channels = stated->channels;
    if (!description->head_count) {
        memcpy(description->heads, stated->heads, sizeof stated->heads);
        description->head_count = stated->head_count;
    }
    stated->width = description->width;
    stated->height = description->height;
    return description->channels == stated->channels ||
           YOCO_FAIL(error, "the architecture takes %d channels, not %d", stated->channels,
                     description->channels);
}

bool yoco_darknet_build(YocoModel *model, YocoError *error) {
    YocoDescription *description = &model->description;
    YocoCfg cfg;
    if (!yoco_cfg_parse("architecture", model->architecture, strlen(model->architecture),
                        (int)description->classes.count, &cfg, error))
        return false;
    YocoNode **maps = NULL;
    free(model->architecture);
    model->architecture = NULL;
    bool ok = agree_on_description(description, &cfg.description, error) &&
              (model->architecture = yoco_cfg_text(&cfg, error)) &&
              (maps = yoco_allocate((size_t)cfg.layer_count, sizeof(YocoNode *), error));
    if (ok) {
        model->graph.usual = (YocoShape){1, description->height, description->width, 0};
        model->image = yoco_input(&model->graph, (YocoShape){.channels = description->channels});
        build_layers(model, &cfg, maps);
    }
    free(maps);
    yoco_cfg_free(&cfg);
    return ok;
}

// ---- The three files ----

// The length is checked first, so that a .cfg cannot take more memory than its weights fill.
static YocoModel *model_with(const YocoCfg *cfg, const char *cfg_path,
                             const YocoDarknetWeights *weights, YocoError *error) {
    if (weights && weights->size != 4 * cfg->value_count) {
        yoco_weights_wrong_length(weights, cfg_path, cfg->value_count, error);
        return NULL;
    }
    char *text = yoco_cfg_text(cfg, error);
    YocoModel *model = text ? yoco_model_create(text, &cfg->description, error) : NULL;
    free(text);
    if (!model)
        yoco_error_prefix(error, "%s", cfg_path);
    if (model && weights && !yoco_weights_load(weights, model, NULL, error)) {
        yoco_model_free(model);
        return NULL;
    }
    return model;
}

YocoModel *yoco_darknet_load(const char *cfg_path, const char *weights_path, const char *names_path,
                             YocoError *error) {
    YocoCfg cfg;
    if (!yoco_cfg_read(cfg_path, 0, &cfg, error))
        return NULL;
    YocoBuffer file = {0};
    YocoDarknetWeights weights;
    bool ok = yoco_darknet_names(names_path, cfg.class_count, &cfg.description.classes, error) &&
              (!weights_path ||
               (yoco_file_read(weights_path, YOCO_WEIGHTS_MAX_BYTES, &file, error) &&
                yoco_weights_parse(weights_path, file.bytes, file.size, &weights, error)));
    YocoModel *model =
        ok ? model_with(&cfg, cfg_path, weights_path ? &weights : NULL, error) : NULL;
    yoco_buffer_free(&file);
    yoco_description_free(&cfg.description);
    yoco_cfg_free(&cfg);
    return model;
}
