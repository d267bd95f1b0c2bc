#include "data/image/stretch.h"

#include <math.h>

#include "ops/base/memory.h"

enum { SAMPLE_ROWS = 64, SAMPLE_COLUMNS = 4096, SAMPLE_PIXELS = SAMPLE_ROWS * SAMPLE_COLUMNS };
enum { CLIPPED_ONE_IN = 1000, MOST_CLIPPED = 3 * SAMPLE_PIXELS / CLIPPED_ONE_IN };
enum { BATCH = 256 }; // pixels that are widened to doubles at a time

// The smallest values so far, in order. Few values get in, so inserting is fast enough.
typedef struct {
    double values[MOST_CLIPPED + 1];
    size_t count;
} Smallest;

static inline void offer(Smallest *smallest, double value) {
    if (smallest->count > MOST_CLIPPED && value >= smallest->values[MOST_CLIPPED])
        return;
    smallest->count += smallest->count <= MOST_CLIPPED;
    size_t place = smallest->count - 1;
    for (; place > 0 && smallest->values[place - 1] > value; place--)
        smallest->values[place] = smallest->values[place - 1];
    smallest->values[place] = value;
}

typedef struct {
    Smallest dark, bright; // the bright ones negated
    uint64_t count;
} Survey;

static void survey_pixels(Survey *survey, const YocoNoData *no_data, const YocoImage *image,
                          size_t step) {
    size_t count = (size_t)image->width * image->height, size = yoco_image_pixel_size(image);
    for (size_t i = step / 2; i < count; i += step) {
        double pixel[4];
        yoco_samples_to_doubles((const uint8_t *)image->pixels + i * size, image->type,
                                (size_t)image->channels, pixel);
        if (!yoco_pixel_has_data(no_data, pixel, image->channels))
            continue;
        for (int c = 0; c < (image->channels < 3 ? 1 : 3); c++, survey->count++) {
            offer(&survey->dark, pixel[c]);
            offer(&survey->bright, -pixel[c]);
        }
    }
}

// Looks at every `step`-th pixel of some bands, which are spread evenly down the image.
static bool survey_bands(YocoSource *source, int bands, int rows, size_t step, Survey *survey,
                         YocoError *error) {
    for (int64_t band = 0; band < bands; band++) {
        int top = bands * rows >= source->height
                      ? (int)band * rows
                      : (int)((2 * band + 1) * source->height / (2 * (int64_t)bands));
        YocoWindow window = {0, top, source->width, YOCO_MIN(rows, source->height - top)};
        YocoImage image;
        if (!yoco_source_read(source, window, &image, error))
            return false;
        survey_pixels(survey, &source->no_data, &image, step);
        yoco_image_free(&image);
    }
    return true;
}

static bool is_flat(const Survey *survey, size_t clipped) {
    return !survey->count || survey->dark.values[clipped] >= -survey->bright.values[clipped];
}

bool yoco_stretch_estimate(YocoSource *source, YocoStretch *stretch, YocoError *error) {
    *stretch = (YocoStretch){0, 255, source->no_data};
    if (source->stored.type == YOCO_SAMPLE_U8)
        return true;
    Survey survey = {0};
    int step = YOCO_DIVIDE_UP(source->width, SAMPLE_COLUMNS);
    int rows = YOCO_MIN(SAMPLE_PIXELS / YOCO_DIVIDE_UP(source->width, step), source->height);
    int together = rows == source->height && step == 1 ? rows : 1; // a small image is one band
    if (!survey_bands(source, rows / together, together, (size_t)step, &survey, error))
        return false;
    size_t clipped = (size_t)(survey.count / CLIPPED_ONE_IN);
    if (is_flat(&survey, clipped)) { // what there is to see is rare: look everywhere, clip nothing
        clipped = 0;
        rows = YOCO_MAX(8 * SAMPLE_PIXELS / source->width, 1);
        if (!survey_bands(source, YOCO_DIVIDE_UP(source->height, rows), rows, 1, &survey, error))
            return false;
    }
    stretch->black = survey.dark.values[clipped];
    stretch->white = -survey.bright.values[clipped];
    return true;
}

static void stretch_batch(const YocoStretch *stretch, const double *from, int from_channels,
                          size_t count, int channels, float *to) {
    // In halves, so that the widest range of doubles does not overflow. A flat image is mid-grey.
    double black = stretch->black / 2, range = stretch->white / 2 - black;
    for (size_t i = 0; i < count; i++, from += from_channels, to += channels) {
        double levels[3];
        for (int c = 0; c < (from_channels < 3 ? 1 : 3); c++) {
            double level = range > 0 ? (from[c] / 2 - black) / range : 0.5;
            levels[c] = YOCO_CLAMP(level, 0, 1);
        }
        if (from_channels >= 3 && channels == 1)
            levels[0] = 0.299 * levels[0] + 0.587 * levels[1] + 0.114 * levels[2];
        bool present = yoco_pixel_has_data(&stretch->no_data, from, from_channels);
        for (int c = 0; c < channels; c++)
            to[c] = present ? (float)levels[from_channels < 3 ? 0 : c] : NAN;
    }
}

static void blank_bytes(const YocoNoData *no_data, const uint8_t *from, int from_channels,
                        size_t count, int channels, float *to) {
    bool declared[256] = {0}, has_alpha = from_channels % 2 == 0;
    for (int byte = 0; byte < 256; byte++)
        for (int i = 0; i < no_data->count; i++)
            declared[byte] |= no_data->values[i] == byte;
    for (size_t i = 0; i < count; i++, from += from_channels)
        if ((has_alpha && !from[from_channels - 1]) ||
            (declared[from[0]] && (from_channels < 3 || (declared[from[1]] && declared[from[2]]))))
            for (int c = 0; c < channels; c++)
                to[i * channels + c] = NAN;
}

void yoco_stretch_apply(const YocoStretch *stretch, const YocoImage *image, int channels,
                        float *pixels) {
    size_t count = (size_t)image->width * image->height, size = yoco_image_pixel_size(image);
    const uint8_t *from = image->pixels;
    if (image->type == YOCO_SAMPLE_U8) {
        YocoIsa isa = yoco_isa_best();
        YOCO_SIMD_PICK(isa, yoco_stretch_kernels)
            ->scale_bytes(from, image->channels, count, channels, pixels);
        if (stretch->no_data.count || image->channels % 2 == 0)
            blank_bytes(&stretch->no_data, from, image->channels, count, channels, pixels);
        return;
    }
    for (size_t done = 0; done < count; done += BATCH) {
        double values[BATCH * 4];
        size_t batch = YOCO_MIN(count - done, BATCH);
        yoco_samples_to_doubles(from + done * size, image->type, batch * image->channels, values);
        stretch_batch(stretch, values, image->channels, batch, channels, pixels + done * channels);
    }
}
