// Images in memory, and reading and writing them.
#ifndef YOCO_DATA_IMAGE_H
#define YOCO_DATA_IMAGE_H

#include "ops/base/file.h"

// The longest side of any image, and the most pixels in memory at once. raster.h reads larger
// files a window at a time.
enum { YOCO_IMAGE_MAX_SIDE = 1 << 20, YOCO_IMAGE_MAX_PIXELS = 1 << 30 };

typedef enum {
    YOCO_SAMPLE_U8,
    YOCO_SAMPLE_U16,
    YOCO_SAMPLE_F32,
    YOCO_SAMPLE_I8,
    YOCO_SAMPLE_I16,
    YOCO_SAMPLE_U32,
    YOCO_SAMPLE_I32,
    YOCO_SAMPLE_U64,
    YOCO_SAMPLE_I64,
    YOCO_SAMPLE_F64
} YocoSampleType;

// Pixels as a file holds them, upright: [height, width, channels]. The channels are grey,
// grey and alpha, RGB or RGBA. Owns `pixels`.
typedef struct {
    int width, height, channels;
    YocoSampleType type;
    void *pixels;
} YocoImage;

// Pixels as a network sees them: [height, width, 1 or 3], from 0 to 1, NaN where the file has no
// data. Owns `pixels`.
typedef struct {
    int width, height, channels;
    float *pixels;
} YocoPicture;

typedef struct {
    int left, top, width, height;
} YocoWindow;

// How a file becomes a picture. All but `channels` can be left at zero.
typedef struct {
    int channels;        // 1 for grey, 3 for RGB
    bool ignores_exif;   // leaves the pixels as they are stored, not upright
    double black, white; // of samples deeper than 8 bits; if equal, each image gives its own
} YocoReading;

// Whether an image of this size is within the limit for memory.
bool yoco_image_fits(int width, int height, YocoError *error);
// Zeroed.
bool yoco_image_create(YocoImage *image, int width, int height, int channels, YocoSampleType type,
                       YocoError *error);
void yoco_image_free(YocoImage *image);

// The format is told from the contents, not the name.
bool yoco_image_read(const char *path, YocoImage *image, YocoError *error);
// The upright size, from the header alone.
bool yoco_image_read_size(const char *path, int *width, int *height, YocoError *error);
// Whether the name ends like that of an image we can read.
bool yoco_image_has_known_extension(const char *path);
// Appends to `images` those of a folder's `paths` that are images, in byte order of the files that
// hold their pixels. A PDS label stands for its data file, so each product counts once. Labels of
// other things, such as tables or Pascal VOC boxes, are left out.
bool yoco_images_select(const YocoStrings *paths, YocoStrings *images, YocoError *error);

// Appends a PNG file to `file`, or writes one. 8 or 16 bits.
bool yoco_png_encode(const YocoImage *image, YocoBuffer *file, YocoError *error);
bool yoco_png_write(const char *path, const YocoImage *image, YocoError *error);

// Reads any image. Deep ones are stretched.
bool yoco_picture_read(const char *path, YocoReading reading, YocoPicture *picture,
                       YocoError *error);
// Zeroed.
bool yoco_picture_create(YocoPicture *picture, int width, int height, int channels,
                         YocoError *error);
void yoco_picture_free(YocoPicture *picture);

#endif
