#include "data/image/stretch.h"

#include <math.h>

#include "ops/base/memory.h"

enum { SAMPLE_ROWS = 64, SAMPLE_COLUMNS = 4096, SAMPLE_PIXELS = SAMPLE_ROWS * SAMPLE_COLUMNS };
enum { CLIPPED_ONE_IN = 1000, MOST_CLIPPED = 3 * SAMPLE_PIXELS / CLIPPED_ONE_IN };
enum { BATCH = 256 }; // pixels that are widened to doubles at a time

// The `room` smallest values so far, in order. Few get in, so inserting is fast enough.
typedef struct {
    double values[MOST_CLIPPED + 1];
    size_t count, room;
} Smallest;

static inline void offer(Smallest *smallest, double value) {
    if (smallest->count == smallest->room && value >= smallest->values[smallest->room - 1])
        return;
    smallest->count += smallest->count < smallest->room;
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
    for (size_t done = 0; done < count; done += BATCH) {
        double values[BATCH * 4];
        size_t batch = YOCO_MIN(count - done, BATCH);
        yoco_samples_to_doubles((const uint8_t *)image->pixels + done * size, image->type,
                                batch * image->channels, values);
        for (size_t i = step - 1 - done % step; i < batch; i += step) {
            const double *pixel = values + i * image->channels;
            if (!yoco_pixel_has_data(no_data, pixel, image->channels))
                continue;
            for (int c = 0; c < (image->channels < 3 ? 1 : 3); c++, survey->count++) {
                offer(&survey->dark, pixel[c]);
                offer(&survey->bright, -pixel[c]);
            }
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

bool yoco_stretch_estimate(YocoSource *source, YocoStretch *stretch, YocoError *error) {
    *stretch = (YocoStretch){0, 255, source->no_data};
    if (source->stored.type == YOCO_SAMPLE_U8)
        return true;
    int step = YOCO_DIVIDE_UP(source->width, SAMPLE_COLUMNS), columns = source->width / step;
    int rows = YOCO_MIN(SAMPLE_PIXELS / columns, source->height);
    int together = rows == source->height && step == 1 ? rows : 1; // a small image is one band
    size_t room =
        (size_t)rows * columns * (source->stored.channels < 3 ? 1 : 3) / CLIPPED_ONE_IN + 1;
    Survey survey = {.dark.room = room, .bright.room = room};
    if (!survey_bands(source, rows / together, together, (size_t)step, &survey, error))
        return false;
    size_t clipped = (size_t)(survey.count / CLIPPED_ONE_IN);
    if (!clipped || survey.dark.values[clipped] >= -survey.bright.values[clipped]) {
        // What there is to see is rare, so look everywhere and clip nothing.
        survey = (Survey){.dark.room = 1, .bright.room = 1};
        clipped = 0;
        rows = YOCO_MAX(8 * SAMPLE_PIXELS / source->width, 1);
        if (!survey_bands(source, YOCO_DIVIDE_UP(source->height, rows), rows, 1, &survey, error))
            return false;
    }
    stretch->black = survey.dark.values[clipped];
    stretch->white = -survey.bright.values[clipped];
    return true;
}

static void stretch_batch(const YocoStretchKernels *kernels, const YocoStretch *stretch,
                          const double *from, int from_channels, size_t count, int channels,
                          float *to) {
    if (from_channels == 1 && channels == 1) {
        kernels->stretch_samples(stretch, from, count, to);
        return;
    }
    float levels[BATCH * 4];
    YocoStretch plain = {.black = stretch->black, .white = stretch->white};
    kernels->stretch_samples(from_channels == 1 ? stretch : &plain, from, count * from_channels,
                             levels);
    for (size_t i = 0; i < count; i++) {
        float *pixel = levels + i * from_channels;
        if (from_channels >= 3 && channels == 1)
            pixel[0] = (float)(0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2]);
        bool keep = from_channels == 1 ||
                    yoco_pixel_has_data(&stretch->no_data, from + i * from_channels, from_channels);
        for (int c = 0; c < channels; c++)
            to[i * channels + c] = keep ? pixel[from_channels < 3 ? 0 : c] : NAN;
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
    YocoIsa isa = yoco_isa_best();
    const YocoStretchKernels *kernels = YOCO_SIMD_PICK(isa, yoco_stretch_kernels);
    if (image->type == YOCO_SAMPLE_U8) {
        kernels->scale_bytes(from, image->channels, count, channels, pixels);
        if (stretch->no_data.count || image->channels % 2 == 0)
            blank_bytes(&stretch->no_data, from, image->channels, count, channels, pixels);
        return;
    }
    for (size_t done = 0; done < count; done += BATCH) {
        double values[BATCH * 4];
        size_t batch = YOCO_MIN(count - done, BATCH);
        yoco_samples_to_doubles(from + done * size, image->type, batch * image->channels, values);
        stretch_batch(kernels, stretch, values, image->channels, batch, channels,
                      pixels + done * channels);
    }
}
