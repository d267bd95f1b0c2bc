// The two kinds of value that COCO's annotations and its results share.
#ifndef YOCO_DATA_COCO_H
#define YOCO_DATA_COCO_H

#include "data/labels/box.h"
#include "data/text/json.h"

// An id is a whole number, which some tools put in quotes.
bool yoco_coco_id(const YocoJsonValue *value, int64_t *id);

// Appends "bbox": [x, y, width, height].
void yoco_coco_write_box(YocoBuffer *out, YocoBox box);

#endif
