// Writing a data set in another layout. Nothing of an existing data set is ever replaced.
#ifndef YOCO_DATA_EXPORT_H
#define YOCO_DATA_EXPORT_H

#include "data/labels/dataset.h"

// Layouts that are one file, which points to the images where they lie. `path` is where the file
// will be saved. A keras-yolo3 list also writes classes.txt beside it, and has no crowds.
bool yoco_export_coco(const YocoDataset *dataset, const char *path, YocoBuffer *file,
                      YocoError *error);
bool yoco_export_keras(const YocoDataset *dataset, const char *path, YocoBuffer *file,
                       YocoError *error);

// Layouts that are a folder, which gets copies of the images. YOLO text has no crowds.
typedef enum { YOCO_FOLDER_YOLO, YOCO_FOLDER_VOC } YocoFolderLayout;

// Called after each image, with the number done.
typedef void YocoExportProgress(void *context, size_t done);

bool yoco_export_folder(const YocoDataset *dataset, YocoFolderLayout kind, const char *folder,
                        YocoExportProgress *progress, void *context, YocoError *error);

// What describes a YOLO folder to Ultralytics, and to Darknet, for saving in that folder as `path`.
// Darknet's also writes a list of the images.
bool yoco_export_yaml(const YocoDataset *dataset, const char *path, YocoBuffer *file,
                      YocoError *error);
bool yoco_export_darknet(const YocoDataset *dataset, const char *path, YocoBuffer *file,
                         YocoError *error);

// For both kinds. Writes classes.txt, unless the folder has the same one.
bool yoco_export_classes(const YocoDataset *dataset, const char *folder, YocoError *error);
// The length of the folder that starts every sample's path, with its slash.
size_t yoco_shared_folder(const YocoDataset *dataset);

#endif
