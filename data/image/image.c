#include "data/image/image.h"

#include "data/image/source.h"
#include "ops/base/memory.h"

bool yoco_image_fits(int width, int height, YocoError *error) {
    if (width > 0 && height > 0 && (int64_t)width * height <= YOCO_IMAGE_MAX_PIXELS)
        return true;
    return YOCO_FAIL(error, "%d x %d pixels: the limit for an image in memory is 1 to %d pixels",
                     width, height, YOCO_IMAGE_MAX_PIXELS);
}

bool yoco_image_create(YocoImage *image, int width, int height, int channels, YocoSampleType type,
                       YocoError *error) {
    *image = (YocoImage){width, height, channels, type, NULL};
    if (yoco_image_fits(width, height, error))
        image->pixels = yoco_allocate((size_t)width * height, yoco_image_pixel_size(image), error);
    return image->pixels != NULL;
}

void yoco_image_free(YocoImage *image) {
    free(image->pixels);
    *image = (YocoImage){0};
}

bool yoco_picture_create(YocoPicture *picture, int width, int height, int channels,
                         YocoError *error) {
    YocoImage image;
    bool ok = yoco_image_create(&image, width, height, channels, YOCO_SAMPLE_F32, error);
    *picture = (YocoPicture){width, height, channels, image.pixels};
    return ok;
}

void yoco_picture_free(YocoPicture *picture) {
    free(picture->pixels);
    *picture = (YocoPicture){0};
}

bool yoco_image_read(const char *path, YocoImage *image, YocoError *error) {
    *image = (YocoImage){0};
    YocoSource source;
    if (!yoco_source_open(&source, path, error))
        return false;
    bool ok = yoco_source_read_all(&source, image, error);
    yoco_source_close(&source);
    return ok;
}

bool yoco_image_read_size(const char *path, int *width, int *height, YocoError *error) {
    YocoSource source;
    if (!yoco_source_open(&source, path, error))
        return false;
    *width = source.width;
    *height = source.height;
    yoco_source_close(&source);
    return true;
}
