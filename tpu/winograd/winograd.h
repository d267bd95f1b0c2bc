// Winograd's F(4x4, 3x3) (Lavin and Gray) in integers, with no rounding at all.
//
// A patch of 4 x 4 outputs depends on 6 x 6 inputs. Transform those, and the 3 x 3 weights, to 36
// points; multiply point by point and sum over the channels; transform back. That is 36 products
// in place of 144. They are of 16-bit numbers, which x86 multiplies half as fast as bytes.
//
// The weights' transform has fractions, so it is scaled by 24 * 24 = 9 * 64. All sums wrap around
// at 2^32. There, 9 has an inverse, and a shift removes the 64 if the true sum is within 2^25.
#ifndef YOCO_TPU_WINOGRAD_H
#define YOCO_TPU_WINOGRAD_H

#include "tpu/runner/kernels.h"

enum {
    YOCO_PATCH = 4,
    YOCO_PATCH_INPUT = 6,
    YOCO_POINTS = YOCO_PATCH_INPUT * YOCO_PATCH_INPUT,
    YOCO_WINOGRAD_LIMIT = 1 << 25
};

// A pair is two neighbouring channels as 16-bit numbers, the first in the low half of an int32.
typedef struct {
    int patches;                       // even
    size_t pairs;                      // of input channels
    size_t patch_stride, point_stride; // in `inputs`
    int32_t *inputs;                   // [points, patches, pairs]
    int32_t *products;                 // [patches, points, YOCO_PANEL]
} YocoPatches;

typedef struct {
    // `pixels` is the first of the patch's 6 x 6.
    void (*transform_input)(const YocoPatches *patches, int patch, const uint8_t *pixels,
                            size_t pixel_stride, size_t row_stride);
    // The panel's weights are pairs, [points, pairs, YOCO_PANEL].
    void (*multiply)(const YocoPatches *patches, const YocoPanel *panel);
    // Writes 4 rows of [4, YOCO_PANEL] sums, bias included.
    void (*transform_output)(const YocoPatches *patches, int patch, const YocoPanel *panel,
                             int32_t *sums, size_t row_stride);
} YocoWinogradKernels;

// All NULL for NEON, whose product of bytes is four times as fast as that of 16-bit numbers.
YOCO_SIMD_DECLARE(YocoWinogradKernels, yoco_winograd_kernels);

#endif
