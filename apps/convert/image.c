#include "apps/convert/image.h"

#include <math.h>
#include <string.h>

#include "apps/command.h"
#include "data/codecs/npy.h"
#include "data/image/stretch.h"
#include "data/text/text.h"
#include "ops/base/memory.h"

// Copies the samples, if all of them are whole numbers that fit.
static bool narrow_exactly(const YocoImage *image, YocoImage *narrow) {
    size_t count = (size_t)image->width * image->height * image->channels;
    size_t size = yoco_sample_size(image->type);
    for (size_t i = 0; i < count; i++) {
        double value;
        yoco_samples_to_doubles((const uint8_t *)image->pixels + i * size, image->type, 1, &value);
        if (!yoco_number_is_whole(value, 0, UINT16_MAX))
            return false;
        ((uint16_t *)narrow->pixels)[i] = (uint16_t)value;
    }
    return true;
}

// The picture that a network would see, in 16 bits. No data is transparent.
static void narrow_by_stretching(YocoSource *source, const YocoImage *image, YocoImage *narrow) {
    YocoError error;
    YocoStretch stretch;
    YocoPicture picture;
    int colours = image->channels < 3 ? 1 : 3;
    require(yoco_stretch_estimate(source, &stretch, &error), &error);
    require(yoco_picture_create(&picture, image->width, image->height, colours, &error), &error);
    yoco_stretch_apply(&stretch, image, colours, picture.pixels);
    size_t count = (size_t)image->width * image->height;
    bool has_gaps = false;
    for (size_t i = 0; i < count; i++)
        has_gaps |= isnan(picture.pixels[i * colours]);
    int channels = colours + has_gaps;
    require(
        yoco_image_create(narrow, image->width, image->height, channels, YOCO_SAMPLE_U16, &error),
        &error);
    uint16_t *to = narrow->pixels;
    for (const float *from = picture.pixels; count--; from += colours, to += channels)
        for (int c = 0; c < channels && !isnan(*from); c++)
            to[c] = c < colours ? (uint16_t)lround(from[c] * 65535.0) : UINT16_MAX;
    yoco_picture_free(&picture);
    say("%s: PNG cannot hold these %s values, so %g to %g became 0 to 65535; .npy keeps them",
        source->path, yoco_sample_name(image->type), stretch.black, stretch.white);
}

static void encode_png(YocoSource *source, const YocoImage *image, YocoBuffer *file) {
    YocoError error;
    YocoImage narrow = {0};
    if (image->type != YOCO_SAMPLE_U8 && image->type != YOCO_SAMPLE_U16) {
        require(yoco_image_create(&narrow, image->width, image->height, image->channels,
                                  YOCO_SAMPLE_U16, &error),
                &error);
        if (!narrow_exactly(image, &narrow)) {
            yoco_image_free(&narrow);
            narrow_by_stretching(source, image, &narrow);
        }
    }
    require(yoco_png_encode(narrow.pixels ? &narrow : image, file, &error), &error);
    yoco_image_free(&narrow);
}

void convert_image(const char *input, const char *output, const char *format) {
    bool as_png = strcmp(format, "png") == 0;
    YocoError error;
    YocoSource source;
    YocoImage image;
    require(yoco_source_open(&source, input, &error), &error);
    if (ignores_exif())
        yoco_source_ignore_orientation(&source);
    if (yoco_path_same(input, output) || (source.partner && yoco_path_same(source.partner, output)))
        fail("%s: is the input, and will not be overwritten", output);
    require(yoco_source_read_all(&source, &image, &error), &error);
    if (source.unread_bands)
        say("%s: only the first %d of its %d bands are read", input, image.channels,
            image.channels + source.unread_bands);
    YocoBuffer file = {0};
    YocoArray array = {image.type,
                       image.channels == 1 ? 2 : 3,
                       {(size_t)image.height, (size_t)image.width, (size_t)image.channels},
                       image.pixels};
    if (as_png)
        encode_png(&source, &image, &file);
    else
        yoco_npy_encode(&array, &file);
    yoco_image_free(&image);
    yoco_source_close(&source);
    write_result(output, &file);
}
