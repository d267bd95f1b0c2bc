// Naming and checking the files that a command writes, so that none replaces an input, another
// output or someone else's file. Every function here exits on failure.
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

// Exits if `path` is a folder or lies in none, which writing would show only after the work.
void require_place_for(const char *path);

// Whether writing to `path` would lose a file that does not begin as ours do, with `opening`.
bool holds_other_file(const char *path, const char *opening);

// Both checks, for the value of a flag such as --json, which may be NULL or "-". The second saves
// the first picture from `detect --json *.png`.
void check_result_file(const char *flag, const char *path, const char *opening);

#endif
