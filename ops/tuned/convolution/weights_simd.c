// Between a layer's weights [size,size,C,filters] and the panels that the products use.
#include <string.h>

#include "ops/tuned/access.h"
#include "ops/tuned/convolution/kernels.h"
#include "ops/tuned/convolution/transform.h"

enum { MOST_TAPS = 3 };

// G g G' for one vector. Tap t is at taps[t * tap_stride], counted from the end if `mirrored`.
// `half` says which of a bf16 pair to store, or is -1 for floats.
INLINE void pack_vector(const YocoScheme *scheme, const float *taps, size_t tap_stride,
                        bool mirrored, int lanes, Vector scale, float *to, size_t point_stride,
                        int half) {
    const int side = scheme->taps, points = scheme->weight_points;
    Vector halfway[MOST_TAPS][MOST_POINTS], line[MOST_POINTS], result[MOST_POINTS];
    UNROLL
    for (int y = 0; y < side; y++) {
        UNROLL
        for (int x = 0; x < side; x++) {
            int tap = mirrored ? side * side - 1 - (y * side + x) : y * side + x;
            line[x] = vector_multiply(vector_load_up_to(taps + tap * tap_stride, lanes), scale);
        }
        apply_matrix(scheme->weight, false, line, side, halfway[y], points);
    }
    for (int x = 0; x < points; x++) {
        UNROLL
        for (int y = 0; y < side; y++)
            line[y] = halfway[y][x];
        apply_matrix(scheme->weight, false, line, side, result, points);
        UNROLL
        for (int y = 0; y < points; y++)
            if (HAS_BF16 && half >= 0)
                vector_store_bf16_half(to + (y * points + x) * point_stride, result[y], half);
            else
                vector_store(to + (y * points + x) * point_stride, result[y]);
    }
}

// Packs the block's rows from `from` [taps, rows, columns], of which `columns` exist.
static void pack_block(const YocoWeightBlock *block, const float *from, size_t tap_stride,
                       size_t row_stride, int columns, bool mirrored, const float *scale) {
    const YocoPanels *panels = &block->panels;
    size_t width = yoco_panel_width(panels, block->first_column);
    size_t point_stride = panels->point_stride;
    float *to = panels->data + yoco_panel_offset(panels, 0, block->first_column);
    for (size_t row = 0; row < block->rows.count; row++)
        for (int column = 0; column < (int)width; column += LANES) {
            int lanes = YOCO_CLAMP(columns - column, 0, LANES), source = lanes ? column : 0;
            Vector factor = scale ? vector_load_up_to(scale + source, lanes) : vector_set(1);
#define PACK(scheme)                                                                               \
    pack_vector(scheme, from + row * row_stride + source, tap_stride, mirrored, lanes, factor,     \
                to + ((block->rows.first + row) >> panels->bf16) * width + column, point_stride,   \
                panels->bf16 ? (int)(row % 2) : -1)
            WITH_SCHEME(block->scheme, PACK)
        }
}

static void pack_forward(const YocoWeightBlock *block, const float *weights, const float *scale) {
    size_t filters = (size_t)block->layer->filters, first = block->first_column;
    pack_block(block, weights + block->rows.first * filters + first,
               block->layer->input.channels * filters, filters, (int)(filters - first), false,
               scale ? scale + first : NULL);
}

static void pack_backward(const YocoWeightBlock *block, const float *weights) {
    enum { WIDEST_PANEL = 4 * YOCO_WIDEST_VECTOR };
    float turned[MOST_TAPS * MOST_TAPS][YOCO_WIDEST_VECTOR][WIDEST_PANEL];
#ifdef __clang_analyzer__ // it cannot see that pack_block reads only what the loops below write
    memset(turned, 0, sizeof turned);
#endif
    const YocoConvolution *layer = block->layer;
    size_t channels = (size_t)layer->input.channels, first = block->first_column;
    size_t columns = YOCO_MIN(block->panels.panel, channels - first);
    for (int tap = 0; tap < layer->size * layer->size; tap++)
        for (size_t column = 0; column < columns; column++) {
            const float *from =
                weights + (tap * channels + first + column) * layer->filters + block->rows.first;
            PREFETCH(from, YOCO_WIDEST_VECTOR);
            for (size_t row = 0; row < block->rows.count; row++)
                turned[tap][row][column] = from[row];
        }
    pack_block(block, turned[0][0], YOCO_WIDEST_VECTOR * WIDEST_PANEL, WIDEST_PANEL, (int)columns,
               true, NULL);
}

INLINE void unpack_vector(const YocoScheme *scheme, const float *from, size_t point_stride,
                          float *taps, size_t tap_stride, int lanes, bool accumulate) {
    const int side = scheme->taps, points = scheme->weight_points;
    Vector halfway[MOST_POINTS][MOST_TAPS], line[MOST_POINTS], result[MOST_TAPS];
    for (int x = 0; x < points; x++) {
        UNROLL
        for (int y = 0; y < points; y++)
            line[y] = vector_load(from + (y * points + x) * point_stride);
        apply_matrix(scheme->weight, true, line, points, halfway[x], side);
    }
    for (int y = 0; y < side; y++) {
        UNROLL
        for (int x = 0; x < points; x++)
            line[x] = halfway[x][y];
        apply_matrix(scheme->weight, true, line, points, result, side);
        UNROLL
        for (int x = 0; x < side; x++) {
            float *to = taps + (side * side - 1 - (y * side + x)) * tap_stride;
            Vector sum =
                accumulate ? vector_add(vector_load_up_to(to, lanes), result[x]) : result[x];
            vector_store_up_to(to, sum, lanes);
        }
    }
}

static void unpack_gradient(const YocoWeightBlock *block, float *gradient, bool accumulate) {
    const YocoPanels *panels = &block->panels;
    size_t filters = (size_t)block->layer->filters, first = block->first_column;
    size_t width = yoco_panel_width(panels, first), point_stride = panels->point_stride;
    const float *from = panels->data + yoco_panel_offset(panels, 0, first);
    for (size_t row = block->rows.first; row < block->rows.first + block->rows.count; row++)
        for (size_t column = 0; column < width && first + column < filters; column += LANES) {
#define UNPACK(scheme)                                                                             \
    unpack_vector(scheme, from + row * width + column, point_stride,                               \
                  gradient + row * filters + first + column,                                       \
                  block->layer->input.channels * filters, (int)(filters - first - column),         \
                  accumulate)
            WITH_SCHEME(block->scheme, UNPACK)
        }
}

const YocoWeightKernels YOCO_SIMD_NAME(yoco_weight_kernels) = {pack_forward, pack_backward,
                                                               unpack_gradient};
