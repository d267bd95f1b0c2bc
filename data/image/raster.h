// Any image as a picture, a window at a time: for mosaics that do not fit in memory.
//
// TIFF, PDS and PNM files are read as needed; PNG and JPEG are decoded whole, once. A window has
// exactly the values that yoco_picture_read gives there. Full-width bands from top to bottom,
// overlapping or not, take time in proportion to their area. One thread at a time.
#ifndef YOCO_DATA_RASTER_H
#define YOCO_DATA_RASTER_H

#include "data/image/source.h"
#include "data/image/stretch.h"

// Callers need only the size. Do not copy or move an open raster.
typedef struct {
    int width, height, channels;
    YocoSource source;
    YocoStretch stretch;
} YocoRaster;

// After a failure there is nothing to close.
bool yoco_raster_open(YocoRaster *raster, const char *path, YocoReading reading, YocoError *error);
// Fills `pixels`, [window.height, window.width, channels]. The window must lie inside the image.
bool yoco_raster_fill(YocoRaster *raster, YocoWindow window, float *pixels, YocoError *error);
// The same into a new picture.
bool yoco_raster_read(YocoRaster *raster, YocoWindow window, YocoPicture *picture,
                      YocoError *error);
void yoco_raster_close(YocoRaster *raster);

#endif
