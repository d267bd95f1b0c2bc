// A detector network: its graph, its description, and the one file that holds both.
#ifndef YOCO_MODELS_MODEL_H
#define YOCO_MODELS_MODEL_H

#include "autograd/graph.h"
#include "models/description.h"
#include "nn/safetensors.h"

enum { YOCO_MODEL_FORMAT = 1 };

// Owns all that it points to.
typedef struct {
    char *architecture; // the text that the graph is built from: see yolov3.h and import/cfg.h
    YocoDescription description;
    YocoGraph graph;
    YocoNode *image;                   // [N,H,W,channels]
    YocoNode *backbone;                // its last map
    YocoNode *hidden[YOCO_MAX_HEADS];  // each head's last hidden map
    YocoNode *outputs[YOCO_MAX_HEADS]; // and its raw output
    int convolution_count;
    size_t parameter_count; // the graph's first parameters; training adds discriminators after them
} YocoModel;

// Builds the graph, with all weights zero. `architecture` is "nano", "small", "yolov3" or a text.
// The description is copied. Channels, sizes and heads that are 0 take the architecture's own.
YocoModel *yoco_model_create(const char *architecture, const YocoDescription *description,
                             YocoError *error);
// The same, but fails as soon as the graph has more than `most_values` in its parameters.
YocoModel *yoco_model_create_within(const char *architecture, const YocoDescription *description,
                                    size_t most_values, YocoError *error);
void yoco_model_free(YocoModel *model);

// Random weights, with the heads starting out sure that there is nothing there.
void yoco_model_initialise(YocoModel *model, uint64_t seed, YocoPool *pool);

// Fails on NaN, on a negative variance, and on a value beyond ±`largest`.
bool yoco_model_check_values(const YocoModel *model, float largest, YocoError *error);

typedef struct {
    int filters, size, stride;
    bool is_depthwise, normalises; // without batch norm it has a bias
} YocoBlockShape;

// For builders: the next convolution "conv<n>"; the same with batch norm and activation; and a
// head's output. Convolutions are numbered as Darknet stores them, so weights carry over by name.
YocoNode *yoco_model_convolution(YocoModel *model, YocoNode *x, YocoBlockShape shape);
YocoNode *yoco_model_block(YocoModel *model, YocoNode *x, int filters, int size, int stride,
                           float slope);
void yoco_model_add_head(YocoModel *model, int head, YocoNode *hidden);

// ---- Files: model_file.c ----

YocoModel *yoco_model_load(const char *path, YocoError *error);
YocoModel *yoco_model_from_file(const YocoTensorFile *file, YocoError *error);
bool yoco_model_save(const YocoModel *model, const char *path, bool half, YocoError *error);

// The metadata alone, for a file that adds the tensors itself.
void yoco_model_write_notes(const YocoModel *model, YocoTensorWriter *writer);

#endif
