// All that detection must know about a network besides its weights: how to prepare an image, and
// how to read the heads. It travels as JSON in the metadata of a model file or a .tflite.
#ifndef YOCO_MODELS_DESCRIPTION_H
#define YOCO_MODELS_DESCRIPTION_H

#include "data/labels/dataset.h"
#include "data/loader/view.h"

enum {
    YOCO_MAX_HEADS = 5,
    YOCO_MAX_ANCHORS = 9,

    YOCO_MAX_SIZE = 8192,
    YOCO_SIZE_STEP = 32 // a network's input is a multiple of this on each side
};

// A head gives [N, H/stride, W/stride, anchors * (5 + classes)]. For each anchor of each cell:
enum { YOCO_X, YOCO_Y, YOCO_WIDTH, YOCO_HEIGHT, YOCO_OBJECTNESS, YOCO_FIRST_CLASS };

typedef struct {
    int stride, anchor_count;
    double anchors[YOCO_MAX_ANCHORS][2]; // width and height, in pixels of the input
    double reach; // how many cells a centre can range over: 1 in YOLOv3; Darknet's scale_x_y
} YocoHead;

typedef enum {
    YOCO_FIT_NATIVE, // at the image's own resolution, in tiles if it is large
    YOCO_FIT_LETTERBOX,
    YOCO_FIT_STRETCH
} YocoFit;

typedef struct {
    YocoStrings classes;
    int width, height, channels; // of the input in training
    YocoFit fit;
    YocoNormalisation normalisation;
    double black, white; // the stretch of deep images; if equal, each image gives its own
    bool sun_on_left;    // it has only seen light from the left, so images are turned to match
    YocoHead heads[YOCO_MAX_HEADS];
    int head_count;
} YocoDescription;

// The words for the two enumerations, in their order and ending with NULL.
extern const char *const yoco_fit_names[], *const yoco_normalisation_names[];
// The index of `word` in such a list, or -1.
int yoco_find_name(const char *const *names, const char *word);

void yoco_description_write(const YocoDescription *description, YocoBuffer *json);
// Checks every field. On failure there is nothing to free.
bool yoco_description_parse(const char *json, size_t size, YocoDescription *description,
                            YocoError *error);
void yoco_description_free(YocoDescription *description);

static inline YocoReading yoco_reading(const YocoDescription *description, bool ignores_exif) {
    return (YocoReading){description->channels, ignores_exif, description->black,
                         description->white};
}

// The box that the four numbers at `raw` stand for, at one anchor of one cell.
YocoBox yoco_decode_box(const YocoHead *head, int anchor, int row, int column, const float *raw);

#endif
