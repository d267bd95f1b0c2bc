// Detections in files: COCO results to score, and JSON, CSV and YOLO text to hand on.
#ifndef YOCO_DATA_RESULTS_H
#define YOCO_DATA_RESULTS_H

#include "data/labels/dataset.h"

bool yoco_detections_add(YocoDetections *detections, YocoDetection detection, YocoError *error);
// Frees an array of `count` images' detections, and the array.
void yoco_detections_free_all(YocoDetections *detections, size_t count);

// Reads a COCO results file into a new array with an entry for each sample. An image is matched by
// file_name if there is one, else by image_id, and a class by category_name, else category_id.
// Unknown images are an error that lists them. Detections of a class that the data set lacks are
// skipped, and those classes are appended to `other_classes`.
YocoDetections *yoco_results_read(const char *path, const YocoDataset *dataset,
                                  YocoStrings *other_classes, YocoError *error);

// What was found in one image, to be written.
typedef struct {
    const char *file_name;
    int64_t id; // see yoco_image_ids
    int width, height;
    const YocoStrings *classes; // the names behind the detections' class indices
    const YocoDetections *detections;
} YocoResult;

// Append one image after another to a buffer that starts empty, then end it. The category_id is
// the class's index.
void yoco_results_json_add(YocoBuffer *out, const YocoResult *result);
void yoco_results_json_end(YocoBuffer *out);
// The first image, even with no detections, also writes the header row.
void yoco_results_csv_add(YocoBuffer *out, const YocoResult *result);
// One image's YOLO text file, which can serve as its labels. It has no scores.
void yoco_results_yolo_text(YocoBuffer *out, const YocoResult *result);

// Appends "class centre_x centre_y width height" and a line end.
void yoco_yolo_write_box(YocoBuffer *out, int class_index, YocoBox box, int width, int height);

#endif
