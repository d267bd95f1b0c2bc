// Files, folders and paths. Every error names the path.
#ifndef YOCO_OPS_FILE_H
#define YOCO_OPS_FILE_H

#include "ops/base/buffer.h"

// A list of strings that owns them. Start from {0}.
typedef struct {
    char **items;
    size_t count, capacity;
} YocoStrings;

bool yoco_strings_add(YocoStrings *strings, const char *text, YocoError *error);
// The index of `text`, or -1.
int yoco_strings_find(const YocoStrings *strings, const char *text);
void yoco_strings_free(YocoStrings *strings);

// Reads all of a file into a new buffer. A file of more than `limit` bytes is refused unread.
bool yoco_file_read(const char *path, size_t limit, YocoBuffer *contents, YocoError *error);

// Writes a file whole or not at all, by renaming a finished neighbour over it. A buffer that has
// failed is reported, not written.
bool yoco_file_write(const char *path, const YocoBuffer *contents, YocoError *error);

// The same, and waits until the bytes are on the disk: for what must survive a power cut.
bool yoco_file_write_durably(const char *path, const YocoBuffer *contents, YocoError *error);

bool yoco_path_exists(const char *path);
bool yoco_path_is_folder(const char *path);
// Whether both paths lead to one existing file.
bool yoco_path_same(const char *first, const char *second);
// "a/b.tar.gz" has the name "b.tar.gz" and the extension ".gz". Both point into `path`.
const char *yoco_path_name(const char *path);
const char *yoco_path_extension(const char *path);
// Ignores letter case. `extension` includes its dot.
bool yoco_path_has_extension(const char *path, const char *extension);

// Creates a folder and its parents. One that exists is fine.
bool yoco_folder_create(const char *path, YocoError *error);

// Appends "path/name" for each entry that is not hidden, in byte order.
bool yoco_folder_list(const char *path, YocoStrings *entries, YocoError *error);

#endif
