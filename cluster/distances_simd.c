// Cosine distance, d(i, j) = 1 - v_i . v_j / (|v_i| |v_j|), for all pairs. The dot products are a
// matrix times its own transpose, so only the tiles up to the diagonal are computed. Each one is a
// single chain of multiply-adds in pixel order, whatever the tile's size.
#include "cluster/distances.h"

#include <float.h>
#include <math.h>

#include "ops/base/cursor.h"
#include "ops/simd/vector.h"

// A tile is ROWS by WIDTH dot products, held in registers.
enum { ROWS = REGISTERS / 4, VECTORS = LANES > 1 ? 2 : 8, WIDTH = VECTORS * LANES };

// [depth, count] becomes [padded / WIDTH, depth, WIDTH]: a tile then reads memory in order.
static void pack_panels(const float *vectors, int depth, int count, int padded, float *panels) {
    for (int pixel = 0; pixel < depth; pixel++, vectors += count)
        for (int first = 0; first < padded; first += WIDTH) {
            float *to = panels + (size_t)first * depth + pixel * WIDTH;
            UNROLL
            for (int i = 0; i < WIDTH; i += LANES)
                vector_store(to + i, first + i < count
                                         ? vector_load_up_to(vectors + first + i, count - first - i)
                                         : vector_set(0));
        }
}

INLINE void multiply_tile(const float *rows, const float *columns, int depth, bool continues,
                          float *tile, size_t stride) {
    Vector sums[ROWS][VECTORS];
    UNROLL
    for (int r = 0; r < ROWS; r++) {
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            sums[r][v] = continues ? vector_load(tile + r * stride + v * LANES) : vector_set(0);
    }
    for (int pixel = 0; pixel < depth; pixel++, rows += WIDTH, columns += WIDTH) {
        UNROLL
        for (int r = 0; r < ROWS; r++) {
            UNROLL
            for (int v = 0; v < VECTORS; v++)
                sums[r][v] = vector_multiply_add(vector_set(rows[r]),
                                                 vector_load(columns + v * LANES), sums[r][v]);
        }
    }
    UNROLL
    for (int r = 0; r < ROWS; r++) {
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            vector_store(tile + r * stride + v * LANES, sums[r][v]);
    }
}

static void multiply_panels(const YocoDistances *dots, const float *panels, int depth,
                            bool continues) {
    for (int column = 0; column < dots->padded; column += WIDTH)
        for (int row = column; row < dots->padded; row += ROWS)
            multiply_tile(panels + (size_t)(row - row % WIDTH) * depth + row % WIDTH,
                          panels + (size_t)column * depth, depth, continues,
                          dots->values + row * dots->stride + column, dots->stride);
}

// Turns row i's dot products into distances, up to the diagonal. `scales` holds 1 / |v|.
static void normalise_row(float *row, int i, const float *scales) {
    Vector one = vector_set(1), zero = vector_set(0);
    for (int j = 0; j <= i; j += LANES) {
        Vector scale = vector_multiply(vector_set(scales[i]), vector_load(scales + j));
        Vector cosine = vector_multiply(vector_load(row + j), scale);
        Vector distance = vector_subtract(one, vector_if_greater(scale, zero, cosine, zero));
        distance = vector_if_greater(distance, zero, distance, zero);
        vector_store(row + j, vector_min(distance, vector_set(2)));
    }
    row[i] = YOCO_DISTANCE_FAR;
}

// Copies the lower triangle to the upper one, in squares whose rows are one cache line.
static void mirror(float *values, size_t stride, int padded) {
    enum { SIDE = 16 };
    for (int top = 0; top < padded; top += SIDE) {
        for (int left = 0; left < top; left += SIDE)
            for (int j = left; j < left + SIDE; j++) {
                UNROLL
                for (int i = 0; i < SIDE; i++)
                    values[j * stride + top + i] = values[(top + i) * stride + j];
            }
        for (int i = top; i < top + SIDE; i++)
            for (int j = top; j < i; j++)
                values[j * stride + i] = values[i * stride + j];
    }
}

static void measure(const YocoDistances *distances, const float *vectors, int length,
                    float *scratch) {
    int count = distances->count, padded = distances->padded;
    for (int done = 0; done == 0 || done < length; done += YOCO_DISTANCE_CHUNK) {
        int depth = YOCO_MIN(length - done, YOCO_DISTANCE_CHUNK);
        pack_panels(vectors + (size_t)done * count, depth, count, padded, scratch);
        multiply_panels(distances, scratch, depth, done > 0);
    }
    for (int i = 0; i < padded; i++) {
        float square = distances->values[i * distances->stride + i];
        scratch[i] = square >= FLT_MIN ? 1 / sqrtf(square) : 0; // 0 for NaN and infinity too
    }
    for (int i = 0; i < padded; i++)
        normalise_row(distances->values + i * distances->stride, i, scratch);
    mirror(distances->values, distances->stride, padded);
}

// Each lane keeps its least value and where it first saw it.
static int nearest(const float *row, const float *floors, int padded) {
    Vector least = vector_set(YOCO_DISTANCE_FAR), place = vector_set(0), here = place;
    for (int j = 0; j < padded; j += LANES) {
        Vector distance = vector_max(vector_load(row + j), vector_load(floors + j));
        place = vector_if_greater(least, distance, here, place);
        least = vector_min(least, distance);
        here = vector_add(here, vector_set(LANES));
    }
    float leasts[LANES], places[LANES];
    vector_store(leasts, least);
    vector_store(places, place);
    // The bits of a float that is not negative sort as it does, so one integer orders both.
    uint64_t best = UINT64_MAX;
    for (int lane = 0; lane < LANES; lane++) {
        uint64_t key =
            (uint64_t)yoco_float_bits(leasts[lane]) << 32 | (uint32_t)((int)places[lane] + lane);
        best = YOCO_MIN(best, key);
    }
    return (int)(uint32_t)best;
}

static void blend(float *row, const float *other, float share, int padded) {
    for (int j = 0; j < padded; j += LANES) {
        Vector own = vector_load(row + j), step = vector_subtract(vector_load(other + j), own);
        vector_store(row + j, vector_multiply_add(vector_set(share), step, own));
    }
}

const YocoDistanceKernels YOCO_SIMD_NAME(yoco_distance_kernels) = {measure, nearest, blend};
