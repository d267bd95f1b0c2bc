// From stored samples to a picture's 0 to 1.
//
// 8-bit samples are divided by 255. Deeper ones seldom fill their range, so they are stretched:
// the darkest and the brightest thousandth are clipped, and the rest is scaled in floating point.
// A pixel has no data if its alpha is 0, a sample is not finite, or all its samples are declared
// no-data values. It plays no part in the stretch, and becomes NaN.
#ifndef YOCO_DATA_STRETCH_H
#define YOCO_DATA_STRETCH_H

#include <math.h>

#include "data/image/source.h"
#include "ops/simd/dispatch.h"

typedef struct {
    double black, white; // the samples that become 0 and 1
    YocoNoData no_data;
} YocoStretch;

static inline bool yoco_pixel_has_data(const YocoNoData *no_data, const double *pixel,
                                       int channels) {
    int colours = channels < 3 ? 1 : 3, declared = 0;
    for (int c = 0; c < colours; c++) {
        if (!isfinite(pixel[c]))
            return false;
        for (int i = 0; i < no_data->count; i++)
            declared += pixel[c] == no_data->values[i];
    }
    return declared < colours && (channels == colours || pixel[colours] != 0);
}

// Looks at about 260,000 pixels, spread over the image.
bool yoco_stretch_estimate(YocoSource *source, YocoStretch *stretch, YocoError *error);

// Fills `pixels`, [height, width, channels], where `channels` is 1 or 3.
void yoco_stretch_apply(const YocoStretch *stretch, const YocoImage *image, int channels,
                        float *pixels);

typedef struct {
    // Each sample alone, as if it were a grey pixel.
    void (*stretch_samples)(const YocoStretch *stretch, const double *from, size_t count,
                            float *to);
    // `count` pixels of 8 bits. It ignores no-data.
    void (*scale_bytes)(const uint8_t *from, int from_channels, size_t count, int channels,
                        float *to);
} YocoStretchKernels;
YOCO_SIMD_DECLARE(YocoStretchKernels, yoco_stretch_kernels);

#endif
