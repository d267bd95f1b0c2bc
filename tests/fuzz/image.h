// The body of every image target. Besides not crashing, a window must equal that part of the whole.
#ifndef YOCO_TESTS_FUZZ_IMAGE_H
#define YOCO_TESTS_FUZZ_IMAGE_H

#include <stdlib.h>

#include "data/image/raster.h"

static inline void save_input(const char *path, const uint8_t *bytes, size_t size) {
    YocoError error;
    if (!yoco_file_write(path, &(YocoBuffer){.bytes = (uint8_t *)bytes, .size = size}, &error))
        abort();
}

static inline void compare_last_row(YocoRaster *raster, const YocoPicture *whole) {
    YocoError error;
    YocoPicture part;
    YocoWindow window = {raster->width / 2, raster->height - 1, (raster->width + 1) / 2, 1};
    if (!yoco_raster_read(raster, window, &part, &error))
        abort();
    size_t count = (size_t)part.width * part.channels;
    size_t end = (size_t)whole->width * whole->height * whole->channels;
    for (size_t i = 0; i < count; i++)
        if (yoco_float_bits(part.pixels[i]) != yoco_float_bits(whole->pixels[end - count + i]))
            abort();
    yoco_picture_free(&part);
}

static inline int fuzz_image(const uint8_t *bytes, size_t size) {
    YocoError error;
    YocoRaster raster;
    YocoPicture whole;
    int width, height;
    save_input("input", bytes, size);
    if (!yoco_image_read_size("input", &width, &height, &error) ||
        (int64_t)width * height > 1 << 17 ||
        !yoco_raster_open(&raster, "input", (YocoReading){.channels = size % 2 ? 1 : 3}, &error))
        return 0;
    if (yoco_raster_read(&raster, (YocoWindow){0, 0, width, height}, &whole, &error)) {
        compare_last_row(&raster, &whole);
        yoco_picture_free(&whole);
    }
    yoco_raster_close(&raster);
    return 0;
}

#endif
