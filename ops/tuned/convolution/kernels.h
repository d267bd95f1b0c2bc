// A convolution's single-threaded kernels, which are compiled for each instruction set, and the
// layouts that they share. schemes.h has the mathematics, and convolution.c puts them together.
#ifndef YOCO_OPS_KERNELS_H
#define YOCO_OPS_KERNELS_H

#include "ops/convolution.h"
#include "ops/tuned/convolution/schemes.h"
#include "ops/tuned/pixels.h"

// Scratch rows are padded, so that kernels may load and store whole vectors there.
static inline size_t yoco_padded(int channels) {
    return (size_t)(channels <= YOCO_HALF_VECTOR ? YOCO_HALF_VECTOR
                                                 : YOCO_ROUND_UP(channels, YOCO_WIDEST_VECTOR));
}

// ---- multiply_simd.c ----

enum { YOCO_BLOCK_ROWS = 8 }; // the most that share a step along the depth

// Memory to bring into the cache while the arithmetic runs, `pace` floats for each step along the
// depth. The product uses it up.
typedef struct {
    struct {
        const float *next;
        size_t left;
    } runs[6];
    size_t count, pace;
} YocoPrefetch;

// c[i,j] = sum over k of a[i,k] * b[k,j]. The columns are a whole number of vectors.
typedef struct {
    size_t rows, columns, depth;
    const float *a, *b;
    float *c;
    size_t a_row_stride, a_depth_stride, b_stride, c_stride;
    bool accumulate;
    bool bf16; // each element of a and b is two values, for steps 2k and 2k + 1
    YocoPrefetch *weights, *pixels; // either may be NULL
} YocoProduct;

typedef struct {
    size_t panel; // the most columns that one call should have
    void (*multiply)(const YocoProduct *product);
} YocoMultiplyKernels;
YOCO_SIMD_DECLARE(YocoMultiplyKernels, yoco_multiply_kernels);

// ---- tiles_simd.c ----

// One pass of a scheme from a tensor `in` to a tensor `out`. Tiles are numbered along the rows of
// each image in turn.
typedef struct {
    YocoSchemeName scheme;
    YocoShape in, out;
    int tiles_down, tiles_across;
    bool backward; // then `in` is the output's gradient, and `out` is shaped like the input
    // If set, each pixel of the input stands for the 3x3 patch that this layer would read there.
    const YocoConvolution *patches_of;
} YocoTiling;

// A bf16 product takes its values in pairs along its depth: that is the channels, except for the
// weights' gradient, which sums over the tiles.
typedef enum { YOCO_FLOATS, YOCO_CHANNEL_PAIRS, YOCO_TILE_PAIRS } YocoTileFormat;

// Transformed tiles in scratch space: [points, tiles, channels].
typedef struct {
    float *data;
    size_t point_stride, tile_stride; // in floats; for tile pairs, from one pair to the next
    YocoTileFormat format;
} YocoTiles;

static inline float *yoco_tile_at(const YocoTiles *tiles, size_t tile) {
    return tiles->data + (tiles->format == YOCO_TILE_PAIRS ? tile / 2 : tile) * tiles->tile_stride;
}

typedef struct {
    // B d B': windows of `in` to points, in each of `to` [2] that has data.
    void (*gather)(const YocoTiling *tiling, const YocoReader *in, YocoRange tiles,
                   const YocoTiles *to);
    // A m A': points to tiles of `out`.
    void (*scatter)(const YocoTiling *tiling, YocoTiles from, YocoRange tiles,
                    const YocoWriter *out, float *partial_sums);
    // A' y A: tiles of a tensor shaped like `out` to points, the transpose of scatter.
    void (*spread)(const YocoTiling *tiling, const YocoReader *out, YocoRange tiles,
                   const YocoTiles *to);
} YocoTileKernels;
YOCO_SIMD_DECLARE(YocoTileKernels, yoco_tile_kernels);

// ---- weights_simd.c ----

// A matrix [rows, columns] for each point, cut into panels of columns so that a product reads
// one run of memory: [points, panels, rows, the panel's columns].
typedef struct {
    float *data;
    size_t rows, columns, panel; // `columns` is padded
    bool bf16;                   // rows are stored in pairs
    size_t point_stride;
} YocoPanels;

static inline size_t yoco_panel_width(const YocoPanels *panels, size_t first_column) {
    return YOCO_MIN(panels->panel, panels->columns - first_column);
}

static inline size_t yoco_panel_height(const YocoPanels *panels) {
    return panels->bf16 ? panels->rows / 2 : panels->rows;
}

static inline size_t yoco_panel_offset(const YocoPanels *panels, size_t point,
                                       size_t first_column) {
    return point * panels->point_stride + first_column * yoco_panel_height(panels);
}

// A block of one panel: at most YOCO_WIDEST_VECTOR rows.
typedef struct {
    YocoSchemeName scheme;
    const YocoConvolution *layer;
    YocoPanels panels;
    YocoRange rows;
    size_t first_column;
} YocoWeightBlock;

typedef struct {
    // G g G', with a row for each input channel. `scale` may be NULL.
    void (*pack_forward)(const YocoWeightBlock *block, const float *weights, const float *scale);
    // The same of the mirrored taps, with a row for each filter.
    void (*pack_backward)(const YocoWeightBlock *block, const float *weights);
    // G' u G, mirrored back: from gradients at the points to gradients of the taps.
    void (*unpack_gradient)(const YocoWeightBlock *block, float *gradient, bool accumulate);
} YocoWeightKernels;
YOCO_SIMD_DECLARE(YocoWeightKernels, yoco_weight_kernels);

#endif
