// The runner's inner loops. They work on a tile: a run of output pixels, by a panel of up to 64
// channels, in scratch memory that stays in the first-level cache. A pixel takes `span` places in
// a tile, which is 16, 32 or 64, so a tile is whole groups of 64 and the loops have no tails.
#ifndef YOCO_TPU_KERNELS_H
#define YOCO_TPU_KERNELS_H

#include "ops/simd/dispatch.h"
#include "tpu/runner/arithmetic.h"

enum {
    YOCO_PANEL = 64,
    YOCO_LEAST_SPAN = 16,
    YOCO_TILE = 48 * YOCO_PANEL,
    YOCO_DOT = 4 // the bytes that one lane multiplies and adds at once
};

// A convolution's constants for one panel. With a span below 64, the arrays repeat.
typedef struct {
    _Alignas(YOCO_CACHE_LINE) int32_t bias[YOCO_PANEL]; // allowing for the input's zero point
    int32_t fractions[YOCO_PANEL], shifts[YOCO_PANEL];  // a shift is minus the exponent
    bool is_ordinary; // all shifts are positive and all sums below 2^30, as `requantise` needs
    _Alignas(YOCO_CACHE_LINE) int8_t weights[]; // [window rows, steps, span, YOCO_DOT]
} YocoPanel;

// sums[pixel, filter] = bias + the dot product of the pixel's window and the filter's weights.
// A row of a window is one run of bytes, since channels come last. A step takes YOCO_DOT bytes of
// it, or in a depthwise convolution one pixel.
typedef struct {
    const uint8_t *const *windows; // each one's first byte, and one more to make a pair
    int pixels, filters, span;
    int window_rows;
    size_t steps, step_stride, row_stride;
    const YocoPanel *panel;
    int32_t *sums;
    size_t upcoming_start, upcoming_size; // bytes past `panel`, to fetch from memory meanwhile
} YocoTileProduct;

// (a * first slope + b * second slope + offset) >> shift, with more bits than fit in one word: each
// number is in two parts, and the low parts are a fraction. The slopes are the halves of an int32.
enum { YOCO_PLANE_LOW_BITS = 15 };
typedef struct {
    int32_t high_slopes, low_slopes, high_offset, low_offset, shift;
    YocoByteRange range;
} YocoPlane;

// Each `count` is a multiple of 64.
typedef struct {
    const char *name;
    int input_offset; // the products are of each byte minus this
    bool (*is_supported)(void);
    void (*convolve)(const YocoTileProduct *product);
    void (*convolve_depthwise)(const YocoTileProduct *product);
    void (*requantise)(const int32_t *sums, size_t count, const YocoPanel *panel,
                       YocoByteRange range, uint8_t *bytes);
    void (*look_up)(uint8_t *bytes, size_t count, const uint8_t table[256]);
    void (*look_up_pairs)(uint8_t *bytes, const uint8_t *others, size_t count,
                          const uint8_t *cases);
    void (*add)(uint8_t *bytes, const uint8_t *others, size_t count, YocoPlane plane);

    // These take any count.
    void (*list_windows)(const uint8_t **windows, const uint8_t *first, size_t stride,
                         size_t count);
    void (*copy_pixels)(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                        size_t pixels, size_t width);
    void (*keep_larger)(uint8_t *largest, const uint8_t *bytes, size_t count);
    void (*flip_signs)(uint8_t *to, const uint8_t *from, size_t count); // int8 to byte, and back
    void (*quantise)(int8_t *to, const float *from, size_t count, float scale, int zero_point);
} YocoInt8Kernels;

YOCO_SIMD_DECLARE(YocoInt8Kernels, yoco_int8_kernels);

#endif
