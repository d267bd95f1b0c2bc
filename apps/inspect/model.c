#include "apps/inspect/model.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "apps/command.h"
#include "autograd/operations/spatial.h"
#include "models/darknet/darknet.h"
#include "models/import/pretrained.h"
#include "models/network/yolov3.h"
#include "nn/layers.h"

bool path_is_model(const char *path) {
    const char *ending = yoco_path_extension(path);
    bool is_numbered = *ending && !ending[1 + strspn(ending + 1, "0123456789")];
    return yoco_path_has_extension(path, ".safetensors") || yoco_path_has_extension(path, ".cfg") ||
           yoco_path_has_extension(path, ".weights") || yoco_path_has_extension(path, ".backup") ||
           (is_numbered && strstr(yoco_path_name(path), ".conv.")); // darknet53.conv.74
}

static void print_in_thousands(uint64_t number) {
    if (number >= 1000)
        print_in_thousands(number / 1000);
    printf(number >= 1000 ? ",%03d" : "%d", (int)(number % 1000));
}

static void print_architecture(const YocoModel *model) {
    static const char *const presets[] = {"nano", "small", "yolov3"};
    const char *name = yoco_is_cfg_text(model->architecture) ? "Darknet .cfg" : model->architecture;
    for (size_t i = 0; i < YOCO_COUNT(presets); i++)
        if (strcmp(model->architecture, yoco_yolov3_text(presets[i])) == 0)
            name = presets[i];
    printf("architecture   %s, %d convolutions\n", name, model->convolution_count);
}

static void print_heads(const YocoDescription *description) {
    for (int i = 0; i < description->head_count; i++) {
        const YocoHead *head = &description->heads[i];
        printf("head %d         stride %d, reach %g, anchors", i, head->stride, head->reach);
        for (int anchor = 0; anchor < head->anchor_count; anchor++)
            printf(" %gx%g", head->anchors[anchor][0], head->anchors[anchor][1]);
        putchar('\n');
    }
}

// Each weight of a convolution is used once for each pixel of its output.
static double multiply_adds(const YocoGraph *graph) {
    double count = 0;
    for (size_t i = 0; i < graph->count; i++) {
        const YocoNode *node = graph->nodes[i];
        if (node->op == &yoco_convolution_op || node->op == &yoco_depthwise_op)
            count += (double)yoco_pixel_count(node->shape) *
                     (double)yoco_element_count(node->inputs[1]->shape);
    }
    return count;
}

static void print_model(const YocoModel *model, bool has_names) {
    const YocoDescription *description = &model->description;
    print_architecture(model);
    printf("classes        %zu", description->classes.count);
    for (size_t i = 0; has_names && i < description->classes.count; i++)
        printf("%s %s", i ? "," : ":", description->classes.items[i]);
    printf("\ninput          %d x %d px, %s\n", description->width, description->height,
           description->channels == 1 ? "grey" : "colour");
    printf("preprocessing  fit %s, normalise %s, lighting %s\n", yoco_fit_names[description->fit],
           yoco_normalisation_names[description->normalisation],
           description->sun_on_left ? "left" : "any");
    if (description->black != description->white)
        printf("stretch        %.9g is black, %.9g is white\n", description->black,
               description->white);
    print_heads(description);
    printf("weights        ");
    print_in_thousands(yoco_count_weights(&model->graph));
    printf(" trainable\nwork a pass    %.3f GFLOP at that size, a multiply-add counting as two\n",
           2e-9 * multiply_adds(&model->graph));
}

static void print_model_file(const YocoPretrained *file) {
    const char *counts = yoco_tensor_file_note(&file->tensors, "training.counts");
    const YocoJsonValue *first = yoco_json_get(file->tensors.header.root, "conv0.weight");
    printf("format         yoco %s, format %d, safetensors, %s\n", counts ? "checkpoint" : "model",
           YOCO_MODEL_FORMAT, yoco_json_string(yoco_json_get(first, "dtype")));
    if (counts)
        printf("step           %ld\n", strtol(counts, NULL, 10));
    print_model(file->model, true);
}

static void print_darknet_weights(const YocoDarknetWeights *weights) {
    if (weights->size % 4)
        fail("%s: wrong length: it ends in the middle of a number", weights->path);
    printf("format         Darknet weights %d.%d.%d, which need their .cfg\n", weights->version[0],
           weights->version[1], weights->version[2]);
    printf("images seen    %" PRIu64 "\nvalues         ", weights->images_seen);
    print_in_thousands(weights->size / 4);
    putchar('\n');
}

void inspect_model(const char *path) {
    YocoError error;
    if (yoco_path_has_extension(path, ".cfg")) {
        YocoModel *model = yoco_darknet_load(path, NULL, NULL, &error);
        require(model, &error);
        puts("format         Darknet .cfg");
        print_model(model, false);
        yoco_model_free(model);
        return;
    }
    YocoPretrained file;
    require(yoco_pretrained_open(path, &file, &error), &error);
    switch (file.origin) {
    case YOCO_FROM_MODEL: print_model_file(&file); break;
    case YOCO_FROM_DARKNET: print_darknet_weights(&file.darknet); break;
    case YOCO_FROM_TIMM:
        puts("format         timm safetensors: a backbone for train --init");
        break;
    }
    yoco_pretrained_close(&file);
}
