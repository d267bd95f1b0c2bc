// Opening a data set for a command: its flags, its summary and its problems.
#ifndef YOCO_APPS_FILES_DATASETS_H
#define YOCO_APPS_FILES_DATASETS_H

#include "apps/command.h"
#include "data/labels/dataset.h"

// Rows for a command's table of flags, which fill a YocoDatasetOptions that starts as {0}.
// clang-format off
#define DATASET_FLAGS(options)                                                                     \
    {"--classes", "A,B", "keep only these classes", .text = &(options).classes},                   \
    {"--names", "FILE", "class names, one a line, if the data set has none",                       \
     .text = &(options).names},                                                                    \
    {"--polygons", NULL, "Cityscapes: box the polygons, not the visible pixels",                   \
     .flag = &(options).polygons}
#define SPLIT_FLAG(options)                                                                        \
    {"--split", "train|val|test|all", "the part of a data set that has several",                   \
     .text = &(options).split}
// clang-format on

typedef enum {
    FOR_TRAINING,     // the train split, with boxes clipped to their image
    FOR_SCORING,      // the val split, with boxes as written
    FOR_SCORING_FILE, // the same for --detections, which needs no pixels
    FOR_CONVERTING,   // every split, with boxes as written
    FOR_INSPECTING    // every split, as training sees it
} DatasetUse;

// Reads a data set, says its summary and first problems, and exits if it has faults or no usable
// image. Unreadable images are left out: do the work, then exit with dataset_status().
YocoDataset open_dataset(const char *path, DatasetUse use, YocoDatasetOptions options);

// Only reads, and exits only if there is nothing to show.
YocoDataset scan_dataset(const char *path, DatasetUse use, YocoDatasetOptions options);

static inline int dataset_status(const YocoDataset *dataset) {
    return dataset->faults.count || dataset->unreadable.count ? EXIT_FAILURE : EXIT_SUCCESS;
}

// Appends one line, with no line end: the layout, and the counts of images and boxes.
void dataset_summary(YocoBuffer *out, const YocoDataset *dataset);

// Says up to `most` problems of each kind, the worst last.
void say_problems(const YocoDataset *dataset, size_t most);

// The characters in UTF-8 text, for lining up columns of class names.
int text_width(const char *text);

#endif
