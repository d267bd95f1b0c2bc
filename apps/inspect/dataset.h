// `yoco inspect` for a data set: counts by class and size, every problem, and a contact sheet.
#ifndef YOCO_APPS_INSPECT_DATASET_H
#define YOCO_APPS_INSPECT_DATASET_H

#include "apps/files/datasets.h"

// Decodes every image, so it also finds damaged ones. `sheet_path` may be NULL.
// Returns the exit status.
int inspect_dataset(const char *path, YocoDatasetOptions options, const char *sheet_path,
                    YocoPool *pool);

#endif
