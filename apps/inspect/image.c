#include "apps/inspect/image.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "apps/command.h"
#include "data/image/raster.h"
#include "ops/base/memory.h"

// Of the pixels that have data, without their alpha.
typedef struct {
    double least, most, sum;
    uint64_t samples, pixels;
} Tally;

static void tally_band(const YocoImage *band, const YocoNoData *no_data, Tally *tally) {
    size_t size = yoco_image_pixel_size(band);
    for (size_t i = 0; i < (size_t)band->width * band->height; i++) {
        double pixel[4];
        yoco_samples_to_doubles((const uint8_t *)band->pixels + i * size, band->type,
                                (size_t)band->channels, pixel);
        if (!yoco_pixel_has_data(no_data, pixel, band->channels))
            continue;
        tally->pixels++;
        for (int c = 0; c < (band->channels < 3 ? 1 : 3); c++, tally->samples++) {
            tally->least = YOCO_MIN(tally->least, pixel[c]);
            tally->most = YOCO_MAX(tally->most, pixel[c]);
            tally->sum += pixel[c];
        }
    }
}

static Tally tally_image(YocoSource *source) {
    Tally tally = {.least = INFINITY, .most = -INFINITY};
    int rows = YOCO_MAX((1 << 23) / source->width, 1);
    for (int top = 0; top < source->height; top += rows) {
        YocoError error;
        YocoImage band;
        YocoWindow window = {0, top, source->width, YOCO_MIN(rows, source->height - top)};
        require(yoco_source_read(source, window, &band, &error), &error);
        tally_band(&band, &source->no_data, &tally);
        yoco_image_free(&band);
    }
    return tally;
}

void inspect_image(const char *path) {
    static const char *const layouts[] = {"", "grey", "grey and alpha", "RGB", "RGBA"};
    YocoError error;
    YocoRaster raster;
    require(
        yoco_raster_open(&raster, path, (YocoReading){1, .ignores_exif = ignores_exif()}, &error),
        &error);
    YocoSource *source = &raster.source;
    Tally tally = tally_image(source);
    uint64_t pixels = (uint64_t)source->width * source->height;
    printf("%s\n  format    %s\n", path, source->format);
    if (source->partner)
        printf("  read with %s\n", source->partner);
    printf("  size      %d x %d\n", source->width, source->height);
    if (source->orientation != 1)
        printf("  turned    upright from EXIF orientation %d\n", source->orientation);
    printf("  samples   %s, %s\n", layouts[source->stored.channels],
           yoco_sample_name(source->stored.type));
    if (source->unread_bands)
        printf("  not read  %d further bands\n", source->unread_bands);
    if (tally.samples)
        printf("  values    %.9g to %.9g, mean %.6g\n", tally.least, tally.most,
               tally.sum / (double)tally.samples);
    printf("  stretch   %.9g is black, %.9g is white\n", raster.stretch.black,
           raster.stretch.white);
    printf("  no data   %" PRIu64 " of %" PRIu64 " pixels", pixels - tally.pixels, pixels);
    for (int i = 0; i < source->no_data.count; i++)
        printf("%s%.9g", i ? ", " : "; declared as ", source->no_data.values[i]);
    printf("\n");
    yoco_raster_close(&raster);
}
