// The fuzzers' seeds double as fixtures: other people's encoders wrote them, and all show one ramp.
#ifndef YOCO_TESTS_RAMP_H
#define YOCO_TESTS_RAMP_H

#include <stdio.h>

#include "data/image/raster.h"
#include "tests/check.h"

// Lasts until the next call.
static inline const char *seed(const char *name) {
    static char path[4096];
    const char *root = getenv("SOURCE");
    snprintf(path, sizeof path, "%s/tests/fuzz/seeds/%s", root ? root : ".", name);
    return path;
}

static inline double ramp(YocoSampleType type, int x, int y, int channel) {
    double level = 5 * x + 7 * y + 30 * channel;
    size_t size = yoco_sample_size(type);
    if (yoco_sample_kind(type) == 'f')
        return level / 4 - 10;
    level -= yoco_sample_kind(type) == 'i' ? 100 : 0;
    return level * (size == 1 ? 1 : size == 2 ? 201 : 10000019);
}

static inline double sample_at(const YocoImage *image, int x, int y, int channel) {
    double pixel[4];
    yoco_samples_to_doubles(yoco_image_at(image, x, y), image->type, (size_t)image->channels,
                            pixel);
    return pixel[channel];
}

static inline YocoBuffer load_seed(const char *name) {
    YocoBuffer file;
    REQUIRE(yoco_file_read(seed(name), SIZE_MAX, &file, &error));
    return file;
}

// Writes the buffer and frees it.
static inline void save(const char *path, YocoBuffer *file) {
    REQUIRE(yoco_file_write(path, file, &error));
    yoco_buffer_free(file);
}

static inline void copy_seed(const char *name, const char *path) {
    YocoBuffer file = load_seed(name);
    save(path, &file);
}

#endif
