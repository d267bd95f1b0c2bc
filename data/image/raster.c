#include "data/image/raster.h"

#include "ops/base/memory.h"

// Stored pixels are converted in pieces of about this many bytes.
enum { PIECE = 32 << 20 };

bool yoco_raster_open(YocoRaster *raster, const char *path, YocoReading reading, YocoError *error) {
    if (!yoco_source_open(&raster->source, path, error))
        return false;
    if (reading.ignores_exif)
        yoco_source_ignore_orientation(&raster->source);
    raster->width = raster->source.width;
    raster->height = raster->source.height;
    raster->channels = reading.channels;
    raster->stretch = (YocoStretch){reading.black, reading.white, raster->source.no_data};
    bool is_given = reading.black != reading.white && raster->source.stored.type != YOCO_SAMPLE_U8;
    if (is_given || yoco_stretch_estimate(&raster->source, &raster->stretch, error))
        return true;
    yoco_raster_close(raster);
    return false;
}

void yoco_raster_close(YocoRaster *raster) {
    yoco_source_close(&raster->source);
}

bool yoco_raster_fill(YocoRaster *raster, YocoWindow window, float *pixels, YocoError *error) {
    size_t row_size = YOCO_MAX(window.width, 1) * yoco_image_pixel_size(&raster->source.stored);
    int rows = (int)YOCO_MAX(PIECE / row_size, 1), done = 0;
    do {
        YocoWindow piece = {window.left, window.top + done, window.width,
                            YOCO_MIN(rows, window.height - done)};
        YocoImage image;
        if (!yoco_source_read(&raster->source, piece, &image, error))
            return false;
        yoco_stretch_apply(&raster->stretch, &image, raster->channels,
                           pixels + (size_t)done * window.width * raster->channels);
        yoco_image_free(&image);
        done += piece.height;
    } while (done < window.height);
    return true;
}

bool yoco_raster_read(YocoRaster *raster, YocoWindow window, YocoPicture *picture,
                      YocoError *error) {
    // Not zeroed, since that would take as long as filling it.
    *picture = (YocoPicture){window.width, window.height, raster->channels, NULL};
    if (yoco_image_fits(window.width, window.height, error))
        picture->pixels = yoco_allocate_aligned((size_t)window.width * window.height,
                                                raster->channels * sizeof(float), error);
    if (!picture->pixels)
        return YOCO_FAIL_IN(error, "%s", raster->source.path);
    if (yoco_raster_fill(raster, window, picture->pixels, error))
        return true;
    yoco_picture_free(picture);
    return false;
}

bool yoco_picture_read(const char *path, YocoReading reading, YocoPicture *picture,
                       YocoError *error) {
    *picture = (YocoPicture){0};
    YocoRaster raster;
    if (!yoco_raster_open(&raster, path, reading, error))
        return false;
    YocoWindow all = {0, 0, raster.width, raster.height};
    bool ok = yoco_raster_read(&raster, all, picture, error);
    yoco_raster_close(&raster);
    return ok;
}
