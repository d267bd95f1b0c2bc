// Boxes, in pixels from the image's top left corner.
#ifndef YOCO_DATA_BOX_H
#define YOCO_DATA_BOX_H

#include <stdbool.h>
#include <stddef.h>

#include "ops/base/memory.h"

typedef struct {
    double x, y, width, height; // x and y are the top left corner
} YocoBox;

// A true object.
typedef struct {
    YocoBox box;
    int class_index;
    bool is_crowd; // a region of many objects: neither to be found nor a false alarm
    double area;   // for COCO's size ranges: the box's, unless the file gives a mask's
    bool is_field; // of dunes, with no sharp edge; the loader sets it
    float doubt;   // of a model's own guess: from 0, as good as a label, to 1, nothing there
} YocoLabel;

// A found object.
typedef struct {
    YocoBox box;
    int class_index;
    double score;
} YocoDetection;

// One image's detections. Start from {0}, and free `items`.
typedef struct {
    YocoDetection *items;
    size_t count, capacity;
} YocoDetections;

static inline double yoco_box_intersection(YocoBox a, YocoBox b) {
    double width = YOCO_MIN(a.x + a.width, b.x + b.width) - YOCO_MAX(a.x, b.x);
    double height = YOCO_MIN(a.y + a.height, b.y + b.height) - YOCO_MAX(a.y, b.y);
    return width > 0 && height > 0 ? width * height : 0;
}

// Intersection over union.
static inline double yoco_box_iou(YocoBox a, YocoBox b) {
    double shared = yoco_box_intersection(a, b);
    return shared > 0 ? shared / (a.width * a.height + b.width * b.height - shared) : 0;
}

// The part of `box` inside an image; empty if there is none.
static inline YocoBox yoco_box_clip(YocoBox box, double width, double height) {
    double left = YOCO_CLAMP(box.x, 0, width), top = YOCO_CLAMP(box.y, 0, height);
    return (YocoBox){left, top, YOCO_CLAMP(box.x + box.width, 0, width) - left,
                     YOCO_CLAMP(box.y + box.height, 0, height) - top};
}

#endif
