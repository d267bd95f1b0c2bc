// `yoco convert` for a data set: its labels in another layout.
#ifndef YOCO_APPS_CONVERT_DATASET_H
#define YOCO_APPS_CONVERT_DATASET_H

#include "apps/files/datasets.h"

// `format` is "yolo", "yaml", "darknet", "coco", "voc" or "keras". Returns the exit status.
int convert_dataset(const char *input, const char *output, const char *format,
                    YocoDatasetOptions options);

#endif
