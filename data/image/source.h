// An open image file, whatever its format. Opening reads the header alone; each format then
// gives its pixels either whole (PNG, JPEG) or a window at a time (TIFF, PDS, PNM).
#ifndef YOCO_DATA_SOURCE_H
#define YOCO_DATA_SOURCE_H

#include "data/compress/input.h"
#include "data/image/sample.h"

// The sample values that a file declares to mean "no data".
typedef struct {
    double values[16];
    int count;
} YocoNoData;

typedef struct YocoSource YocoSource;
struct YocoSource {
    char *path;
    char *partner; // the other file, where label and pixels are apart
    YocoInput input;
    const char *format;
    int width, height; // upright

    // The rest is filled in by the format.
    YocoImage stored; // as the file has it; `pixels` is NULL until `decode` has been called
    int orientation;  // as in EXIF: 1 is upright
    YocoNoData no_data;
    int unread_bands;    // beyond those that make up grey or RGB
    bool holds_no_image; // why opening failed: a sound label, but of a table, say
    // One of these two. `image` has been created with the right shape.
    bool (*decode)(YocoSource *source, YocoImage *image, YocoError *error);
    bool (*read)(YocoSource *source, YocoWindow window, YocoImage *image, YocoError *error);
    void *state;
    void (*release)(void *state); // frees what `state` points to, if anything
};

// Errors name the file. After a failure there is nothing to close.
bool yoco_source_open(YocoSource *source, const char *path, YocoError *error);
// For labels that were drawn on the pixels as they are stored: from now on, those count as upright.
void yoco_source_ignore_orientation(YocoSource *source);
// A new image from a window of the upright picture.
bool yoco_source_read(YocoSource *source, YocoWindow window, YocoImage *image, YocoError *error);
// The same for all of it, and cheaper, since no copy is kept for later windows.
bool yoco_source_read_all(YocoSource *source, YocoImage *image, YocoError *error);
void yoco_source_close(YocoSource *source);

// For the formats: sets the stored size, if it is within the limits.
bool yoco_source_set_size(YocoSource *source, int64_t width, int64_t height, YocoError *error);
// Call once the sample type is known.
void yoco_source_add_no_data(YocoSource *source, double value);

#endif
