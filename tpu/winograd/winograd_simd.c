// The input transform, the products and the output transform. Their matrices are those of F(4,3)
// in ops/tuned/convolution/schemes.h, spelt out in shifts and sums.
#include "tpu/winograd/winograd.h"

#include "tpu/lanes/lanes.h"

#ifdef YOCO_SIMD_NEON
const YocoWinogradKernels YOCO_SIMD_NAME(yoco_winograd_kernels) = {0};
#else

enum { SIDE = YOCO_PATCH_INPUT };

// a + b * 2^bits
INLINE Lanes add_shifted(Lanes a, Lanes b, int bits) {
    return lanes_add(a, lanes_shift_left(b, lanes_set(bits)));
}

// Along one row or one column, whose items lie `step` apart.
INLINE void input_line(Lanes *d, int step) {
    Lanes d0 = d[0], d1 = d[step], d2 = d[2 * step], d3 = d[3 * step], d4 = d[4 * step];
    Lanes even = lanes_subtract(d4, d2), odd = lanes_subtract(d3, d1);
    Lanes far_even = lanes_subtract(d4, lanes_shift_left(d2, lanes_set(2)));
    Lanes far_odd = lanes_subtract(d3, lanes_shift_left(d1, lanes_set(2)));
    d[0] = add_shifted(even, lanes_subtract(d0, d2), 2);
    d[step] = lanes_add(far_even, far_odd);
    d[2 * step] = lanes_subtract(far_even, far_odd);
    d[3 * step] = add_shifted(even, odd, 1);
    d[4 * step] = lanes_subtract(even, lanes_shift_left(odd, lanes_set(1)));
    d[5 * step] =
        lanes_subtract(lanes_subtract(d[5 * step], d3), lanes_shift_left(odd, lanes_set(2)));
}

// The transform is linear, so it works on both halves of a pair at once. A negative low half has
// borrowed from the high one, which the last line gives back.
static void transform_input(const YocoPatches *patches, int patch, const uint8_t *pixels,
                            size_t pixel_stride, size_t row_stride) {
    int32_t *to = patches->inputs + patch * patches->patch_stride;
    size_t point_stride = patches->point_stride;
    for (size_t pair = 0, pairs = patches->pairs; pair < pairs; pair += LANES) {
        Lanes d[YOCO_POINTS], sign = lanes_set(1 << 15);
        UNROLL
        for (int y = 0; y < SIDE; y++) {
            UNROLL
            for (int x = 0; x < SIDE; x++)
                d[y * SIDE + x] =
                    lanes_widen_pairs(pixels + y * row_stride + x * pixel_stride + 2 * pair);
            input_line(d + y * SIDE, 1);
        }
        UNROLL
        for (int x = 0; x < SIDE; x++) {
            input_line(d + x, SIDE);
            UNROLL
            for (int y = 0; y < SIDE; y++)
                lanes_store(to + (y * SIDE + x) * point_stride + pair,
                            lanes_xor(lanes_add(d[y * SIDE + x], sign), sign));
        }
    }
}

// Meanwhile it fetches `pace` bytes a step from `ahead` bytes past the weights.
INLINE void multiply_block(const YocoPatches *patches, const int32_t *inputs,
                           const int32_t *weights, int32_t *products, size_t ahead, size_t pace,
                           int count) {
    Lanes sums[BLOCK_PIXELS][BLOCK_VECTORS];
    UNROLL
    for (int i = 0; i < count * BLOCK_VECTORS; i++)
        sums[i / BLOCK_VECTORS][i % BLOCK_VECTORS] = lanes_set(0);
    size_t stride = patches->patch_stride, pair = 0;
    do {
        PREFETCH((const uint8_t *)weights, ahead + pair * pace);
        UNROLL
        for (int i = 0; i < count; i++) {
            UNROLL
            for (int j = 0; j < BLOCK_VECTORS; j++)
                sums[i][j] = lanes_dot_pairs(sums[i][j], lanes_set((inputs + i * stride)[pair]),
                                             lanes_load(weights + pair * YOCO_PANEL + j * LANES));
        }
    } while (++pair < patches->pairs);
    UNROLL
    for (int i = 0; i < count; i++) {
        UNROLL
        for (int j = 0; j < BLOCK_VECTORS; j++)
            lanes_store(products + i * YOCO_POINTS * YOCO_PANEL + j * LANES, sums[i][j]);
    }
}

// One matrix product for each point, during which the next point's weights arrive.
static void multiply(const YocoPatches *patches, const YocoPanel *panel) {
    size_t step = YOCO_PANEL * sizeof(int32_t), pairs = patches->pairs;
    size_t pace = YOCO_DIVIDE_UP(step, (size_t)YOCO_DIVIDE_UP(patches->patches, BLOCK_PIXELS));
    for (int point = 0; point < YOCO_POINTS; point++)
        for (int filter = 0; filter < YOCO_PANEL; filter += BLOCK_VECTORS * LANES) {
            const int32_t *weights =
                (const int32_t *)(const void *)panel->weights + point * pairs * YOCO_PANEL + filter;
            size_t ahead = pairs * step;
            for (int patch = 0; patch < patches->patches; ahead += pairs * pace) {
                const int32_t *inputs =
                    patches->inputs + point * patches->point_stride + patch * patches->patch_stride;
                int32_t *products =
                    patches->products + (patch * YOCO_POINTS + point) * YOCO_PANEL + filter;
                bool is_whole = patch + BLOCK_PIXELS <= patches->patches;
                if (is_whole)
                    multiply_block(patches, inputs, weights, products, ahead, pace, BLOCK_PIXELS);
                else
                    multiply_block(patches, inputs, weights, products, ahead, pace, 2);
                patch += is_whole ? BLOCK_PIXELS : 2;
            }
        }
}

// Six points to four outputs, in place. The last point's weights were halved to fit in 16 bits.
INLINE void output_line(Lanes *m, int step) {
    Lanes near_sum = lanes_add(m[step], m[2 * step]), near = lanes_subtract(m[step], m[2 * step]);
    Lanes far_sum = lanes_add(m[3 * step], m[4 * step]);
    Lanes far = lanes_subtract(m[3 * step], m[4 * step]);
    m[0] = lanes_add(m[0], lanes_add(near_sum, far_sum));
    m[step] = add_shifted(near, far, 1);
    m[2 * step] = add_shifted(near_sum, far_sum, 2);
    m[3 * step] = add_shifted(near, add_shifted(m[5 * step], far, 2), 1);
}

static void transform_output(const YocoPatches *patches, int patch, const YocoPanel *panel,
                             int32_t *sums, size_t row_stride) {
    const int32_t *products = patches->products + patch * YOCO_POINTS * YOCO_PANEL;
    Lanes ninth = lanes_set(0x38e38e39); // 9 times this is 1, modulo 2^32
    for (int filter = 0; filter < YOCO_PANEL; filter += LANES) {
        Lanes m[YOCO_POINTS], bias = lanes_load(panel->bias + filter);
        UNROLL
        for (int y = 0; y < SIDE; y++) {
            UNROLL
            for (int x = 0; x < SIDE; x++)
                m[y * SIDE + x] = lanes_load(products + (y * SIDE + x) * YOCO_PANEL + filter);
            output_line(m + y * SIDE, 1);
        }
        UNROLL
        for (int x = 0; x < YOCO_PATCH; x++) {
            output_line(m + x, SIDE);
            UNROLL
            for (int y = 0; y < YOCO_PATCH; y++) {
                Lanes sum = lanes_shift_right(lanes_multiply(m[y * SIDE + x], ninth), lanes_set(6));
                lanes_store(sums + y * row_stride + x * YOCO_PANEL + filter, lanes_add(sum, bias));
            }
        }
    }
}

const YocoWinogradKernels YOCO_SIMD_NAME(yoco_winograd_kernels) = {transform_input, multiply,
                                                                   transform_output};
#endif
