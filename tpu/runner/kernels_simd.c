// The int8 kernels, written once over the vocabulary in tpu/lanes/.
#include "tpu/runner/kernels.h"

#include "tpu/lanes/lanes.h"

// ---- Convolution ----

// A block of sums stays in registers from the bias to the end of the window.
INLINE void convolve_block(const YocoTileProduct *product, int pixel, int filter, size_t pace,
                           int pixels, int vectors, bool depthwise) {
    const uint8_t *windows[BLOCK_PIXELS];
    Lanes sums[BLOCK_PIXELS][BLOCK_VECTORS];
    UNROLL
    for (int i = 0; i < pixels; i++) {
        windows[i] = product->windows[pixel + i] + (depthwise ? filter : 0);
        UNROLL
        for (int j = 0; j < vectors; j++)
            sums[i][j] = lanes_load(product->panel->bias + filter + j * LANES);
    }
    const int8_t *weights = product->panel->weights + filter * YOCO_DOT;
    const uint8_t *upcoming = (const uint8_t *)product->panel;
    size_t span = (size_t)product->span, stride = depthwise ? product->step_stride : YOCO_DOT;
    size_t ahead = product->upcoming_start +
                   pixel / BLOCK_PIXELS * pace * product->steps * product->window_rows;
    for (int row = 0; row < product->window_rows; row++) {
        size_t at = row * product->row_stride, end = at + product->steps * stride;
        do {
            PREFETCH(upcoming, ahead);
            UNROLL
            for (int i = 0; i < pixels; i++) {
                UNROLL
                for (int j = 0; j < vectors; j++) {
                    const int8_t *own = weights + j * LANES * YOCO_DOT;
                    sums[i][j] = depthwise
                                     ? lanes_dot_first(sums[i][j], windows[i] + at + j * LANES, own)
                                     : lanes_dot(sums[i][j], windows[i] + at, own);
                }
            }
            weights += span * YOCO_DOT;
            ahead += pace;
        } while ((at += stride) < end);
    }
    int32_t *to = product->sums + pixel * span + filter;
    UNROLL
    for (int i = 0; i < pixels; i++) {
        UNROLL
        for (int j = 0; j < vectors; j++)
            lanes_store(to + i * span + j * LANES, sums[i][j]);
    }
}

// The upcoming weights are fetched at a pace, in bytes a step, that spreads them over the tile.
INLINE void convolve_filters(const YocoTileProduct *product, int filter, int vectors,
                             bool depthwise) {
    size_t steps = YOCO_DIVIDE_UP(product->pixels, BLOCK_PIXELS) * product->steps;
    size_t pace = YOCO_DIVIDE_UP(product->upcoming_size, steps * product->window_rows);
    int pixel = 0;
    for (; pixel + BLOCK_PIXELS <= product->pixels; pixel += BLOCK_PIXELS)
        convolve_block(product, pixel, filter, pace, BLOCK_PIXELS, vectors, depthwise);
    for (; pixel < product->pixels; pixel += 2)
        convolve_block(product, pixel, filter, pace, 2, vectors, depthwise);
}

// A grey image's first convolution is so short that its loops are worth unrolling. The copy of the
// product lets the compiler keep its fields in registers.
static void convolve(const YocoTileProduct *shared) {
    YocoTileProduct copy = *shared, *product = &copy;
    if (copy.steps == 1 && copy.window_rows == 3 && copy.span == YOCO_LEAST_SPAN &&
        !copy.upcoming_size) {
        for (int filter = 0; filter < copy.filters; filter += LANES)
            convolve_filters(product, filter, 1, false);
        return;
    }
    for (int filter = 0; filter < product->filters; filter += BLOCK_VECTORS * LANES) {
        int vectors = YOCO_DIVIDE_UP(product->filters - filter, LANES);
        if (vectors >= BLOCK_VECTORS)
            convolve_filters(product, filter, BLOCK_VECTORS, false);
        else if (vectors == 1)
            convolve_filters(product, filter, 1, false);
        else if (vectors == 2)
            convolve_filters(product, filter, 2, false);
        else
            convolve_filters(product, filter, BLOCK_VECTORS - 1, false);
    }
}

static void convolve_depthwise(const YocoTileProduct *product) {
    for (int filter = 0; filter < product->filters; filter += LANES)
        convolve_filters(product, filter, 1, true);
}

// ---- From sums to bytes ----

INLINE void requantise_as(const int32_t *sums, size_t count, const YocoPanel *panel,
                          YocoByteRange range, uint8_t *bytes, bool keeps_negatives) {
    for (size_t first = 0; first < YOCO_PANEL; first += 4 * LANES) {
        LaneRatios ratios[4];
        UNROLL
        for (int j = 0; j < 4; j++)
            ratios[j] = lanes_ratios(lanes_load(panel->fractions + first + j * LANES),
                                     lanes_load(panel->shifts + first + j * LANES));
        for (size_t i = first; i < count; i += YOCO_PANEL) {
            Lanes values[4];
            UNROLL
            for (int j = 0; j < 4; j++)
                values[j] =
                    lanes_rescale(lanes_load(sums + i + j * LANES), ratios[j], keeps_negatives);
            lanes_narrow(bytes + i, values, range);
        }
    }
}

// Where negative results will be clamped away, how they round does not matter.
static void requantise(const int32_t *sums, size_t count, const YocoPanel *panel,
                       YocoByteRange range, uint8_t *bytes) {
    if (range.low < range.zero)
        requantise_as(sums, count, panel, range, bytes, true);
    else
        requantise_as(sums, count, panel, range, bytes, false);
}

static void look_up_pairs(uint8_t *bytes, const uint8_t *others, size_t count,
                          const uint8_t *cases) {
    for (size_t i = 0; i < count; i++)
        bytes[i] = cases[bytes[i] << 8 | others[i]];
}

static void add(uint8_t *bytes, const uint8_t *others, size_t count, YocoPlane plane) {
    for (size_t i = 0; i < count; i += 4 * LANES) {
        Lanes values[4];
        UNROLL
        for (int j = 0; j < 4; j++) {
            Lanes second = lanes_shift_left(lanes_widen(others + i + j * LANES), lanes_set(16));
            Lanes pairs = lanes_add(lanes_widen(bytes + i + j * LANES), second);
            Lanes low =
                lanes_dot_pairs(lanes_set(plane.low_offset), pairs, lanes_set(plane.low_slopes));
            low = lanes_add(lanes_shift_right(low, lanes_set(YOCO_PLANE_LOW_BITS)),
                            lanes_set(plane.high_offset));
            values[j] = lanes_shift_right(lanes_dot_pairs(low, pairs, lanes_set(plane.high_slopes)),
                                          lanes_set(plane.shift));
        }
        lanes_narrow(bytes + i, values, plane.range);
    }
}

// ---- Plain loops, which the compiler vectorises ----

static void list_windows(const uint8_t **windows, const uint8_t *first, size_t stride,
                         size_t count) {
    for (size_t i = 0; i < count; i++)
        windows[i] = first + i * stride;
}

INLINE void copy_each(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                      size_t pixels, size_t width) {
    for (size_t i = 0; i < pixels; i++)
        memcpy(to + i * to_stride, from + i * from_stride, width);
}

static void copy_pixels(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                        size_t pixels, size_t width) {
    if (to_stride == width && from_stride == width)
        memcpy(to, from, pixels * width);
    else if (width == YOCO_PANEL)
        copy_each(to, to_stride, from, from_stride, pixels, YOCO_PANEL);
    else if (width == YOCO_PANEL / 2)
        copy_each(to, to_stride, from, from_stride, pixels, YOCO_PANEL / 2);
    else
        copy_each(to, to_stride, from, from_stride, pixels, width);
}

static void keep_larger(uint8_t *largest, const uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        largest[i] = YOCO_MAX(largest[i], bytes[i]);
}

static void flip_signs(uint8_t *to, const uint8_t *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] ^ YOCO_BYTE_OFFSET;
}

// Ties go upwards, and NaN to the lowest value.
static void quantise(int8_t *to, const float *from, size_t count, float scale, int zero_point) {
    Vector offset = vector_set((float)(zero_point + YOCO_BYTE_OFFSET) + 0.5f);
    float bytes[YOCO_PANEL];
    for (size_t first = 0; first < count; first += YOCO_PANEL) {
        ptrdiff_t length = (ptrdiff_t)YOCO_MIN(count - first, YOCO_PANEL);
        for (ptrdiff_t i = 0; i < length; i += LANES) {
            Vector value = vector_load_up_to(from + first + i, length - i);
            value = vector_add(vector_divide(value, vector_set(scale)), offset);
            vector_store(bytes + i, vector_min(vector_max(value, vector_set(0)), vector_set(255)));
        }
        for (ptrdiff_t i = 0; i < length; i++)
            to[first + i] = (int8_t)((int)bytes[i] - YOCO_BYTE_OFFSET);
    }
}

const YocoInt8Kernels YOCO_SIMD_NAME(yoco_int8_kernels) = {
    INSTRUCTIONS, INPUT_OFFSET, is_supported,  convolve, convolve_depthwise,
    requantise,   look_up,      look_up_pairs, add,      list_windows,
    copy_pixels,  keep_larger,  flip_signs,    quantise};
