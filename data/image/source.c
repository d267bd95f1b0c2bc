#include "data/image/source.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "data/codecs/formats.h"
#include "data/codecs/orientation.h"
#include "ops/base/memory.h"

bool yoco_source_set_size(YocoSource *source, int64_t width, int64_t height, YocoError *error) {
    if (width < 1 || height < 1 || width > YOCO_IMAGE_MAX_SIDE || height > YOCO_IMAGE_MAX_SIDE)
        return YOCO_FAIL(error, "%" PRId64 " x %" PRId64 " pixels: the limit for a side is 1 to %d",
                         width, height, YOCO_IMAGE_MAX_SIDE);
    source->stored.width = (int)width;
    source->stored.height = (int)height;
    return true;
}

void yoco_source_add_no_data(YocoSource *source, double value) {
    // Labels give a float32 in decimal, often rounded to just beyond the largest there is.
    if (source->stored.type == YOCO_SAMPLE_F32 && isfinite(value))
        value = (float)YOCO_CLAMP(value, -FLT_MAX, FLT_MAX);
    YocoNoData *no_data = &source->no_data;
    for (int i = 0; i < no_data->count; i++)
        if (no_data->values[i] == value)
            return;
    if (isfinite(value) && no_data->count < (int)YOCO_COUNT(no_data->values))
        no_data->values[no_data->count++] = value;
}

bool yoco_source_open(YocoSource *source, const char *path, YocoError *error) {
    *source = (YocoSource){.path = yoco_format(error, "%s", path), .orientation = 1};
    if (!source->path || !yoco_input_open(&source->input, path, error) ||
        !yoco_format_open(source, error) ||
        (source->decode && !yoco_image_fits(source->stored.width, source->stored.height, error))) {
        yoco_source_close(source);
        return YOCO_FAIL_IN(error, "%s", path);
    }
    bool transposed = yoco_orientation_transposes(source->orientation);
    source->width = transposed ? source->stored.height : source->stored.width;
    source->height = transposed ? source->stored.width : source->stored.height;
    return true;
}

void yoco_source_ignore_orientation(YocoSource *source) {
    source->orientation = 1;
    source->width = source->stored.width;
    source->height = source->stored.height;
}

void yoco_source_close(YocoSource *source) {
    if (source->release && source->state)
        source->release(source->state);
    free(source->state);
    free(source->path);
    free(source->partner);
    yoco_image_free(&source->stored);
    yoco_input_close(&source->input);
    source->state = source->path = source->partner = NULL;
}

// Decodes a window of the stored image: all of it, for the formats that have no windows.
static bool decode(YocoSource *source, YocoWindow window, YocoImage *image, YocoError *error) {
    if (!yoco_image_create(image, window.width, window.height, source->stored.channels,
                           source->stored.type, error))
        return false;
    bool ok = source->decode ? source->decode(source, image, error)
                             : source->read(source, window, image, error);
    if (!ok)
        yoco_image_free(image);
    return ok;
}

static YocoWindow whole(const YocoImage *image) {
    return (YocoWindow){0, 0, image->width, image->height};
}

// Turns `image` upright, or frees it.
static bool make_upright(const YocoSource *source, YocoImage *image, YocoError *error) {
    if (source->orientation == 1)
        return true;
    YocoImage stored = *image;
    bool ok = yoco_orientation_apply(source->orientation, &stored, whole(&stored), image, error);
    yoco_image_free(&stored);
    return ok;
}

bool yoco_source_read_all(YocoSource *source, YocoImage *image, YocoError *error) {
    return (decode(source, whole(&source->stored), image, error) &&
            make_upright(source, image, error)) ||
           YOCO_FAIL_IN(error, "%s", source->path);
}

static bool read_window(YocoSource *source, YocoWindow window, YocoImage *image, YocoError *error) {
    if (window.left < 0 || window.top < 0 || window.width < 1 || window.height < 1 ||
        window.width > source->width - window.left || window.height > source->height - window.top)
        return YOCO_FAIL(error, "a window of %d x %d at %d, %d is not inside the image",
                         window.width, window.height, window.left, window.top);
    window = yoco_orientation_stored_window(source->orientation, &source->stored, window);
    if (!source->decode)
        return decode(source, window, image, error) && make_upright(source, image, error);
    if (!source->stored.pixels) {
        YocoImage decoded;
        if (!decode(source, whole(&source->stored), &decoded, error))
            return false;
        source->stored = decoded;
    }
    return yoco_orientation_apply(source->orientation, &source->stored, window, image, error);
}

bool yoco_source_read(YocoSource *source, YocoWindow window, YocoImage *image, YocoError *error) {
    *image = (YocoImage){0};
    return read_window(source, window, image, error) || YOCO_FAIL_IN(error, "%s", source->path);
}
