#include "data/tiff/tiff.h"

#include "data/codecs/formats.h"
#include "data/text/text.h"
#include "ops/base/memory.h"

enum {
    WIDTH = 256,
    HEIGHT = 257,
    BITS_PER_SAMPLE = 258,
    COMPRESSION = 259,
    PHOTOMETRIC = 262,
    FILL_ORDER = 266,
    STRIP_OFFSETS = 273,
    ORIENTATION = 274,
    SAMPLES_PER_PIXEL = 277,
    ROWS_PER_STRIP = 278,
    STRIP_SIZES = 279,
    PLANAR = 284,
    PREDICTOR = 317,
    COLOUR_MAP = 320,
    TILE_WIDTH = 322,
    TILE_HEIGHT = 323,
    TILE_OFFSETS = 324,
    TILE_SIZES = 325,
    EXTRA_SAMPLES = 338,
    SAMPLE_FORMAT = 339,
    GDAL_NO_DATA = 42113
};
enum { WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, PALETTE };
enum { MOST_SAMPLES = 1024, MOST_CHUNKS = 1 << 22, MOST_ROW_SAMPLES = 1 << 22 };

static const char *compression_name(int compression) {
    switch (compression) {
    case 2:
    case 3:
    case 4: return "fax";
    case 6:
    case 7: return "JPEG";
    case 34712: return "JPEG 2000";
    case 34887: return "LERC";
    case 34925: return "LZMA";
    case 50000: return "Zstandard";
    case 50001: return "WebP";
    default: return "unknown";
    }
}

static bool parse_compression(const YocoTiffDirectory *tags, YocoTiff *tiff, YocoError *error) {
    int compression = 1, fill_order = 1;
    tiff->predictor = 1;
    if (!yoco_tiff_value(tags, COMPRESSION, &compression, error) ||
        !yoco_tiff_value(tags, FILL_ORDER, &fill_order, error) ||
        (compression != 1 && !yoco_tiff_value(tags, PREDICTOR, &tiff->predictor, error)))
        return false;
    tiff->compressed = compression != 1;
    switch (compression) {
    case 1: break;
    case 5: tiff->packing = YOCO_PACKED_LZW; break;
    case 8:
    case 32946: tiff->packing = YOCO_PACKED_ZLIB; break;
    case 32773: tiff->packing = YOCO_PACKED_PACKBITS; break;
    default:
        return YOCO_FAIL(error, "TIFF compression %d (%s) is not supported", compression,
                         compression_name(compression));
    }
    return fill_order == 1 ||
           YOCO_FAIL(error, "TIFF with reversed bits (FillOrder) is not supported");
}

// Unsigned samples of odd sizes are widened to 8 or 16 bits.
static bool parse_type(const YocoTiffDirectory *tags, YocoTiff *tiff, YocoSource *source,
                       YocoError *error) {
    uint64_t depths[4] = {1};
    size_t count = (size_t)YOCO_MIN(yoco_tiff_count(tags, BITS_PER_SAMPLE), YOCO_COUNT(depths));
    int format = 1;
    if ((count && !yoco_tiff_values(tags, BITS_PER_SAMPLE, depths, count, error)) ||
        !yoco_tiff_value(tags, SAMPLE_FORMAT, &format, error))
        return false;
    for (size_t i = 1; i < count; i++)
        if (depths[i] != depths[0])
            return YOCO_FAIL(error, "TIFF with channels of different depths is not supported");
    int bits = tiff->bits = (int)YOCO_MIN(depths[0], 1000);
    char kind = format == 1 || format == 4 ? 'u' : format == 2 ? 'i' : format == 3 ? 'f' : '?';
    int widened = kind == 'u' && bits < 16 ? YOCO_ROUND_UP(bits, 8) : bits;
    if (!yoco_sample_type_find(kind, widened, &source->stored.type))
        return YOCO_FAIL(error, "TIFF with %d-bit %s samples is not supported", bits,
                         kind == 'f'   ? "floating-point"
                         : kind == '?' ? "complex"
                                       : "integer");
    if (tiff->predictor < 1 || tiff->predictor > 3 || (tiff->predictor > 1 && bits % 8))
        return YOCO_FAIL(error, "TIFF predictor %d is not supported here", tiff->predictor);
    return true;
}

static bool parse_palette(const YocoTiffDirectory *tags, YocoTiff *tiff, YocoSource *source,
                          YocoError *error) {
    uint64_t map[3 * 256];
    if (source->stored.type != YOCO_SAMPLE_U8)
        return YOCO_FAIL(error, "TIFF with a palette of more than 256 colours is not supported");
    size_t count = (size_t)1 << tiff->bits;
    if (!yoco_tiff_values(tags, COLOUR_MAP, map, 3 * count, error))
        return false;
    YocoNoData *no_data = &source->no_data; // it is an index, so it becomes transparency
    for (size_t i = 0; i < count; i++) {
        for (int c = 0; c < 3; c++)
            tiff->palette[i][c] = (uint8_t)(map[c * count + i] >> 8);
        tiff->palette[i][3] = no_data->count && no_data->values[0] == (double)i ? 0 : 255;
    }
    source->stored.channels = 3 + no_data->count;
    no_data->count = 0;
    return true;
}

// Three bands are taken as RGB. Bands after the colours and their alpha are not read.
static bool parse_channels(const YocoTiffDirectory *tags, YocoTiff *tiff, YocoSource *source,
                           YocoError *error) {
    int samples = 1, photometric = BLACK_IS_ZERO, planar = 1, extra = -1;
    if (!yoco_tiff_value(tags, SAMPLES_PER_PIXEL, &samples, error) ||
        !yoco_tiff_value(tags, PHOTOMETRIC, &photometric, error) ||
        !yoco_tiff_value(tags, PLANAR, &planar, error) ||
        !yoco_tiff_value(tags, EXTRA_SAMPLES, &extra, error))
        return false;
    if (photometric > PALETTE)
        return YOCO_FAIL(error, "TIFF colour space %d (such as CMYK or YCbCr) is not supported",
                         photometric);
    if (samples < (photometric == RGB ? 3 : 1) || samples > MOST_SAMPLES)
        return YOCO_FAIL(error, "damaged TIFF: %d samples in a pixel", samples);
    tiff->planes = planar == 2 ? samples : 1;
    tiff->samples = samples / tiff->planes;
    tiff->inverted = photometric == WHITE_IS_ZERO && yoco_sample_kind(source->stored.type) == 'u';
    tiff->has_palette = photometric == PALETTE;
    if (tiff->has_palette)
        return parse_palette(tags, tiff, source, error);
    int colours = photometric == RGB || (samples == 3 && extra < 1) ? 3 : 1;
    bool has_alpha = samples > colours && (extra > 0 || (extra < 0 && photometric == RGB));
    source->stored.channels = colours + has_alpha;
    source->unread_bands = samples - source->stored.channels;
    return true;
}

static bool parse_no_data(const YocoTiffDirectory *tags, YocoSource *source, YocoError *error) {
    uint64_t letters[400]; // the longest double, written out
    char text[YOCO_COUNT(letters) + 1] = {0};
    size_t count = (size_t)YOCO_MIN(yoco_tiff_count(tags, GDAL_NO_DATA), YOCO_COUNT(letters));
    if (count && !yoco_tiff_values(tags, GDAL_NO_DATA, letters, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        text[i] = (char)letters[i];
    double value;
    if (yoco_number_parse(yoco_text_trim(text), &value)) // "nan" needs no declaring
        yoco_source_add_no_data(source, value);
    return true;
}

// No data is declared as stored, but looked for after scaling and inverting.
static void convert_no_data(const YocoTiff *tiff, YocoNoData *no_data) {
    double most = (double)(UINT64_MAX >> (64 - tiff->bits)), *value = no_data->values;
    if (no_data->count && tiff->inverted)
        *value = most - *value;
    if (no_data->count && tiff->bits < 8 && yoco_number_is_whole(*value, 0, most))
        *value = (int)(*value * 255 / most);
}

static bool parse_grid(const YocoTiffDirectory *tags, YocoTiff *tiff, const YocoImage *stored,
                       YocoError *error) {
    bool tiled = yoco_tiff_count(tags, TILE_WIDTH);
    tiff->chunk_width = stored->width;
    tiff->chunk_height = stored->height;
    if (!yoco_tiff_value(tags, TILE_WIDTH, &tiff->chunk_width, error) ||
        !yoco_tiff_value(tags, tiled ? TILE_HEIGHT : ROWS_PER_STRIP, &tiff->chunk_height, error))
        return false;
    tiff->chunk_height = YOCO_MIN(tiff->chunk_height, stored->height);
    if (tiff->chunk_width < 1 || tiff->chunk_height < 1)
        return YOCO_FAIL(error, "damaged TIFF: its strips or tiles are empty");
    if (tiff->chunk_width > MOST_ROW_SAMPLES / tiff->samples)
        return YOCO_FAIL(error, "a row is over the limit of %d samples", MOST_ROW_SAMPLES);
    tiff->row_size = YOCO_DIVIDE_UP((size_t)tiff->chunk_width * tiff->samples * tiff->bits, 8);
    tiff->chunks_across = YOCO_DIVIDE_UP(stored->width, tiff->chunk_width);
    tiff->chunks_down = YOCO_DIVIDE_UP(stored->height, tiff->chunk_height);
    if ((int64_t)tiff->planes * tiff->chunks_across * tiff->chunks_down > MOST_CHUNKS)
        return YOCO_FAIL(error, "more than the limit of %d strips or tiles", MOST_CHUNKS);
    return true;
}

static bool parse_places(const YocoTiffDirectory *tags, YocoTiff *tiff, YocoError *error) {
    bool tiled = yoco_tiff_count(tags, TILE_OFFSETS);
    int offsets = tiled ? TILE_OFFSETS : STRIP_OFFSETS, sizes = tiled ? TILE_SIZES : STRIP_SIZES;
    size_t count = yoco_tiff_chunk_count(tiff);
    if (!(tiff->offsets = yoco_allocate(2 * count, sizeof *tiff->offsets, error)))
        return false;
    tiff->sizes = tiff->offsets + count;
    bool needs_sizes = tiff->compressed || yoco_tiff_count(tags, sizes);
    return yoco_tiff_values(tags, offsets, tiff->offsets, count, error) &&
           (!needs_sizes || yoco_tiff_values(tags, sizes, tiff->sizes, count, error));
}

// Every chunk must lie in the file, and be large enough for its pixels.
static bool check_chunks(const YocoTiff *tiff, const YocoSource *source, YocoError *error) {
    bool has_pixels = false;
    for (size_t i = 0; i < yoco_tiff_chunk_count(tiff); i++) {
        if (yoco_tiff_is_left_out(tiff, i))
            continue;
        has_pixels = true;
        int top = (int)(i / tiff->chunks_across % tiff->chunks_down) * tiff->chunk_height;
        uint64_t needed =
            (uint64_t)tiff->row_size * YOCO_MIN(tiff->chunk_height, source->stored.height - top);
        uint64_t size = tiff->compressed ? tiff->sizes[i] : needed;
        if (!yoco_input_holds(&source->input, tiff->offsets[i], size, error))
            return false;
        uint64_t ratio = tiff->compressed ? yoco_unpack_best_ratio(tiff->packing) : 1;
        if ((tiff->compressed || tiff->sizes[i]) && tiff->sizes[i] < needed / ratio)
            return YOCO_FAIL(error, "truncated TIFF: strip or tile %zu is too short for its pixels",
                             i);
    }
    return has_pixels || YOCO_FAIL(error, "TIFF without any pixels");
}

static bool parse_tags(const YocoTiffDirectory *tags, YocoTiff *tiff, YocoSource *source,
                       YocoError *error) {
    int width = 0, height = 0, orientation = 1;
    if (!yoco_tiff_value(tags, WIDTH, &width, error) ||
        !yoco_tiff_value(tags, HEIGHT, &height, error) ||
        !yoco_tiff_value(tags, ORIENTATION, &orientation, error) ||
        !yoco_source_set_size(source, width, height, error) ||
        !parse_compression(tags, tiff, error) || !parse_type(tags, tiff, source, error) ||
        !parse_no_data(tags, source, error) || !parse_channels(tags, tiff, source, error) ||
        !parse_grid(tags, tiff, &source->stored, error))
        return false;
    convert_no_data(tiff, &source->no_data);
    tiff->big_endian = tags->big_endian;
    source->format = tags->offset_size == 8 ? "BigTIFF" : "TIFF";
    source->orientation = orientation >= 1 && orientation <= 8 ? orientation : 1;
    return parse_places(tags, tiff, error) && check_chunks(tiff, source, error);
}

bool yoco_tiff_open(YocoSource *source, YocoError *error) {
    YocoTiff *tiff = source->state = yoco_allocate(1, sizeof *tiff, error);
    source->release = yoco_tiff_release;
    source->read = yoco_tiff_read;
    YocoTiffDirectory tags = {0};
    bool ok = tiff && yoco_tiff_directory_read(&tags, &source->input, error) &&
              parse_tags(&tags, tiff, source, error);
    free(tags.entries);
    return ok;
}
