// TFLite's ADD rounds five times, but it has only 256 x 256 cases, and their results nearly always
// lie on a plane: floor(a * p + b * q + r). So we work out every case, and look for an r that gives
// them all. If there is none, the step keeps the table of cases instead.
#include "tpu/runner/program.h"

// Both terms go to twice the larger of their scales, with this many bits of fraction.
enum { TERM_BITS = 20 };

static void list_cases(const YocoInt8Addition *addition, uint8_t *cases) {
    double common = 2.0 * fmaxf(addition->scales[0], addition->scales[1]);
    int32_t terms[2][256];
    for (int i = 0; i < 2; i++) {
        YocoRatio ratio = yoco_ratio(addition->scales[i] / common);
        for (int byte = 0; byte < 256; byte++)
            terms[i][byte] =
                (int32_t)yoco_rescale((byte - addition->zeros[i]) * (1 << TERM_BITS), ratio);
    }
    YocoRatio ratio = yoco_ratio(ldexp(common / addition->output_scale, -TERM_BITS));
    for (int a = 0; a < 256; a++)
        for (int b = 0; b < 256; b++)
            cases[a << 8 | b] =
                yoco_to_byte(yoco_rescale(terms[0][a] + terms[1][b], ratio), addition->range);
}

// Each case bounds the offset from below and above, unless its result was clamped on that side.
static bool fit_plane(const YocoInt8Addition *addition, const uint8_t *cases, YocoPlane *plane) {
    enum { LOW_BITS = YOCO_PLANE_LOW_BITS };
    double steepest =
        (double)fmaxf(addition->scales[0], addition->scales[1]) / addition->output_scale;
    if (steepest >= INT16_MAX)
        return false;
    int shift = 14; // as large as leaves the slopes' high parts in 16 bits
    while (ldexp(steepest, shift) >= INT16_MAX)
        shift--;
    int64_t slopes[2], unit = (int64_t)1 << (shift + LOW_BITS), low_mask = (1 << LOW_BITS) - 1;
    for (int i = 0; i < 2; i++)
        slopes[i] = llround((double)addition->scales[i] / addition->output_scale * (double)unit);
    YocoByteRange range = addition->range;
    int64_t limit = (int64_t)1 << (28 + LOW_BITS), least = -limit, most = limit;
    for (int i = 0; i < 256 * 256; i++) {
        int64_t offset =
            (cases[i] - range.zero) * unit - (i >> 8) * slopes[0] - (i & 255) * slopes[1];
        least = cases[i] > range.low ? YOCO_MAX(least, offset) : least;
        most = cases[i] < range.high ? YOCO_MIN(most, offset + unit - 1) : most;
    }
    *plane = (YocoPlane){(int32_t)(slopes[0] >> LOW_BITS | slopes[1] >> LOW_BITS << 16),
                         (int32_t)((slopes[0] & low_mask) | (slopes[1] & low_mask) << 16),
                         (int32_t)(least >> LOW_BITS),
                         (int32_t)(least & low_mask),
                         shift,
                         range};
    return least <= most;
}

bool yoco_addition_prepare(YocoInt8Addition *addition, YocoError *error) {
    addition->cases = yoco_allocate(256, 256, error);
    if (!addition->cases)
        return false;
    list_cases(addition, addition->cases);
    if (fit_plane(addition, addition->cases, &addition->plane)) {
        free(addition->cases);
        addition->cases = NULL;
    }
    return true;
}
