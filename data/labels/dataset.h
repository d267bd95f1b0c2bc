// A data set: the paths of its images and their boxes. Pixels stay on the disk.
#ifndef YOCO_DATA_DATASET_H
#define YOCO_DATA_DATASET_H

#include "data/labels/box.h"
#include "ops/base/file.h"

typedef struct {
    char *path;
    int64_t id; // COCO's image_id
    int width, height;
    double sun; // towards the sun, in degrees clockwise from the top; NaN if unknown
    YocoLabel *labels;
    size_t label_count;
} YocoSample;

// Owns everything that it points to.
typedef struct {
    YocoSample *samples;
    size_t count;
    YocoStrings classes;
} YocoDataset;

// Reads and checks a data set in any layout that we know.
bool yoco_dataset_read(const char *path, YocoDataset *dataset, YocoError *error);
void yoco_dataset_free(YocoDataset *dataset);

// Appends the images that `path` stands for: itself, a folder's, or those in a list file.
bool yoco_list_images(const char *path, YocoStrings *images, YocoError *error);

#endif
