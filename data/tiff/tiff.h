// TIFF 6.0 and BigTIFF. A directory of tags describes the image, whose pixels are cut into strips
// or tiles that are each compressed alone. A strip is a tile as wide as the image, so both are
// called chunks here.
//
// directory.c reads tags, tiff.c makes sense of them, and chunks.c reads pixels.
#ifndef YOCO_DATA_TIFF_H
#define YOCO_DATA_TIFF_H

#include "data/compress/unpack.h"
#include "data/image/source.h"

typedef struct {
    const YocoInput *input;
    bool big_endian;
    int offset_size; // 4, or 8 in BigTIFF
    uint8_t *entries;
    size_t count;
    uint64_t next; // where the next directory is, or 0
} YocoTiffDirectory;

// Reads the first directory that is not a thumbnail's. Free `entries` afterwards, even on failure.
bool yoco_tiff_directory_read(YocoTiffDirectory *directory, const YocoInput *input,
                              YocoError *error);
// How many values a tag has: 0 if it is absent.
uint64_t yoco_tiff_count(const YocoTiffDirectory *directory, int tag);
// Its first `count` values, which must be there.
bool yoco_tiff_values(const YocoTiffDirectory *directory, int tag, uint64_t *values, size_t count,
                      YocoError *error);
// Its first value, which is capped at 2^31 - 1. If there is none, `value` is left alone.
bool yoco_tiff_value(const YocoTiffDirectory *directory, int tag, int *value, YocoError *error);

typedef struct {
    bool big_endian, compressed, inverted, has_palette;
    YocoPacking packing;
    int predictor, bits;
    int planes, samples; // `samples` are in a chunk's pixel; one of the two is 1
    int chunk_width, chunk_height, chunks_across, chunks_down;
    size_t row_size;           // of a chunk
    uint64_t *offsets, *sizes; // [planes, chunks_down, chunks_across]
    uint8_t palette[256][4];

    // A compressed chunk can only be read from its start. So that a window deep inside a huge one
    // costs no more than any other, the stream is bookmarked every `bookmark_rows`.
    YocoUnpacker *stream, **bookmarks; // [chunks, bookmarks_in_chunk]
    size_t bookmark_count, stream_chunk;
    int bookmark_rows, bookmarks_in_chunk, stream_row;
    uint8_t *rows, *scratch; // `batch_rows` as stored, and one as it is being converted
    int batch_rows;
} YocoTiff;

bool yoco_tiff_read(YocoSource *source, YocoWindow window, YocoImage *image, YocoError *error);
void yoco_tiff_release(void *state);

static inline size_t yoco_tiff_chunk_count(const YocoTiff *tiff) {
    return (size_t)tiff->planes * tiff->chunks_down * tiff->chunks_across;
}

// GDAL leaves out chunks that hold nothing.
static inline bool yoco_tiff_is_left_out(const YocoTiff *tiff, size_t chunk) {
    return !tiff->offsets[chunk] && !tiff->sizes[chunk];
}

#endif
