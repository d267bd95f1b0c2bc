// Between tensors and transformed tiles. Each lane is a channel; a tile is transformed down its
// columns and then along its rows.
#include "ops/tuned/access.h"
#include "ops/tuned/convolution/kernels.h"
#include "ops/tuned/convolution/transform.h"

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

// Stores `count` vectors of one tile, at every `step`-th point from `point`.
INLINE void store_points(const YocoTiles *to, size_t tile, int channel, int point, int step,
                         const Vector *values, int count) {
    size_t stride = step * to->point_stride;
    float *first = yoco_tile_at(to, tile) + point * to->point_stride;
    YocoTileFormat format = HAS_BF16 ? to->format : YOCO_FLOATS;
    UNROLL
    for (int i = 0; i < count; i++) {
        if (format == YOCO_FLOATS)
            vector_store(first + i * stride + channel, values[i]);
        else if (format == YOCO_CHANNEL_PAIRS)
            vector_store_bf16(first + i * stride + channel / 2, values[i]);
        else
            vector_store_bf16_half(first + i * stride + channel, values[i], tile % 2);
    }
}

// Reads one row of a square, with zeros beyond the image, and asks for the next tile's.
INLINE void read_row(const Reading *reading, ReadMode mode, const Square *square, int y, int side,
                     int step, Vector *line) {
    size_t start = square->corner + y * square->row_stride, stride = square->pixel_stride;
    bool whole = square->left == 0 && square->right == side;
    UNROLL
    for (int x = 0; x < side; x++) {
        bool inside = whole || (x >= square->left && x < square->right);
        line[x] = inside ? read_vector(reading, mode, start + x * stride) : vector_set(0);
        if (x >= side - step)
            prefetch_vector(reading, mode, start + (x + step) * stride);
    }
}

// Transforms one vector of one square by B, or by A' when `spreading`.
INLINE void gather_vector(const YocoScheme *scheme, bool spreading, const YocoReader *reader,
                          const Square *square, const YocoTiles *to, size_t tile, int channel,
                          int lanes) {
    const int side = spreading ? scheme->outputs : scheme->window;
    const int step = spreading ? scheme->outputs : scheme->step;
    const int points = spreading ? scheme->out_points : scheme->in_points;
    const float(*matrix)[MOST_POINTS] = spreading ? scheme->output : scheme->input;
    Vector halfway[MOST_POINTS][MOST_POINTS], line[MOST_POINTS], result[MOST_POINTS];
    Reading reading = begin_reading(reader, read_mode(reader), channel, lanes);
    for (int y = 0; y < side; y++) {
        UNROLL
        for (int x = 0; x < side; x++)
            line[x] = vector_set(0);
#define READ_ROW(mode) read_row(&reading, mode, square, y, side, step, line)
        if (y >= square->top && y < square->bottom)
            WITH_READ_MODE(reader, READ_ROW);
        apply_matrix(matrix, spreading, line, side, halfway[y], points);
    }
    for (int x = 0; x < points; x++) {
        UNROLL
        for (int y = 0; y < side; y++)
            line[y] = halfway[y][x];
        apply_matrix(matrix, spreading, line, side, result, points);
        store_points(&to[0], tile, channel, x, points, result, points);
        if (HAS_BF16 && to[1].data)
            store_points(&to[1], tile, channel, x, points, result, points);
    }
}

// The copies tell the compiler that storing vectors does not change the descriptions.
INLINE void gather_tiles(const YocoScheme *scheme, bool spreading, const YocoTiling *tiling,
                         YocoReader reader, YocoRange tiles, const YocoTiles *destinations) {
    YocoShape shape = spreading ? tiling->out : tiling->in;
    const YocoTiles to[2] = {destinations[0], destinations[1]};
    for (size_t i = 0; i < tiles.count; i++) {
        Square square = spreading ? locate(tiling, tiles.first + i, shape, reader.stride,
                                           scheme->outputs, scheme->outputs, 0)
                                  : locate(tiling, tiles.first + i, shape, reader.stride,
                                           scheme->window, scheme->step, scheme->pad);
#define GATHER_VECTOR(channel, lanes)                                                              \
    gather_vector(scheme, spreading, &reader, &square, to, i, channel, lanes)
        FOR_EACH_VECTOR(shape.channels, GATHER_VECTOR);
    }
}

// A 1x1 convolution has nothing to transform: its tiles are the pixels.
INLINE void gather_pixel_vector(const YocoReader *reader, ReadMode mode, YocoRange pixels,
                                size_t first, const YocoTiles *to, int channel, int lanes) {
    Reading reading = begin_reading(reader, mode, channel, lanes);
    for (size_t i = first; i < YOCO_MIN(first + BLOCK_PIXELS, pixels.count); i++) {
        prefetch_vector(&reading, mode, (pixels.first + i + BLOCK_PIXELS) * reader->stride);
        Vector value = read_vector(&reading, mode, (pixels.first + i) * reader->stride);
        store_points(&to[0], i, channel, 0, 0, &value, 1);
        if (HAS_BF16 && to[1].data)
            store_points(&to[1], i, channel, 0, 0, &value, 1);
    }
}

INLINE void gather_pixels_in(YocoReader reader, ReadMode mode, int channels, YocoRange pixels,
                             const YocoTiles *destinations) {
    const YocoTiles to[2] = {destinations[0], destinations[1]};
#define GATHER_PIXELS(channel, lanes)                                                              \
    gather_pixel_vector(&reader, mode, pixels, first, to, channel, lanes)
    for (size_t first = 0; first < pixels.count; first += BLOCK_PIXELS)
        FOR_EACH_VECTOR(channels, GATHER_PIXELS);
}

// A patch's values in the order of the weights, [3,3,C].
static void gather_any_patch(const YocoReader *reader, YocoShape shape, size_t corner, int top,
                             int left, float *to) {
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++)
            for (int c = 0; c < shape.channels; c += LANES) {
                Reading reading = begin_reading(reader, read_mode(reader), c, shape.channels - c);
                bool inside = top + y >= 0 && top + y < shape.height && left + x >= 0 &&
                              left + x < shape.width;
                size_t index = (corner + (size_t)y * shape.width + x) * reader->stride;
                vector_store_up_to(to + (y * 3 + x) * shape.channels + c,
                                   inside ? read_vector(&reading, read_mode(reader), index)
                                          : vector_set(0),
                                   shape.channels - c);
            }
}

// Away from the edges of a plain tensor, each of a patch's rows is one run of memory.
INLINE void copy_patch(const float *from, size_t row_stride, int run, float *to) {
    for (int i = 0; i < run; i += LANES) {
        UNROLL
        for (int y = 0; y < 3; y++)
            vector_store_up_to(to + y * run + i,
                               vector_load_up_to(from + y * row_stride + i, run - i), run - i);
    }
}

static void gather_patches(const YocoConvolution *layer, YocoReader reader, YocoRange pixels,
                           YocoTiles to) {
    YocoShape in = layer->input, out = yoco_convolution_output(layer);
    size_t row = pixels.first / out.width;
    int stride = layer->stride;
    for (size_t i = 0, x = pixels.first % out.width; i < pixels.count; row++, x = 0) {
        int top = (int)(row % out.height) * stride - 1, left = (int)x * stride - 1;
        size_t start = (row / out.height * in.height + top) * in.width;
        bool plain = read_mode(&reader) == READ_PLAIN && reader.stride == (size_t)in.channels &&
                     top >= 0 && top + 3 <= in.height;
        for (; x < (size_t)out.width && i < pixels.count; x++, i++, left += stride) {
            float *patch = to.data + i * to.tile_stride;
            if (plain && left >= 0 && left + 3 <= in.width)
                copy_patch(reader.data + (start + left) * reader.stride, in.width * reader.stride,
                           3 * in.channels, patch);
            else
                gather_any_patch(&reader, in, start + left, top, left, patch);
        }
    }
}

static void gather_pixels(const YocoReader *reader, int channels, YocoRange pixels,
                          const YocoTiles *to) {
#define GATHER_PIXELS_IN(mode) gather_pixels_in(*reader, mode, channels, pixels, to)
    WITH_READ_MODE(reader, GATHER_PIXELS_IN);
}

static void gather(const YocoTiling *tiling, const YocoReader *in, YocoRange tiles,
                   const YocoTiles *to) {
#define GATHER(scheme) gather_tiles(scheme, false, tiling, *in, tiles, to)
    if (tiling->patches_of && !tiling->backward)
        gather_patches(tiling->patches_of, *in, tiles, *to);
    else if (tiling->scheme == POINTWISE)
        gather_pixels(in, tiling->in.channels, tiles, to);
    else
        WITH_SCHEME(tiling->scheme, GATHER)
}

static void spread(const YocoTiling *tiling, const YocoReader *out, YocoRange tiles,
                   const YocoTiles *to) {
#define SPREAD(scheme) gather_tiles(scheme, true, tiling, *out, tiles, to)
    if (tiling->patches_of)
        gather_patches(tiling->patches_of, *out, tiles, *to);
    else if (tiling->scheme == POINTWISE)
        gather_pixels(out, tiling->out.channels, tiles, to);
    else
        WITH_SCHEME(tiling->scheme, SPREAD)
}

INLINE void scatter_vector(const YocoScheme *scheme, const float *from, size_t point_stride,
                           const Square *square, const YocoWriter *writer, float *partial_sums,
                           int channel, int lanes) {
    const int side = scheme->outputs, points = scheme->out_points;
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
            prefetch_for_writing(&writing, index + side * square->pixel_stride);
        }
    }
    end_writing(&writing);
}

INLINE void scatter_tiles(const YocoScheme *scheme, const YocoTiling *tiling, YocoTiles from,
                          YocoRange tiles, const YocoWriter *writer, float *partial_sums) {
    for (size_t i = 0; i < tiles.count; i++) {
        Square square = locate(tiling, tiles.first + i, tiling->out, writer->stride,
                               scheme->outputs, scheme->outputs, 0);
#define SCATTER_VECTOR(channel, lanes)                                                             \
    scatter_vector(scheme, from.data + i * from.tile_stride, from.point_stride, &square, writer,   \
                   partial_sums, channel, lanes)
        FOR_EACH_VECTOR(tiling->out.channels, SCATTER_VECTOR);
    }
}

static void scatter(const YocoTiling *tiling, YocoTiles from, YocoRange tiles,
                    const YocoWriter *out, float *partial_sums) {
#define SCATTER(scheme) scatter_tiles(scheme, tiling, from, tiles, out, partial_sums)
    WITH_SCHEME(tiling->scheme, SCATTER)
}

const YocoTileKernels YOCO_SIMD_NAME(yoco_tile_kernels) = {gather, scatter, spread};
