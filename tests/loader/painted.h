// Pictures whose right answer is plain to see.
#ifndef YOCO_TESTS_PAINTED_H
#define YOCO_TESTS_PAINTED_H

#include "data/image/image.h"
#include "data/labels/dataset.h"
#include "tests/check.h"

// Writes a black PNG with each of the sample's boxes in white.
static inline void paint_sample(const YocoSample *sample) {
    YocoImage image;
    REQUIRE(yoco_image_create(&image, sample->width, sample->height, 1, YOCO_SAMPLE_U8, &error));
    for (size_t i = 0; i < sample->label_count; i++) {
        YocoBox box = sample->labels[i].box;
        for (int y = (int)box.y; y < box.y + box.height; y++)
            memset((uint8_t *)image.pixels + (size_t)y * image.width + (size_t)box.x, 255,
                   (size_t)box.width);
    }
    REQUIRE(yoco_png_write(sample->path, &image, &error));
    yoco_image_free(&image);
}

#endif
