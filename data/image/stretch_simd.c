// Samples to floats, in loops that the compiler vectorises.
#include "data/image/stretch.h"
#include "ops/simd/vector.h"

static void stretch_samples(const YocoStretch *stretch, const double *restrict from, size_t count,
                            float *restrict to) {
    // In halves, so that the widest range of doubles does not overflow. A flat image is mid-grey.
    double black = stretch->black / 2, range = stretch->white / 2 - black;
    double base = range > 0 ? 0 : 0.5, divisor = range > 0 ? range : INFINITY;
    for (size_t i = 0; i < count; i++)
        to[i] = (float)(base + (from[i] / 2 - black) / divisor);
    for (size_t i = 0; i < count; i++) {
        float level = to[i] > 0 ? to[i] : 0;
        to[i] = level < 1 ? level : 1;
    }
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] * 0 == 0 ? to[i] : NAN; // is it finite?
    for (int declared = 0; declared < stretch->no_data.count; declared++) {
        double value = stretch->no_data.values[declared];
        for (size_t i = 0; i < count; i++)
            to[i] = from[i] == value ? NAN : to[i];
    }
}

// Grey has the weights of ITU-R BT.601. In integers, a pixel that is already grey stays exact.
INLINE void scale(const uint8_t *restrict from, int from_channels, size_t count, int channels,
                  float *restrict to) {
    for (size_t i = 0; i < count; i++) {
        const uint8_t *pixel = from + i * from_channels;
        if (channels == 1 && from_channels >= 3) {
            to[i] = (float)(299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2]) / 255000;
            continue;
        }
        UNROLL for (int c = 0; c < channels; c++) {
            to[i * channels + c] = (float)pixel[from_channels >= 3 ? c : 0] / 255;
        }
    }
}

static void scale_bytes(const uint8_t *from, int from_channels, size_t count, int channels,
                        float *to) {
    if (from_channels == channels)
        scale(from, 1, count * channels, 1, to);
    else if (from_channels == 1)
        scale(from, 1, count, 3, to);
    else if (from_channels == 3)
        scale(from, 3, count, 1, to);
    else if (channels == 1)
        scale(from, from_channels, count, 1, to);
    else
        scale(from, from_channels, count, 3, to);
}

const YocoStretchKernels YOCO_SIMD_NAME(yoco_stretch_kernels) = {stretch_samples, scale_bytes};
