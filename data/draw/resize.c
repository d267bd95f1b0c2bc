// Resizing, one axis at a time. A new pixel is the mean of the old picture over a span centred on
// it. A span is never shorter than one old pixel, which makes growing a linear interpolation.
#include <math.h>
#include <string.h>

#include "data/draw/draw.h"
#include "ops/base/memory.h"

// Old pixels `first` to `last`. Those between the two ends weigh 1.
typedef struct {
    int first, last;
    float first_weight, last_weight, total;
} Span;

static Span find_span(int index, int old_size, int new_size) {
    double scale = (double)old_size / new_size, half = fmax(scale, 1) / 2;
    double low = fmax((index + 0.5) * scale - half, 0);
    double high = fmin((index + 0.5) * scale + half, old_size);
    Span span = {.first = (int)low, .last = (int)ceil(high) - 1, .total = (float)(high - low)};
    span.first_weight = (float)(fmin(span.first + 1, high) - low);
    span.last_weight = (float)(high - span.last);
    return span;
}

static float weight_of(const Span *span, int index) {
    return index == span->first ? span->first_weight : index == span->last ? span->last_weight : 1;
}

// For each column, the weighted sum of the samples that have data, and the sum of their weights.
static void sum_rows(const YocoPicture *picture, const Span *rows, float *restrict sums,
                     float *restrict weights) {
    size_t size = (size_t)picture->width * picture->channels;
    memset(sums, 0, size * sizeof *sums);
    memset(weights, 0, size * sizeof *weights);
    for (int y = rows->first; y <= rows->last; y++) {
        const float *row = picture->pixels + y * size;
        float weight = weight_of(rows, y);
        for (size_t i = 0; i < size; i++) {
            sums[i] += isnan(row[i]) ? 0 : weight * row[i];
            weights[i] += isnan(row[i]) ? 0 : weight;
        }
    }
}

static float mean_over(const Span *columns, const Span *rows, const float *sums,
                       const float *weights, int channels) {
    float sum = 0, weight = 0;
    for (int x = columns->first; x <= columns->last; x++) {
        sum += weight_of(columns, x) * sums[x * channels];
        weight += weight_of(columns, x) * weights[x * channels];
    }
    return 2 * weight >= columns->total * rows->total ? sum / weight : NAN;
}

bool yoco_picture_resize(const YocoPicture *picture, int width, int height, YocoPicture *resized,
                         YocoError *error) {
    int channels = picture->channels;
    if (!yoco_picture_create(resized, width, height, channels, error))
        return false;
    size_t size = (size_t)picture->width * channels;
    float *sums = yoco_allocate(2 * size, sizeof *sums, error), *to = resized->pixels;
    Span *columns = sums ? yoco_allocate((size_t)width, sizeof *columns, error) : NULL;
    bool ok = columns != NULL;
    for (int x = 0; ok && x < width; x++)
        columns[x] = find_span(x, picture->width, width);
    for (int y = 0; ok && y < height; y++) {
        Span rows = find_span(y, picture->height, height);
        sum_rows(picture, &rows, sums, sums + size);
        for (int x = 0; x < width; x++)
            for (int c = 0; c < channels; c++)
                *to++ = mean_over(&columns[x], &rows, sums + c, sums + size + c, channels);
    }
    free(sums);
    free(columns);
    if (!ok)
        yoco_picture_free(resized);
    return ok;
}
