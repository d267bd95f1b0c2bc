// What the readers of all layouts share: they find images, classes and boxes, and hand them here
// to be checked and stored. A problem with one label is listed and reading goes on. A failure,
// such as a missing folder or no memory, clears `ok`, and every loop then ends.
#ifndef YOCO_DATA_READER_H
#define YOCO_DATA_READER_H

#include "data/labels/dataset.h"
#include "data/labels/paths.h"
#include "data/text/json.h"

typedef struct {
    YocoSample sample;
    size_t label_capacity;
    bool left_out;
    bool size_is_checked; // against the image's header
} YocoDraft;

typedef struct {
    YocoDatasetOptions options;
    YocoDataset *dataset;
    YocoDraft *drafts;
    size_t count, capacity;
    YocoIndex classes; // by name in lower case
    YocoIndex files;   // images and label files that were read
    bool has_ids;      // COCO: the file numbers the images, and may name one twice
    bool ok;
    YocoError *error;
} YocoDatasetReader;

// Where something is written. Line 0 is the file as a whole.
typedef struct {
    const char *file;
    int line;
} YocoPlace;

void yoco_problems_add(YocoDatasetReader *reader, YocoProblems *problems, YocoPlace place,
                       const char *format, ...) YOCO_PRINTF(4);
#define YOCO_FAULT(reader, ...) yoco_problems_add(reader, &(reader)->dataset->faults, __VA_ARGS__)
#define YOCO_NOTE(reader, ...) yoco_problems_add(reader, &(reader)->dataset->notes, __VA_ARGS__)
#define YOCO_STOP(reader, ...)                                                                     \
    ((reader)->ok = (reader)->ok && YOCO_FAIL((reader)->error, __VA_ARGS__))
// Lists a library error, which names its own file.
#define YOCO_FAULT_FROM(reader, cause) YOCO_FAULT(reader, (YocoPlace){0}, "%s", (cause).message)

// The index of the class with this name, which is added if it is new. -1 after a failure.
int yoco_reader_class(YocoDatasetReader *reader, const char *name, YocoPlace place);
// Adds the next class of a list in which the position is the class's number.
void yoco_reader_next_class(YocoDatasetReader *reader, const char *name, YocoPlace place);
// Whether `number` is that of a class. Lists a fault if not.
bool yoco_reader_has_class(YocoDatasetReader *reader, double number, YocoPlace place);

// Adds an image, and returns it for its labels until the next is added; NULL if it is left out.
// `stated` is the width and height that the labels at `place` give it, or NULL.
YocoDraft *yoco_reader_image(YocoDatasetReader *reader, const char *path, const double *stated,
                             YocoPlace place);
void yoco_reader_unlabelled(YocoDatasetReader *reader, YocoDraft *draft, const char *expected_file);
// An area that is NaN becomes the box's.
void yoco_reader_label(YocoDatasetReader *reader, YocoDraft *draft, YocoLabel label,
                       YocoPlace place);

enum { YOCO_SPLIT_COUNT = 3 };

// 0 for "train", 1 for "val" or "valid", 2 for "test", also with a year after it. Else -1.
int yoco_split_index(YocoKey name);
// Whether two paths lie in folders of different splits: train/1.png is not val/1.png, even if only
// one of the two was read.
bool yoco_splits_differ(const char *first, const char *second);
// Appends to `chosen` the paths of the splits that are wanted, and frees `splits`.
void yoco_reader_choose(YocoDatasetReader *reader, const char *source,
                        YocoStrings splits[YOCO_SPLIT_COUNT], YocoStrings *chosen);
// The same for the entries of a folder that have a split's name and then `extension`.
void yoco_reader_choose_in(YocoDatasetReader *reader, const char *folder, const char *extension,
                           YocoStrings *chosen);

// The layouts. Each is described at the top of its file in this folder.
void yoco_read_class_names(YocoDatasetReader *reader, const char *path);
void yoco_read_classes_near(YocoDatasetReader *reader, const char *folder);
void yoco_read_yolo_image(YocoDatasetReader *reader, const char *path, YocoPlace place);
void yoco_read_yolo_folder(YocoDatasetReader *reader, const char *folder);
void yoco_read_list(YocoDatasetReader *reader, const char *path);
void yoco_read_darknet_data(YocoDatasetReader *reader, const char *path);
void yoco_read_yaml(YocoDatasetReader *reader, const char *path, bool names_only);
void yoco_read_coco(YocoDatasetReader *reader, const char *path);
void yoco_read_scenes(YocoDatasetReader *reader, const char *path);
// These two return false, having done nothing, if `path` is not in their layout.
bool yoco_read_voc(YocoDatasetReader *reader, const char *path);
bool yoco_read_cityscapes(YocoDatasetReader *reader, const char *path);

#endif
