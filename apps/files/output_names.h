// Naming the files that a command writes for its inputs, so that none replaces an input or another
// output. Every function here exits on failure.
#ifndef YOCO_APPS_FILES_OUTPUT_NAMES_H
#define YOCO_APPS_FILES_OUTPUT_NAMES_H

#include "ops/base/file.h"

// For each path, a name whose stem no other has, in any letter case: its own file name where that
// will do, and else that with its place in the list, as in "frame-7.png".
YocoStrings distinct_names(const YocoStrings *paths);

// "<folder>/<name>", to be freed.
char *path_in(const char *folder, const char *name);

// "<folder>/<name's stem><extension>", to be freed.
char *output_path(const char *folder, const char *name, const char *extension);

// Refuses a folder that holds one of the inputs.
void create_output_folder(const char *folder, const YocoStrings *inputs);

// Exits if both paths lead to one file. Either may be NULL.
void refuse_to_overwrite(const char *input, const char *output);

#endif
