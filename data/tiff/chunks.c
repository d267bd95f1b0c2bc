// Reading a window of a TIFF: the rows that it needs of each chunk that it touches.
#include <math.h>

#include "data/text/text.h"
#include "data/tiff/tiff.h"
#include "ops/base/memory.h"

enum { BATCH_SIZE = 1 << 18, BOOKMARK_SPACING = 1 << 21, MOST_BOOKMARKS = 256 };

// The part of one chunk that a window covers.
typedef struct {
    size_t chunk;
    int plane;
    YocoWindow inside; // within the chunk
    int x, y;          // where that goes in the window
} Part;

void yoco_tiff_release(void *state) {
    YocoTiff *tiff = state;
    for (size_t i = 0; tiff->bookmarks && i < tiff->bookmark_count; i++)
        free(tiff->bookmarks[i]);
    free(tiff->bookmarks);
    free(tiff->stream);
    free(tiff->rows);
    free(tiff->offsets);
}

// Opening is kept cheap by allocating at the first read.
static bool prepare(YocoTiff *tiff, YocoError *error) {
    uint64_t all_rows = (uint64_t)yoco_tiff_chunk_count(tiff) * tiff->chunk_height;
    uint64_t spacing = YOCO_MAX(BOOKMARK_SPACING / tiff->row_size, all_rows / MOST_BOOKMARKS) + 1;
    tiff->bookmark_rows = (int)YOCO_MIN(spacing, (uint64_t)tiff->chunk_height);
    tiff->bookmarks_in_chunk = (tiff->chunk_height - 1) / tiff->bookmark_rows;
    tiff->bookmark_count = yoco_tiff_chunk_count(tiff) * tiff->bookmarks_in_chunk;
    tiff->batch_rows = (int)YOCO_CLAMP(BATCH_SIZE / tiff->row_size, 1, (size_t)tiff->chunk_height);
    tiff->stream_chunk = SIZE_MAX;
    size_t batch = YOCO_ROUND_UP(tiff->batch_rows * tiff->row_size, 8);
    size_t widened = (size_t)tiff->chunk_width * tiff->samples * YOCO_DIVIDE_UP(tiff->bits, 8);
    if (!tiff->bookmarks)
        tiff->bookmarks = yoco_allocate(tiff->bookmark_count, sizeof(YocoUnpacker *), error);
    if (tiff->bookmarks && !tiff->stream)
        tiff->stream = yoco_allocate_aligned(1, sizeof *tiff->stream, error);
    if (!tiff->stream || !(tiff->rows = yoco_allocate_aligned(batch + widened, 1, error)))
        return false;
    tiff->scratch = tiff->rows + batch;
    return true;
}

// Bookmark `number`, from 1, is at row number * bookmark_rows.
static YocoUnpacker **bookmark(const YocoTiff *tiff, size_t chunk, int number) {
    return &tiff->bookmarks[chunk * tiff->bookmarks_in_chunk + number - 1];
}

// Puts the stream at the nearest known place at or before `row`.
static void rewind_stream(YocoTiff *tiff, const YocoInput *input, size_t chunk, int row) {
    int number = row / tiff->bookmark_rows;
    while (number && !*bookmark(tiff, chunk, number))
        number--;
    int known_row = number * tiff->bookmark_rows;
    if (tiff->stream_chunk == chunk && tiff->stream_row >= known_row && tiff->stream_row <= row)
        return;
    if (number)
        *tiff->stream = **bookmark(tiff, chunk, number);
    else
        yoco_unpack_start(tiff->stream, tiff->packing, input, tiff->offsets[chunk],
                          tiff->sizes[chunk]);
    tiff->stream_chunk = chunk;
    tiff->stream_row = known_row;
}

static bool unpack_row(YocoTiff *tiff, uint8_t *row, YocoError *error) {
    if (tiff->stream_row && tiff->stream_row % tiff->bookmark_rows == 0) {
        YocoUnpacker **mark =
            bookmark(tiff, tiff->stream_chunk, tiff->stream_row / tiff->bookmark_rows);
        if (!*mark && !(*mark = yoco_allocate_aligned(1, sizeof **mark, error)))
            return false;
        **mark = *tiff->stream;
    }
    tiff->stream_row++;
    return yoco_unpack_read(tiff->stream, row, tiff->row_size, error);
}

// Fills tiff->rows, at least in the columns that `part` needs.
static bool load_rows(YocoSource *source, const Part *part, int first, int count,
                      YocoError *error) {
    YocoTiff *tiff = source->state;
    if (!tiff->compressed) {
        size_t bits = (size_t)tiff->samples * tiff->bits, start = part->inside.left * bits / 8;
        size_t end = (count - 1) * tiff->row_size +
                     YOCO_DIVIDE_UP((part->inside.left + part->inside.width) * bits, 8);
        uint64_t offset = tiff->offsets[part->chunk] + (uint64_t)first * tiff->row_size;
        return yoco_input_read(&source->input, offset + start, end - start, tiff->rows + start,
                               error);
    }
    rewind_stream(tiff, &source->input, part->chunk, first);
    bool ok = true;
    while (ok && tiff->stream_row < first + count) {
        int index = tiff->stream_row - first;
        ok = unpack_row(tiff, index < 0 ? NULL : tiff->rows + index * tiff->row_size, error);
    }
    int top = (int)(part->chunk / tiff->chunks_across % tiff->chunks_down) * tiff->chunk_height;
    if (ok && tiff->stream_row == YOCO_MIN(tiff->chunk_height, source->stored.height - top))
        ok = yoco_unpack_finish(tiff->stream, error);
    if (!ok)
        tiff->stream_chunk = SIZE_MAX;
    return ok;
}

#define ADD_UP(Type)                                                                               \
    for (size_t lane = 0; lane < step; lane++) {                                                   \
        Type sum = 0, *samples = row;                                                              \
        for (size_t i = lane; i < count; i += step)                                                \
            samples[i] = sum = (Type)(sum + samples[i]);                                           \
    }                                                                                              \
    break

// A predictor stores each sample as its difference from the one `step` before.
static void add_up(void *row, size_t count, size_t size, size_t step) {
    switch (size) {
    case 1: ADD_UP(uint8_t);
    case 2: ADD_UP(uint16_t);
    case 4: ADD_UP(uint32_t);
    default: ADD_UP(uint64_t);
    }
}

static void widen_packed(const YocoTiff *tiff, const uint8_t *row, size_t first, size_t end) {
    unsigned most = (1u << tiff->bits) - 1;
    for (size_t i = first; i < end; i++) {
        unsigned value = yoco_packed_sample(row, i, tiff->bits);
        if (tiff->bits > 8)
            ((uint16_t *)(void *)tiff->scratch)[i] = (uint16_t)value;
        else
            tiff->scratch[i] = (uint8_t)(tiff->has_palette ? value : value * 255 / most);
    }
}

// Turns a stored row into this machine's samples, from `first` to `end`. Returns the first.
static uint8_t *restore_row(const YocoTiff *tiff, uint8_t *row, size_t first, size_t end) {
    size_t size = (size_t)YOCO_DIVIDE_UP(tiff->bits, 8), step = (size_t)tiff->samples;
    if (tiff->bits % 8) {
        widen_packed(tiff, row, first, end);
        return tiff->scratch + first * size;
    }
    if (tiff->predictor == 3) { // all the high bytes come first, then all the next
        add_up(row, tiff->row_size, 1, step);
        for (size_t byte = 0; byte < size; byte++)
            yoco_samples_copy(tiff->scratch + byte, (ptrdiff_t)size,
                              row + byte * (tiff->row_size / size) + first, 1, end - first, 1);
        yoco_samples_reorder(tiff->scratch, end - first, size, true);
        return tiff->scratch;
    }
    size_t start = tiff->predictor == 2 ? 0 : first;
    yoco_samples_reorder(row + start * size, end - start, size, tiff->big_endian);
    if (tiff->predictor == 2)
        add_up(row, end, size, step);
    return row + first * size;
}

static void place_row(const YocoTiff *tiff, const Part *part, const uint8_t *from, int y,
                      YocoImage *image) {
    size_t size = yoco_sample_size(image->type), pixel_size = yoco_image_pixel_size(image);
    uint8_t *to = yoco_image_at(image, part->x, part->y + y) + part->plane * size;
    if (tiff->has_palette)
        for (int x = 0; x < part->inside.width; x++)
            memcpy(to + x * pixel_size, tiff->palette[from[x * tiff->samples]], pixel_size);
    else
        yoco_samples_copy(to, (ptrdiff_t)pixel_size, from, (ptrdiff_t)(size * tiff->samples),
                          (size_t)part->inside.width, tiff->planes > 1 ? size : pixel_size);
}

// A chunk that was left out holds the no-data value, or else zeros.
static void fill_left_out(const YocoSource *source, const Part *part, YocoImage *image) {
    const YocoTiff *tiff = source->state;
    size_t size = yoco_sample_size(image->type);
    bool is_float = yoco_sample_kind(image->type) == 'f';
    double value = source->no_data.count ? source->no_data.values[0] : 0;
    float single = image->type == YOCO_SAMPLE_F32 ? (float)value : 0;
    uint64_t bits = yoco_number_is_whole(value, -0x1p63, 0x1p62) ? (uint64_t)(int64_t)value : 0;
    uint8_t whole[8];
    for (size_t i = 0; i < size; i++)
        whole[i] = (uint8_t)(bits >> 8 * i);
    yoco_samples_reorder(whole, 1, size, false);
    const void *sample = !is_float   ? (const void *)whole
                         : size == 4 ? (const void *)&single
                                     : &value;
    size_t together = tiff->planes > 1 ? 1 : (size_t)image->channels;
    for (int y = 0; y < part->inside.height; y++)
        yoco_samples_copy(yoco_image_at(image, part->x, part->y + y) + part->plane * size,
                          (ptrdiff_t)(size * image->channels / together), sample, 0,
                          part->inside.width * together, size);
}

static bool read_part(YocoSource *source, const Part *part, YocoImage *image, YocoError *error) {
    YocoTiff *tiff = source->state;
    if (yoco_tiff_is_left_out(tiff, part->chunk)) {
        fill_left_out(source, part, image);
        return true;
    }
    size_t first = (size_t)part->inside.left * tiff->samples;
    size_t end = first + (size_t)part->inside.width * tiff->samples;
    for (int y = 0; y < part->inside.height; y++) {
        int in_batch = y % tiff->batch_rows;
        int count = YOCO_MIN(tiff->batch_rows, part->inside.height - y);
        if (!in_batch && !load_rows(source, part, part->inside.top + y, count, error))
            return false;
        place_row(tiff, part, restore_row(tiff, tiff->rows + in_batch * tiff->row_size, first, end),
                  y, image);
    }
    return true;
}

static Part find_part(const YocoTiff *tiff, YocoWindow window, int plane, int x, int y) {
    int left = window.left + x, top = window.top + y;
    Part part = {.plane = plane, .x = x, .y = y};
    part.chunk =
        ((size_t)plane * tiff->chunks_down + top / tiff->chunk_height) * tiff->chunks_across +
        left / tiff->chunk_width;
    part.inside.left = left % tiff->chunk_width;
    part.inside.top = top % tiff->chunk_height;
    part.inside.width = YOCO_MIN(tiff->chunk_width - part.inside.left, window.width - x);
    part.inside.height = YOCO_MIN(tiff->chunk_height - part.inside.top, window.height - y);
    return part;
}

static void invert_colours(const YocoTiff *tiff, YocoImage *image) {
    size_t size = yoco_image_pixel_size(image), count = (size_t)image->width * image->height;
    size_t colour_size = yoco_sample_size(image->type) * (image->channels < 3 ? 1 : 3);
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < colour_size; byte++)
            ((uint8_t *)image->pixels)[i * size + byte] ^= 255;
    for (size_t i = 0; tiff->bits > 8 && tiff->bits < 16 && i < count * image->channels; i++)
        ((uint16_t *)image->pixels)[i] &= (uint16_t)((1u << tiff->bits) - 1);
}

bool yoco_tiff_read(YocoSource *source, YocoWindow window, YocoImage *image, YocoError *error) {
    YocoTiff *tiff = source->state;
    if (!tiff->rows && !prepare(tiff, error))
        return false;
    int planes = tiff->has_palette ? 1 : YOCO_MIN(tiff->planes, image->channels);
    Part part = {0};
    for (int plane = 0; plane < planes; plane++)
        for (int y = 0; y < window.height; y += part.inside.height)
            for (int x = 0; x < window.width; x += part.inside.width) {
                part = find_part(tiff, window, plane, x, y);
                if (!read_part(source, &part, image, error))
                    return false;
            }
    if (tiff->inverted)
        invert_colours(tiff, image);
    return true;
}
