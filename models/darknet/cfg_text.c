// The canonical text of a .cfg. Two files for one network give the same bytes, whatever their
// comments, spacing, order of options or training recipe.
#include "models/darknet/cfg.h"

#include <string.h>

static void write_activation(const YocoCfgLayer *layer, YocoBuffer *out) {
    for (int i = 0; yoco_cfg_activation_names[i]; i++)
        if (yoco_cfg_slopes[i] == layer->slope)
            yoco_buffer_print(out, "activation=%s\n", yoco_cfg_activation_names[i]);
}

static void write_convolutional(const YocoCfgLayer *layer, YocoBuffer *out) {
    yoco_buffer_print(out, "%sfilters=%d\n", layer->normalises ? "batch_normalize=1\n" : "",
                      layer->channels);
    if (layer->is_depthwise)
        yoco_buffer_print(out, "groups=%d\n", layer->channels);
    yoco_buffer_print(out, "size=%d\nstride=%d\npad=1\n", layer->size, layer->stride);
    write_activation(layer, out);
}

// Each head lists just its own anchors, and so needs no mask.
static void write_yolo(const YocoHead *head, int class_count, YocoBuffer *out) {
    for (int i = 0; i < head->anchor_count; i++)
        yoco_buffer_print(out, "%s%.9g,%.9g", i ? ", " : "anchors=", head->anchors[i][0],
                          head->anchors[i][1]);
    yoco_buffer_print(out, "\nnum=%d\nclasses=%d\nscale_x_y=%.9g\n", head->anchor_count,
                      class_count, head->reach);
}

static void write_layers(const YocoCfg *cfg, YocoBuffer *out) {
    const YocoHead *head = cfg->description.heads;
    for (int index = 0; index < cfg->layer_count; index++) {
        const YocoCfgLayer *layer = &cfg->layers[index];
        yoco_buffer_print(out, "[%s]\n", yoco_cfg_kind_names[layer->kind]);
        switch (layer->kind) {
        case YOCO_CFG_CONVOLUTIONAL: write_convolutional(layer, out); break;
        case YOCO_CFG_MAXPOOL:
            yoco_buffer_print(out, "size=%d\nstride=%d\n", layer->size, layer->stride);
            break;
        case YOCO_CFG_UPSAMPLE: yoco_buffer_print(out, "stride=%d\n", layer->stride); break;
        case YOCO_CFG_ROUTE:
            for (int i = 0; i < layer->source_count; i++)
                yoco_buffer_print(out, "%s%d", i ? "," : "layers=", layer->sources[i] - index);
            yoco_buffer_print(out, "\n");
            break;
        case YOCO_CFG_SHORTCUT:
            yoco_buffer_print(out, "from=%d\n", layer->sources[1] - index);
            write_activation(layer, out);
            break;
        case YOCO_CFG_YOLO: write_yolo(head++, cfg->class_count, out); break;
        default: break;
        }
    }
}

char *yoco_cfg_text(const YocoCfg *cfg, YocoError *error) {
    const YocoDescription *description = &cfg->description;
    YocoBuffer out = {0};
    yoco_buffer_print(&out, "[net]\nwidth=%d\nheight=%d\nchannels=%d\n", description->width,
                      description->height, description->channels);
    write_layers(cfg, &out);
    if (!yoco_buffer_check(&out, error))
        yoco_buffer_free(&out);
    return (char *)out.bytes;
}

bool yoco_is_cfg_text(const char *architecture) {
    return strncmp(architecture, "[net]\n", 6) == 0;
}
