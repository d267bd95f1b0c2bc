#include "models/network/yolov3.h"

#include <stdio.h>
#include <string.h>

#include "nn/layers.h"

enum { STAGES = 5, HEADS = 3 };

typedef struct {
    int widths[STAGES + 1], blocks[STAGES], heads[HEADS], pairs;
    float slope;
} Sizes;

// The two small networks use ReLU, which the Edge TPU runs and leaky ReLU it does not.
const char *yoco_yolov3_text(const char *name) {
    static const char *const presets[][2] = {
        {"nano",
         "yolov3 widths 8 16 32 64 128 256 blocks 1 1 2 2 1 heads 128 64 32 pairs 3 slope 0"},
        {"small",
         "yolov3 widths 16 32 64 128 192 256 blocks 1 2 4 3 1 heads 128 96 64 pairs 2 slope 0"},
        {"yolov3", "yolov3 widths 32 64 128 256 512 1024 blocks 1 2 8 8 4 heads 512 256 128 pairs "
                   "3 slope 0.1"}};
    for (size_t i = 0; i < YOCO_COUNT(presets); i++)
        if (strcmp(name, presets[i][0]) == 0)
            return presets[i][1];
    return name;
}

bool yoco_is_yolov3_text(const char *text) {
    return strncmp(text, "yolov3 ", 7) == 0;
}

// Each stage halves the image. `maps` receives each stage's last map.
static void darknet53(YocoModel *model, const Sizes *sizes, YocoNode *maps[STAGES]) {
    YocoNode *x = yoco_model_block(model, model->image, sizes->widths[0], 3, 1, sizes->slope);
    for (int stage = 0; stage < STAGES; stage++) {
        int width = sizes->widths[stage + 1];
        x = yoco_model_block(model, x, width, 3, 2, sizes->slope);
        for (int block = 0; block < sizes->blocks[stage]; block++) {
            YocoNode *narrow = yoco_model_block(model, x, width / 2, 1, 1, sizes->slope);
            x = yoco_add(&model->graph, yoco_model_block(model, narrow, width, 3, 1, sizes->slope),
                         x);
        }
        maps[stage] = x;
    }
}

// From the coarsest map to the finest. Each head hands what it has seen, enlarged, to the next.
static void heads(YocoModel *model, const Sizes *sizes, YocoNode *const maps[STAGES]) {
    YocoNode *narrow = NULL;
    for (int head = 0; head < HEADS; head++) {
        int width = sizes->heads[head];
        YocoNode *x = maps[STAGES - 1 - head];
        if (head > 0) {
            YocoNode *coarse = yoco_model_block(model, narrow, width, 1, 1, sizes->slope);
            x = yoco_concatenate(&model->graph,
                                 (YocoNode *[]){yoco_upsample(&model->graph, coarse, 2), x}, 2);
        }
        for (int pair = 0; pair < sizes->pairs; pair++) {
            narrow = yoco_model_block(model, x, width, 1, 1, sizes->slope);
            x = yoco_model_block(model, narrow, 2 * width, 3, 1, sizes->slope);
        }
        yoco_model_add_head(model, head, x);
    }
}

static bool parse(const char *text, Sizes *s) {
    int *w = s->widths, *b = s->blocks, *h = s->heads, end = 0;
    return sscanf(text,
                  "yolov3 widths %4d %4d %4d %4d %4d %4d blocks %2d %2d %2d %2d %2d heads %4d %4d "
                  "%4d pairs %1d slope %f %n",
                  w, w + 1, w + 2, w + 3, w + 4, w + 5, b, b + 1, b + 2, b + 3, b + 4, h, h + 1,
                  h + 2, &s->pairs, &s->slope, &end) == 16 &&
           text[end] == '\0' && s->pairs > 0;
}

bool yoco_yolov3_build(YocoModel *model, YocoError *error) {
    Sizes sizes;
    if (!parse(model->architecture, &sizes))
        return YOCO_FAIL(error, "unknown architecture '%.100s'", model->architecture);
    YocoDescription *description = &model->description;
    if (!description->channels) // the real one takes colour; terrain is grey
        description->channels =
            strcmp(model->architecture, yoco_yolov3_text("yolov3")) == 0 ? 3 : 1;
    if (!description->width)
        description->width = description->height = 416;
    if (!description->head_count)
        yoco_use_coco_anchors(description);

    model->graph.usual = (YocoShape){1, description->height, description->width, 0};
    model->image = yoco_input(&model->graph, (YocoShape){.channels = description->channels});
    YocoNode *maps[STAGES];
    darknet53(model, &sizes, maps);
    model->backbone = maps[STAGES - 1];
    heads(model, &sizes, maps);
    return true;
}

static void use_heads(YocoDescription *description, const YocoHead three[HEADS]) {
    memcpy(description->heads, three, HEADS * sizeof(YocoHead));
    description->head_count = HEADS;
}

void yoco_use_coco_anchors(YocoDescription *description) {
    use_heads(description, (YocoHead[]){{32, 3, {{116, 90}, {156, 198}, {373, 326}}, 1},
                                        {16, 3, {{30, 61}, {62, 45}, {59, 119}}, 1},
                                        {8, 3, {{10, 13}, {16, 30}, {33, 23}}, 1}});
}

void yoco_use_square_anchors(YocoDescription *description) {
    use_heads(description, (YocoHead[]){{32, 3, {{100, 100}, {150, 150}, {225, 225}}, 2},
                                        {16, 3, {{30, 30}, {45, 45}, {68, 68}}, 2},
                                        {8, 3, {{9, 9}, {14, 14}, {20, 20}}, 2}});
}
