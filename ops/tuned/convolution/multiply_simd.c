// The matrix product, where nearly all of a network's arithmetic happens.
//
// A block of c stays in registers. Each step along the depth loads one row of b's vectors,
// broadcasts one value of a for each row, and does rows x vectors fused multiply-adds. Every
// element of c is summed in the order of k, so the block's size does not change the bits.
#include "ops/simd/vector.h"
#include "ops/tuned/convolution/kernels.h"

// The block, a row of b and one broadcast value must fit in the registers.
enum {
    MOST_VECTORS = REGISTERS / 8,
    MOST_ROWS = YOCO_BLOCK_ROWS,
    ROWS_AT_FULL_WIDTH = 6,
    LINE = 16
};

typedef struct {
    const float *start;
    size_t pace;
} Stream;

// The memory to prefetch during one block. With none, a line that is in the cache anyway.
INLINE Stream take_stream(YocoPrefetch *prefetch, const YocoProduct *product) {
    if (!prefetch || !prefetch->count)
        return (Stream){product->b, 0};
    size_t last = prefetch->count - 1, pace = YOCO_MIN(prefetch->pace, LINE);
    size_t taken = YOCO_MIN(pace * product->depth, prefetch->runs[last].left);
    Stream stream = {prefetch->runs[last].next, pace};
    prefetch->runs[last].next += taken;
    prefetch->runs[last].left -= taken;
    prefetch->count -= prefetch->runs[last].left == 0;
    return stream;
}

INLINE void multiply_block(const YocoProduct *product, const float *a, const float *b, float *c,
                           Stream weights, Stream pixels, int rows, int vectors, bool bf16) {
    size_t row_stride = product->a_row_stride, depth_stride = product->a_depth_stride;
    size_t b_stride = product->b_stride, c_stride = product->c_stride;
    Vector sums[MOST_ROWS][MOST_VECTORS];
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int j = 0; j < vectors; j++) {
            sums[i][j] = vector_set(0);
            if (j * LANES % LINE == 0)
                PREFETCH_TO_WRITE(c, i * c_stride + j * LANES);
        }
    }
    for (size_t k = 0, depth = product->depth; k < depth; k++) {
        PREFETCH(weights.start, k * weights.pace);
        PREFETCH(pixels.start, k * pixels.pace);
        Vector row[MOST_VECTORS];
        UNROLL
        for (int j = 0; j < vectors; j++)
            row[j] = vector_load(b + k * b_stride + j * LANES);
        UNROLL
        for (int i = 0; i < rows; i++) {
            Vector value = vector_set((a + k * depth_stride)[i * row_stride]);
            UNROLL
            for (int j = 0; j < vectors; j++)
                sums[i][j] = bf16 ? vector_dot_bf16(value, row[j], sums[i][j])
                                  : vector_multiply_add(value, row[j], sums[i][j]);
        }
    }
    bool accumulate = product->accumulate;
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int j = 0; j < vectors; j++) {
            float *to = c + i * c_stride + j * LANES;
            vector_store(to, accumulate ? vector_add(vector_load(to), sums[i][j]) : sums[i][j]);
        }
    }
}

// The rows are cut into blocks of nearly equal height: a short last block would wait on the
// latency of its few sums.
INLINE void multiply_columns(const YocoProduct *product, size_t column, int vectors, bool bf16) {
    size_t most = vectors == MOST_VECTORS ? ROWS_AT_FULL_WIDTH : MOST_ROWS;
    size_t blocks = YOCO_DIVIDE_UP(product->rows, most);
    size_t height = product->rows / blocks, taller = product->rows % blocks;

    for (size_t block = 0, row = 0; block < blocks; block++) {
        size_t rows = height + (block < taller);
        Stream weights = take_stream(product->weights, product),
               pixels = take_stream(product->pixels, product);
#define BLOCK(count)                                                                               \
    case count:                                                                                    \
        if ((count) <= most)                                                                       \
            multiply_block(product, product->a + row * product->a_row_stride, product->b + column, \
                           product->c + row * product->c_stride + column, weights, pixels, count,  \
                           vectors, bf16);                                                         \
        break
        switch (rows) {
            BLOCK(1);
            BLOCK(2);
            BLOCK(3);
            BLOCK(4);
            BLOCK(5);
            BLOCK(6);
            BLOCK(7);
            BLOCK(8);
        }
        row += rows;
    }
}

INLINE void multiply_in(const YocoProduct *product, bool bf16) {
    for (size_t column = 0; column < product->columns; column += (size_t)MOST_VECTORS * LANES) {
        size_t vectors = (product->columns - column) / LANES;
        if (vectors == 1)
            multiply_columns(product, column, 1, bf16);
        else if (vectors >= MOST_VECTORS)
            multiply_columns(product, column, MOST_VECTORS, bf16);
        else if (vectors == 2)
            multiply_columns(product, column, 2, bf16);
        else
            multiply_columns(product, column, MOST_VECTORS - 1, bf16);
    }
}

static void multiply(const YocoProduct *product) {
    if (HAS_BF16 && product->bf16)
        multiply_in(product, true);
    else
        multiply_in(product, false);
}

const YocoMultiplyKernels YOCO_SIMD_NAME(yoco_multiply_kernels) = {
    YOCO_ROUND_UP(MOST_VECTORS * LANES, YOCO_WIDEST_VECTOR), multiply};
