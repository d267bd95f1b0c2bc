// Decodes the next few image files, one to a thread, so that no core waits for a decoder. Memory is
// bounded: an image too large for its share is left unread, for the detector to stream.
#ifndef YOCO_APPS_FILES_READ_AHEAD_H
#define YOCO_APPS_FILES_READ_AHEAD_H

#include "data/image/image.h"
#include "ops/threads/pool.h"

enum { READ_AHEAD_MOST = 128 };

typedef struct {
    YocoPicture picture;
    size_t capacity; // of its pixels, which the next batch reuses
    bool is_read;    // false if the file is large, or at fault
} ReadImage;

// Set the first three fields, and leave the rest zero.
typedef struct {
    const YocoStrings *paths;
    YocoReading reading;
    YocoPool *pool;
    size_t first, count; // the batch, in `paths`
    ReadImage images[READ_AHEAD_MOST];
} ReadAhead;

// Moves to the next batch. After the last, frees the memory and returns false.
bool read_ahead_next(ReadAhead *batch);

#endif
