// A Darknet .cfg as a checked list of layers. Reading allocates no weights, and whatever it accepts
// can be built (darknet.h) and computes what Darknet computes.
//
// docs/pretrained.md lists the options.
#ifndef YOCO_MODELS_CFG_H
#define YOCO_MODELS_CFG_H

#include "autograd/graph.h"
#include "models/description.h"

enum { YOCO_CFG_MAX_BYTES = 1 << 20, YOCO_CFG_MAX_LAYERS = 1000, YOCO_CFG_MAX_VALUES = 1 << 28 };

typedef enum {
    YOCO_CFG_CONVOLUTIONAL,
    YOCO_CFG_MAXPOOL,
    YOCO_CFG_UPSAMPLE,
    YOCO_CFG_ROUTE,
    YOCO_CFG_SHORTCUT,
    YOCO_CFG_DROPOUT,
    YOCO_CFG_YOLO,
    YOCO_CFG_KINDS
} YocoCfgKind;

typedef struct {
    YocoCfgKind kind;
    int sources[YOCO_MAX_INPUTS], source_count; // the layers that it reads; -1 is the image
    int channels, reduction; // of its output, which is `reduction` times smaller than the image
    int size, stride;
    bool is_depthwise, normalises;
    bool is_head; // the convolution before a [yolo]
    float slope;  // of its activation: 1 for none
} YocoCfgLayer;

typedef struct {
    YocoDescription description; // with no class names
    int class_count;
    YocoCfgLayer *layers;
    int layer_count;
    size_t value_count; // the floats in its .weights file
} YocoCfg;

// With a `class_count` other than 0, the classes and the heads' filters follow that and not the
// text. Errors name `source` and the line. On failure there is nothing to free.
bool yoco_cfg_parse(const char *source, const void *text, size_t size, int class_count,
                    YocoCfg *cfg, YocoError *error);
bool yoco_cfg_read(const char *path, int class_count, YocoCfg *cfg, YocoError *error);
void yoco_cfg_free(YocoCfg *cfg);

// The canonical text, to be freed: a .cfg with just what decides the outputs, in a fixed order.
char *yoco_cfg_text(const YocoCfg *cfg, YocoError *error);
bool yoco_is_cfg_text(const char *architecture);

// The names of the sections in the order of YocoCfgKind, and of the activations in the order of
// their slopes. Both end with NULL.
extern const char *const yoco_cfg_kind_names[], *const yoco_cfg_activation_names[];
extern const float yoco_cfg_slopes[];

#endif
