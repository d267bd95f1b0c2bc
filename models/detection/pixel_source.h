// One way to ask for pixels, whether they are in a file, in memory, or part of either.
#ifndef YOCO_MODELS_PIXEL_SOURCE_H
#define YOCO_MODELS_PIXEL_SOURCE_H

#include "data/image/raster.h"

// Where pixels come from: a file, or the caller's memory.
typedef struct {
    int width, height;
    // Fills `pixels` [window.height, window.width, channels], from 0 to 1 or NaN.
    bool (*fill)(void *context, YocoWindow window, float *pixels, YocoError *error);
    void *context;
} YocoPixelSource;

typedef struct {
    YocoPixelSource whole;
    YocoWindow window;
} YocoCrop;

// Each borrows its argument.
YocoPixelSource yoco_raster_pixels(YocoRaster *raster);
YocoPixelSource yoco_picture_pixels(YocoPicture *picture);
YocoPixelSource yoco_crop_pixels(YocoCrop *crop);

#endif
