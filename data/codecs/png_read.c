// Reading PNG. Palettes become RGB, grey of 1, 2 or 4 bits is scaled to 8, and a transparent
// colour becomes an alpha channel.
#include "data/codecs/formats.h"
#include "data/codecs/orientation.h"
#include "data/codecs/png.h"
#include "data/compress/checksum.h"
#include "data/compress/unpack.h"
#include "ops/base/memory.h"

enum { GREY = 0, RGB = 2, PALETTE = 3, GREY_ALPHA = 4, RGBA = 6 };

typedef struct {
    int depth, colour_type, samples; // bits in a sample; samples in a stored pixel
    bool interlaced, has_palette, has_transparency;
    uint8_t palette[256][4];
    unsigned transparent[3];
    uint64_t first_data; // where the first IDAT chunk starts
} Png;

// The pixels of one pass of an interlaced image: the first one, and the steps to the next.
typedef struct {
    int x, y, across, down;
} Pass;

static bool parse_header(YocoSource *source, Png *png, YocoCursor *chunk, YocoError *error) {
    static const int samples[7] = {
        [GREY] = 1, [RGB] = 3, [PALETTE] = 1, [GREY_ALPHA] = 2, [RGBA] = 4};
    int64_t width = (int64_t)yoco_cursor_big(chunk, 4), height = (int64_t)yoco_cursor_big(chunk, 4);
    int depth = png->depth = (int)yoco_cursor_big(chunk, 1);
    png->colour_type = (int)yoco_cursor_big(chunk, 1);
    uint64_t methods = yoco_cursor_big(chunk, 3);
    png->interlaced = methods == 1;
    png->samples = png->colour_type <= RGBA ? samples[png->colour_type] : 0;
    bool packed = png->samples == 1 && (depth == 1 || depth == 2 || depth == 4);
    if (chunk->overrun || methods > 1 || !png->samples ||
        !(packed || depth == 8 || (depth == 16 && png->colour_type != PALETTE)))
        return YOCO_FAIL(error, "damaged PNG header");
    return yoco_source_set_size(source, width, height, error);
}

static void parse_palette(Png *png, YocoCursor *chunk) {
    png->has_palette = true;
    for (int i = 0; i < 256; i++)
        for (int c = 0; c < 4; c++)
            png->palette[i][c] = c < 3 ? (uint8_t)yoco_cursor_big(chunk, 1) : 255;
}

static void parse_transparency(Png *png, YocoCursor *chunk) {
    png->has_transparency = png->samples % 2 == 1;
    for (size_t i = 0; png->colour_type == PALETTE && i < YOCO_MIN(chunk->size, 256); i++)
        png->palette[i][3] = chunk->bytes[i];
    for (int c = 0; c < 3; c++)
        png->transparent[c] = (unsigned)yoco_cursor_big(chunk, 2);
}

// A chunk whose name starts with a capital is needed to show the image.
static bool is_critical(const uint8_t *name) {
    return name[0] < 'a';
}

// Takes the next chunk whole: its name, then its contents.
static const uint8_t *take_chunk(YocoCursor *file, const YocoCrcTable *table, size_t *size,
                                 YocoError *error) {
    uint64_t length = yoco_cursor_big(file, 4);
    const uint8_t *chunk = yoco_cursor_take(file, length + 4);
    uint64_t crc = yoco_cursor_big(file, 4);
    *size = (size_t)length;
    if (file->overrun)
        yoco_error_set(error, "truncated PNG");
    else if (is_critical(chunk) && crc != yoco_crc(table, chunk, *size + 4))
        yoco_error_set(error, "damaged PNG: wrong checksum on the %.4s chunk", (const char *)chunk);
    else
        return chunk;
    return NULL;
}

static bool parse_chunk(YocoSource *source, Png *png, const uint8_t *name, size_t size,
                        YocoError *error) {
    YocoCursor chunk = {.bytes = name + 4, .size = size};
    if (!png->samples && memcmp(name, "IHDR", 4) == 0)
        return parse_header(source, png, &chunk, error);
    if (!png->samples || (is_critical(name) && memcmp(name, "PLTE", 4) != 0))
        return YOCO_FAIL(error, "unexpected PNG chunk %.4s", (const char *)name);
    if (is_critical(name))
        parse_palette(png, &chunk);
    else if (memcmp(name, "tRNS", 4) == 0)
        parse_transparency(png, &chunk);
    else if (memcmp(name, "eXIf", 4) == 0)
        source->orientation = yoco_orientation_from_exif(chunk.bytes, size);
    return true;
}

static bool find_first_data(const YocoInput *input, uint64_t *offset, YocoError *error) {
    uint8_t start[8];
    for (*offset = 8; yoco_input_read(input, *offset, 8, start, error);
         *offset += 12 + (yoco_load_big(start) >> 32))
        if (memcmp(start + 4, "IDAT", 4) == 0)
            return true;
    return false;
}

static bool parse_chunks(YocoSource *source, Png *png, YocoError *error) {
    uint8_t *bytes = yoco_input_load(&source->input, 0, png->first_data, error);
    YocoCursor file = {.bytes = bytes, .size = (size_t)png->first_data, .position = 8};
    YocoCrcTable table;
    yoco_crc_prepare(&table);
    bool ok = bytes != NULL;
    while (ok && yoco_cursor_left(&file)) {
        size_t size;
        const uint8_t *chunk = take_chunk(&file, &table, &size, error);
        ok = chunk && parse_chunk(source, png, chunk, size, error);
    }
    free(bytes);
    return ok;
}

// Moves the contents of the IDAT chunks together, to the front of `bytes`.
static bool join_data(uint8_t *bytes, size_t size, YocoInput *joined, YocoError *error) {
    YocoCursor file = {.bytes = bytes, .size = size};
    YocoCrcTable table;
    yoco_crc_prepare(&table);
    *joined = (YocoInput){.memory = bytes};
    for (;;) {
        size_t length;
        const uint8_t *chunk = take_chunk(&file, &table, &length, error);
        if (!chunk || memcmp(chunk, "IEND", 4) == 0)
            return chunk != NULL;
        if (memcmp(chunk, "IDAT", 4) == 0) {
            memmove(bytes + joined->size, chunk + 4, length);
            joined->size += length;
        }
    }
}

static void expand_pixel(const Png *png, const uint8_t *row, size_t x, const YocoImage *image,
                         uint8_t *to) {
    unsigned values[4] = {0}, most = (1u << png->depth) - 1;
    bool opaque = false;
    for (int c = 0; c < png->samples; c++) {
        values[c] = yoco_packed_sample(row, x * png->samples + c, png->depth);
        opaque |= c < 3 && values[c] != png->transparent[c];
    }
    if (png->has_transparency)
        values[png->samples] = opaque ? most : 0;
    for (int c = 0; c < image->channels; c++)
        if (png->depth == 16)
            memcpy(to + 2 * c, &(uint16_t){(uint16_t)values[c]}, 2);
        else
            to[c] = (uint8_t)(values[c] * 255 / most);
}

static void place_row(const Png *png, const uint8_t *row, size_t count, Pass pass, int y,
                      YocoImage *image) {
    size_t size = yoco_image_pixel_size(image), step = size * pass.across;
    uint8_t *to = yoco_image_at(image, pass.x, y);
    if (png->colour_type == PALETTE) {
        for (size_t x = 0; x < count; x++, to += step) {
            const uint8_t *colour =
                png->palette[png->depth == 8 ? row[x] : yoco_packed_sample(row, x, png->depth)];
            memcpy(to, colour, 3);
            to[size - 1] = colour[size - 1];
        }
    } else if (png->depth < 8 && !png->has_transparency) {
        unsigned scale = 255 / ((1u << png->depth) - 1);
        for (size_t x = 0; x < count; x++)
            to[x * step] = (uint8_t)(yoco_packed_sample(row, x, png->depth) * scale);
    } else if (png->has_transparency) {
        for (size_t x = 0; x < count; x++)
            expand_pixel(png, row, x, image, to + x * step);
    } else {
        yoco_samples_copy(to, (ptrdiff_t)step, row, (ptrdiff_t)size, count, size);
    }
}

static size_t row_size(const Png *png, size_t pixels) {
    return YOCO_DIVIDE_UP(pixels * png->samples * png->depth, 8);
}

static bool decode_pass(const Png *png, Pass pass, YocoUnpacker *stream, YocoImage *image,
                        YocoError *error) {
    if (pass.x >= image->width)
        return true;
    size_t count = (size_t)YOCO_DIVIDE_UP(image->width - pass.x, pass.across);
    size_t size = row_size(png, count), stride = YOCO_PNG_MARGIN + size;
    uint8_t *rows = yoco_allocate(2, stride, error);
    YocoIsa isa = yoco_isa_best();
    bool ok = rows != NULL;
    for (int y = pass.y, turn = 0; ok && y < image->height; y += pass.down, turn = !turn) {
        uint8_t filter, *row = rows + turn * stride + YOCO_PNG_MARGIN;
        const uint8_t *above = rows + !turn * stride + YOCO_PNG_MARGIN;
        ok = yoco_unpack_read(stream, &filter, 1, error) &&
             yoco_unpack_read(stream, row, size, error) &&
             (filter < YOCO_PNG_FILTERS || YOCO_FAIL(error, "damaged PNG: unknown filter"));
        if (!ok)
            break;
        YOCO_SIMD_PICK(isa, yoco_png_kernels)
            ->unfilter(filter, row, above, size, (int)row_size(png, 1));
        place_row(png, row, count, pass, y, image);
    }
    free(rows);
    return ok;
}

static bool decode(YocoSource *source, YocoImage *image, YocoError *error) {
    static const Pass passes[] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                  {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    const Png *png = source->state;
    uint64_t size = source->input.size - png->first_data;
    uint8_t *bytes = yoco_input_load(&source->input, png->first_data, size, error);
    YocoUnpacker *stream = bytes ? yoco_allocate_aligned(1, sizeof *stream, error) : NULL;
    YocoInput joined;
    bool ok = stream && join_data(bytes, (size_t)size, &joined, error);
    if (ok)
        yoco_unpack_start(stream, YOCO_PACKED_ZLIB, &joined, 0, joined.size);
    for (int i = png->interlaced; ok && i <= (png->interlaced ? 7 : 0); i++)
        ok = decode_pass(png, passes[i], stream, image, error);
    ok = ok && yoco_unpack_finish(stream, error);
    if (ok && !png->has_transparency)
        yoco_samples_reorder(image->pixels, (size_t)image->width * image->height * image->channels,
                             yoco_sample_size(image->type), true);
    free(stream);
    free(bytes);
    return ok;
}

bool yoco_png_open(YocoSource *source, YocoError *error) {
    if (memcmp(source->input.head, YOCO_PNG_SIGNATURE, 8) != 0)
        return YOCO_FAIL(error, "damaged PNG signature: was the file copied as text?");
    Png *png = source->state = yoco_allocate(1, sizeof *png, error);
    if (!png || !find_first_data(&source->input, &png->first_data, error) ||
        !parse_chunks(source, png, error))
        return false;
    if (!png->samples || (png->colour_type == PALETTE && !png->has_palette))
        return YOCO_FAIL(error, "damaged PNG: no %s", png->samples ? "palette" : "header");
    YocoImage *stored = &source->stored;
    if ((uint64_t)row_size(png, (size_t)stored->width) * stored->height >
        (source->input.size - png->first_data) * yoco_unpack_best_ratio(YOCO_PACKED_ZLIB))
        return YOCO_FAIL(error, "truncated PNG: too short for %d x %d pixels", stored->width,
                         stored->height);
    stored->channels = (png->colour_type == PALETTE ? 3 : png->samples) + png->has_transparency;
    stored->type = png->depth == 16 ? YOCO_SAMPLE_U16 : YOCO_SAMPLE_U8;
    source->format = "PNG";
    source->decode = decode;
    return true;
}
