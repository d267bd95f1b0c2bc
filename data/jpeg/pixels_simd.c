// From coefficients to pixels, in integer loops that the compiler vectorises. The precision and
// the rounding are libjpeg's, so that a picture is the same here as in most other programs.
#include "data/jpeg/jpeg.h"
#include "ops/base/memory.h"
#include "ops/simd/vector.h"

enum { GROUP = YOCO_JPEG_GROUP };

// A constant with 13 bits after the point. Sums are unsigned so that damaged data wraps.
#define FIXED(number) ((uint32_t)((number)*8192 + 0.5))

// The inverse cosine transform of 8 values with 12 multiplications (Loeffler, Ligtenberg and
// Moschytz, 1989). The even inputs give a symmetric part, the odd inputs an antisymmetric one.
INLINE void inverse_cosine(const uint32_t in[8], int shift, int32_t out[8]) {
    uint32_t half = 1u << (shift - 1), rotated = (in[2] + in[6]) * FIXED(0.541196100);
    uint32_t sum = (in[0] + in[4]) * FIXED(1) + half, large = rotated + in[2] * FIXED(0.765366865);
    uint32_t gap = (in[0] - in[4]) * FIXED(1) + half, small = rotated - in[6] * FIXED(1.847759065);
    uint32_t even[4] = {sum + large, gap + small, gap - small, sum - large};

    uint32_t all = (in[1] + in[3] + in[5] + in[7]) * FIXED(1.175875602);
    uint32_t outer = (in[1] + in[7]) * FIXED(0.899976223);
    uint32_t inner = (in[3] + in[5]) * FIXED(2.562915447);
    uint32_t low = all - (in[1] + in[5]) * FIXED(0.390180644);
    uint32_t high = all - (in[3] + in[7]) * FIXED(1.961570560);
    uint32_t odd[4] = {
        in[1] * FIXED(1.501321110) - outer + low, in[3] * FIXED(3.072711026) - inner + high,
        in[5] * FIXED(2.053119869) - inner + low, in[7] * FIXED(0.298631336) - outer + high};
    UNROLL for (int i = 0; i < 4; i++) {
        out[i] = (int32_t)(even[i] + odd[i]) >> shift;
        out[7 - i] = (int32_t)(even[i] - odd[i]) >> shift;
    }
}

// Four samples as the word that has them in memory order.
INLINE uint32_t pack_samples(const int32_t *values) {
    const uint16_t one = 1;
    bool little_endian = *(const uint8_t *)&one;
    uint32_t word = 0;
    UNROLL for (int i = 0; i < 4; i++) {
        word |= (uint32_t)YOCO_CLAMP(values[i] + 128, 0, 255) << 8 * (little_endian ? i : 3 - i);
    }
    return word;
}

static void transform_group(const YocoJpegGroup *restrict group, const uint16_t *restrict quantiser,
                            uint8_t *restrict samples, size_t stride) {
    int32_t columns[8][8][GROUP];
    for (int x = 0; x < 8; x++)
        for (int lane = 0; lane < GROUP; lane++) {
            uint32_t in[8];
            int32_t out[8];
            UNROLL for (int y = 0; y < 8; y++) {
                in[y] = (uint32_t)group->coefficients[y * 8 + x][lane] * quantiser[y * 8 + x];
            }
            inverse_cosine(in, 11, out);
            UNROLL for (int y = 0; y < 8; y++) {
                columns[y][x][lane] = out[y];
            }
        }
    for (int y = 0; y < 8; y++) {
        uint32_t words[2 * GROUP];
        for (int lane = 0; lane < GROUP; lane++) {
            uint32_t in[8];
            int32_t out[8];
            UNROLL for (int x = 0; x < 8; x++) {
                in[x] = (uint32_t)columns[y][x][lane];
            }
            inverse_cosine(in, 18, out);
            words[2 * lane] = pack_samples(out);
            words[2 * lane + 1] = pack_samples(out + 4);
        }
        memcpy(samples + y * stride, words, sizeof words);
    }
}

static void transform(YocoJpegComponent *component, int block_row) {
    YocoJpegGroup *row =
        component->groups + block_row % component->kept_rows * component->groups_across;
    uint8_t *samples = component->samples + (size_t)block_row * 8 * component->stride;
    for (int i = 0; i < component->groups_across; i++)
        transform_group(&row[i], component->quantiser, samples + i * 8 * GROUP, component->stride);
    memset(row, 0, component->groups_across * sizeof *row);
}

// Doubles a row by linear interpolation: the nearer sample weighs 3 and the farther 1, across and
// down. The roundings alternate, so that they do not brighten the picture.
INLINE void double_row(const uint8_t *restrict near, const uint8_t *restrict far, size_t count,
                       int left_rounding, int right_rounding, uint8_t *restrict to) {
    for (size_t i = 0; i + 1 < count; i++) {
        uint16_t left = 3 * near[i] + far[i], right = 3 * near[i + 1] + far[i + 1];
        to[2 * i + 1] = (uint8_t)((uint16_t)(3 * left + right + right_rounding) >> 4);
        to[2 * i + 2] = (uint8_t)((uint16_t)(3 * right + left + left_rounding) >> 4);
    }
    to[0] = (uint8_t)((12 * near[0] + 4 * far[0] + left_rounding) >> 4);
    to[2 * count - 1] =
        (uint8_t)((12 * near[count - 1] + 4 * far[count - 1] + right_rounding) >> 4);
}

INLINE void repeat_samples(const uint8_t *restrict from, size_t count, int times,
                           uint8_t *restrict to) {
    for (size_t i = 0; i < count; i++)
        for (int copy = 0; copy < times; copy++)
            to[i * times + copy] = from[i];
}

static const uint8_t *upsample(const YocoJpeg *jpeg, const YocoJpegComponent *component, int y,
                               uint8_t *room) {
    int across = jpeg->most_across / component->across, down = jpeg->most_down / component->down;
    int far_y = YOCO_CLAMP(y / down + (y % 2 ? 1 : -1), 0, component->height - 1);
    const uint8_t *near = component->samples + y / down * component->stride;
    const uint8_t *far = component->samples + far_y * component->stride;
    size_t count = (size_t)component->width;
    if (across == 1 && down != 2)
        return near;
    if (across == 1)
        for (size_t i = 0; i < count; i++)
            room[i] = (uint8_t)((3 * near[i] + far[i] + 1 + y % 2) >> 2);
    else if (across == 2 && down == 1 && count > 2)
        double_row(near, near, count, 4, 8, room);
    else if (across == 2 && down == 2 && count > 2)
        double_row(near, far, count, 8, 7, room);
    else if (across == 4)
        repeat_samples(near, count, 4, room);
    else
        repeat_samples(near, count, across, room);
    return room;
}

INLINE uint8_t add_colour(int luma, int32_t fixed) {
    int16_t value = (int16_t)(luma + ((fixed + 32768) >> 16));
    return (uint8_t)YOCO_CLAMP(value, 0, 255);
}

// JFIF's matrix, times 65536.
static void ycc_to_rgb(const uint8_t *const *rows, size_t width, uint8_t *restrict rgb) {
    const uint8_t *luma = rows[0], *blues = rows[1], *reds = rows[2];
    for (size_t i = 0; i < width; i++) {
        int blue = blues[i] - 128, red = reds[i] - 128;
        rgb[3 * i] = add_colour(luma[i], 91881 * red);
        rgb[3 * i + 1] = add_colour(luma[i], -22554 * blue - 46802 * red);
        rgb[3 * i + 2] = add_colour(luma[i], 116130 * blue);
    }
}

const YocoJpegKernels YOCO_SIMD_NAME(yoco_jpeg_kernels) = {transform, upsample, ycc_to_rgb};
