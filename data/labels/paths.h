// Finding the files of a data set: paths by value, paths that a file lists, and a folder's images.
#ifndef YOCO_DATA_PATHS_H
#define YOCO_DATA_PATHS_H

#include "data/labels/index.h"
#include "ops/base/file.h"

// Longer than any system's limit, so a path that was cut short cannot be opened.
typedef struct {
    char text[4100];
} YocoPath;

YocoPath yoco_path_format(const char *format, ...) YOCO_PRINTF(1);
YocoPath yoco_path_join(const char *folder, const char *name);
// "a/b" lies in "a", "b" in "." and "." in "./..".
YocoPath yoco_path_folder(const char *path);
// The length, up to `most`, of the folder that starts both paths, with its slash.
size_t yoco_path_shared_folder(const char *first, const char *second, size_t most);
// The name without its last extension.
YocoKey yoco_path_stem(const char *path);
// The first of `names`, such as "a|b", that exists in `folder`; empty if none does.
YocoPath yoco_path_find(const char *folder, const char *names);
bool yoco_path_is_yaml(const char *path);
bool yoco_path_is_list(const char *path);

// "a, b, c" for a message; a long list is cut short.
YocoPath yoco_strings_join(const YocoStrings *strings);

// The folder that the relative paths in one file start from. Tools disagree on it, so the first
// path that exists under one of `folders` settles it for the whole file. Until then,
// paths start from folders[0].
typedef struct {
    YocoPath folders[8];
    int count, chosen;
    bool settled;
} YocoBase;

// The file's own folder, the one above it, and the current one.
YocoBase yoco_base_of(const char *file);
// `entry` may be in double quotes, and may have backslashes for slashes.
YocoPath yoco_base_resolve(YocoBase *base, const char *entry);

#define YOCO_AMBIGUOUS (YOCO_ABSENT - 1)

// Other files refer to an image by any ending of its path, or by its name without the extension.
// This enters all of those in `names`.
bool yoco_names_add(YocoIndex *names, const char *path, size_t image, YocoError *error);
// The image that shares the longest ending with `name`; else YOCO_ABSENT or YOCO_AMBIGUOUS.
size_t yoco_names_find(const YocoIndex *names, const char *name);

// Cuts the boxes off a line of a keras-yolo3 list, "path x,y,x,y,class ...", and returns them.
char *yoco_list_cut_boxes(char *line);

// Appends the images under a folder: its subfolders' and then its own, each in byte order.
bool yoco_folder_images(const char *folder, YocoStrings *images, YocoError *error);

#endif
