// Between tensors and transformed tiles. Each lane is a channel; a tile is transformed down its
// columns and then along its rows.
#include "ops/tuned/access.h"

// A square of pixels in a tensor, which may hang over the image's edges.
typedef struct {
    size_t corner, row_stride, pixel_stride; // in floats; the corner wraps round if it is outside
    int top, bottom, left, right;            // the rows and columns that are inside
} Square;

INLINE Square locate(const YocoTiling *tiling, size_t tile, YocoShape shape, size_t pixel_stride,
                     int side, int step, int pad) {
    unsigned row = (unsigned)tile / (unsigned)tiling->tiles_across;
    int x = (int)(tile - (size_t)row * tiling->tiles_across) * step - pad;
    int y = (int)(row % (unsigned)tiling->tiles_down) * step - pad;
    size_t image = row / (unsigned)tiling->tiles_down;
    return (Square){((image * shape.height + y) * shape.width + x) * pixel_stride,
                    shape.width * pixel_stride,
                    pixel_stride,
                    YOCO_MAX(-y, 0),
                    YOCO_MIN(side, shape.height - y),
                    YOCO_MAX(-x, 0),
                    YOCO_MIN(side, shape.width - x)};
}

// Transforms one vector of one square by B, or by A' when `spreading`.
INLINE void gather_vector(const YocoScheme *scheme, bool spreading, const YocoReader *reader,
                          ReadMode mode, const Square *square, float *to, size_t point_stride,
                          int channel, int lanes) {
    const int side = spreading ? scheme->outputs : scheme->window, points = scheme->points;
    size_t next_tile = (spreading ? scheme->outputs : scheme->step) * square->pixel_stride;
    Reading reading = begin_reading(reader, mode, channel, lanes);
    Vector halfway[MOST_POINTS][MOST_POINTS], line[MOST_POINTS], result[MOST_POINTS];
    for (int y = 0; y < side; y++) {
        bool inside = y >= square->top && y < square->bottom;
        UNROLL
        for (int x = 0; x < side; x++) {
            size_t index = square->corner + y * square->row_stride + x * square->pixel_stride;
            line[x] = vector_set(0);
            if (inside && (x > 0 || square->left == 0) && x < square->right) {
                line[x] = read_vector(&reading, mode, index);
                prefetch_vector(&reading, mode, index + next_tile);
            }
        }
        apply_matrix(spreading ? scheme->output : scheme->input, spreading, line, side, halfway[y],
                     points);
    }
    for (int x = 0; x < points; x++) {
        UNROLL
        for (int y = 0; y < side; y++)
            line[y] = halfway[y][x];
        apply_matrix(spreading ? scheme->output : scheme->input, spreading, line, side, result,
                     points);
        UNROLL
        for (int y = 0; y < points; y++)
            vector_store(to + (y * points + x) * point_stride + channel, result[y]);
    }
}

INLINE void gather_tiles(const YocoScheme *scheme, bool spreading, const YocoTiling *tiling,
                         const YocoReader *reader, ReadMode mode, YocoRange tiles, YocoTiles to) {
    YocoShape shape = spreading ? tiling->out : tiling->in;
    for (size_t i = 0; i < tiles.count; i++) {
        Square square = spreading ? locate(tiling, tiles.first + i, shape, reader->stride,
                                           scheme->outputs, scheme->outputs, 0)
                                  : locate(tiling, tiles.first + i, shape, reader->stride,
                                           scheme->window, scheme->step, scheme->pad);
#define GATHER_VECTOR(channel, lanes)                                                              \
    gather_vector(scheme, spreading, reader, mode, &square, to.data + i * to.tile_stride,          \
                  to.point_stride, channel, lanes)
        FOR_EACH_VECTOR(shape.channels, GATHER_VECTOR);
    }
}

INLINE void gather_in_any_mode(const YocoScheme *scheme, bool spreading, const YocoTiling *tiling,
                               const YocoReader *reader, YocoRange tiles, YocoTiles to) {
#define GATHER_IN(mode) gather_tiles(scheme, spreading, tiling, reader, mode, tiles, to)
    WITH_READ_MODE(reader, GATHER_IN);
}

static void gather(const YocoTiling *tiling, const YocoReader *in, YocoRange tiles, YocoTiles to) {
#define GATHER(scheme) gather_in_any_mode(scheme, false, tiling, in, tiles, to)
    WITH_SCHEME(tiling->scheme, GATHER)
}

static void spread(const YocoTiling *tiling, const YocoReader *out, YocoRange tiles, YocoTiles to){
#define SPREAD(scheme) gather_in_any_mode(scheme, true, tiling, out, tiles, to)
    WITH_SCHEME(tiling->scheme, SPREAD)}

INLINE void scatter_vector(const YocoScheme *scheme, const float *from, size_t point_stride,
                           const Square *square, const YocoWriter *writer, float *partial_sums,
                           int channels, int channel, int lanes) {
    const int side = scheme->outputs, points = scheme->points;
    Vector halfway[MOST_POINTS][MOST_POINTS], line[MOST_POINTS], result[MOST_POINTS];
    for (int x = 0; x < points; x++) {
        UNROLL
        for (int y = 0; y < points; y++)
            line[y] = vector_load(from + (y * points + x) * point_stride + channel);
        apply_matrix(scheme->output, false, line, points, halfway[x], side);
    }
    Writing writing = begin_writing(writer, partial_sums, channel, lanes);
    for (int y = 0; y < square->bottom; y++) {
        UNROLL
        for (int x = 0; x < points; x++)
            line[x] = halfway[x][y];
        apply_matrix(scheme->output, false, line, points, result, side);
        UNROLL
        for (int x = 0; x < side; x++) {
            size_t index = square->corner + y * square->row_stride + x * square->pixel_stride;
            if (x < square->right)
                write_vector(&writing, index, result[x]);
        }
    }
    end_writing(&writing, channels);
}

INLINE void scatter_tiles(const YocoScheme *scheme, const YocoTiling *tiling, YocoTiles from,
                          YocoRange tiles, const YocoWriter *writer, float *partial_sums) {
    for (size_t i = 0; i < tiles.count; i++) {
        Square square = locate(tiling, tiles.first + i, tiling->out, writer->stride,
                               scheme->outputs, scheme->outputs, 0);
#define SCATTER_VECTOR(channel, lanes)                                                             \
    scatter_vector(scheme, from.data + i * from.tile_stride, from.point_stride, &square, writer,   \
                   partial_sums, tiling->out.channels, channel, lanes)
        FOR_EACH_VECTOR(tiling->out.channels, SCATTER_VECTOR);
    }
}

static void scatter(const YocoTiling *tiling, YocoTiles from, YocoRange tiles,
                    const YocoWriter *out, float *partial_sums) {
#define SCATTER(scheme) scatter_tiles(scheme, tiling, from, tiles, out, partial_sums)
    WITH_SCHEME(tiling->scheme, SCATTER)
}

const YocoTileKernels YOCO_SIMD_NAME(yoco_tile_kernels) = {gather, scatter, spread};
