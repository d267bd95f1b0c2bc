// YOLOv3 (Redmon and Farhadi): the Darknet-53 backbone and three heads, at any width and depth.
// An architecture is one line of text, which a model file keeps:
//
//     yolov3 widths 32 64 128 256 512 1024 blocks 1 2 8 8 4 heads 512 256 128 pairs 3 slope 0.1
//
// widths: channels of the stem and of the five stages. blocks: residual blocks in each stage.
// heads: the narrow width at strides 32, 16 and 8. pairs: 1x1 and 3x3 pairs in each head.
#ifndef YOCO_MODELS_YOLOV3_H
#define YOCO_MODELS_YOLOV3_H

#include "models/model.h"

// The line for "nano", "small" or "yolov3". Any other text comes back as it is.
const char *yoco_yolov3_text(const char *name);

bool yoco_is_yolov3_text(const char *text);

// Builds the graph from model->architecture.
bool yoco_yolov3_build(YocoModel *model, YocoError *error);

// The anchors of the YOLOv3 paper, and a ladder of squares that suits round things of any size.
void yoco_use_coco_anchors(YocoDescription *description);
void yoco_use_square_anchors(YocoDescription *description);

#endif
