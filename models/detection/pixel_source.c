#include "models/detection/pixel_source.h"

#include <string.h>

static bool fill_from_raster(void *raster, YocoWindow window, float *pixels, YocoError *error) {
    return yoco_raster_fill(raster, window, pixels, error);
}

YocoPixelSource yoco_raster_pixels(YocoRaster *raster) {
    return (YocoPixelSource){raster->width, raster->height, fill_from_raster, raster};
}

static bool fill_from_picture(void *context, YocoWindow window, float *pixels, YocoError *error) {
    (void)error;
    const YocoPicture *picture = context;
    size_t row = (size_t)window.width * picture->channels;
    for (int y = 0; y < window.height; y++)
        memcpy(pixels + y * row,
               picture->pixels +
                   ((size_t)(window.top + y) * picture->width + window.left) * picture->channels,
               row * sizeof(float));
    return true;
}

YocoPixelSource yoco_picture_pixels(YocoPicture *picture) {
    return (YocoPixelSource){picture->width, picture->height, fill_from_picture, picture};
}

static bool fill_from_crop(void *context, YocoWindow window, float *pixels, YocoError *error) {
    const YocoCrop *crop = context;
    window.left += crop->window.left;
    window.top += crop->window.top;
    return crop->whole.fill(crop->whole.context, window, pixels, error);
}

YocoPixelSource yoco_crop_pixels(YocoCrop *crop) {
    return (YocoPixelSource){crop->window.width, crop->window.height, fill_from_crop, crop};
}
