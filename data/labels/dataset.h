// A data set: the paths of its images and their boxes. Pixels stay on the disk.
#ifndef YOCO_DATA_DATASET_H
#define YOCO_DATA_DATASET_H

#include "data/labels/box.h"
#include "ops/base/file.h"

enum {
    YOCO_MAX_CLASSES = 10000,
    YOCO_MAX_CLASS_NAME = 200,     // bytes
    YOCO_MAX_COORDINATE = 1 << 30, // pixels
    YOCO_MAX_MESSAGES = 100000     // kept of each kind of problem; more are only counted
};

typedef struct {
    char *path;
    int64_t id; // COCO's image_id
    int width, height;
    double sun; // towards the sun, in degrees clockwise from the top; NaN if unknown
    YocoLabel *labels;
    size_t label_count;
} YocoSample;

// One kind of problem. Each message starts with its file and, where there is one, its line.
typedef struct {
    YocoStrings messages;
    size_t count;
} YocoProblems;

// Owns everything that it points to, except `layout` and `split`, which are constants.
typedef struct {
    YocoSample *samples;
    size_t count;
    YocoStrings classes;
    bool ignores_exif; // as in the options

    int64_t *class_ids;  // COCO's category_id of each class; NULL if that is its index
    size_t left_out;     // unlabelled or unreadable images, which follow the others in `samples`
    char *source;        // the file or folder that was read
    const char *layout;  // "YOLO text"
    const char *split;   // "train", "val" or "test"; "all" for several; NULL if it has none
    YocoProblems faults; // labels that cannot be understood, so results would be wrong
    YocoProblems unreadable; // images
    YocoProblems notes;      // what was mended or left out
} YocoDataset;

// {0} reads every split, for training.
typedef struct {
    const char *split;   // "train", "val" or "test", if the data set has splits
    const char *classes; // "a,b" keeps those, in that order
    const char *names;   // a file of class names, for a layout that has only numbers
    bool unclipped;      // boxes stay as written, as scoring needs them
    bool without_images; // where the labels state an image's size, it need not be on the disk
    bool ignores_exif;   // the boxes were drawn on the pixels as they are stored
    bool polygons;       // Cityscapes: boxes round the polygons, not round the visible pixels
} YocoDatasetOptions;

// Reads and checks a data set in any layout that we know. A fault or an unreadable image fails.
bool yoco_dataset_read(const char *path, YocoDataset *dataset, YocoError *error);
// The same, but lists every problem in the data set and fails only if it cannot go on.
bool yoco_dataset_scan(const char *path, const YocoDatasetOptions *options, YocoDataset *dataset,
                       YocoError *error);
void yoco_dataset_free(YocoDataset *dataset);

// Whether `path` is a folder, or ends like a file that describes a data set.
bool yoco_path_is_dataset(const char *path);

// The index of a class, or -1. Classes match by name, whatever its letter case and spacing.
int yoco_class_find(const YocoStrings *classes, const char *name);

static inline int64_t yoco_class_id(const YocoDataset *dataset, size_t class_index) {
    return dataset->class_ids ? dataset->class_ids[class_index] : (int64_t)class_index;
}

// Appends the images that `path` stands for: itself, a folder's, or those in a list file.
bool yoco_list_images(const char *path, YocoStrings *images, YocoError *error);

// The image_id of each of `count` images that have none: their names, if those are all different
// whole numbers, and else 1, 2, 3... The caller frees the array.
int64_t *yoco_image_ids(char *const *paths, size_t count, YocoError *error);

#endif
