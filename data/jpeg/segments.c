// The segments of a JPEG file. Each starts with a marker, 0xff and a code, and then its length.
#include "data/codecs/orientation.h"
#include "data/jpeg/jpeg.h"
#include "ops/base/memory.h"

enum {
    BASELINE = 0xc0,
    PROGRESSIVE = 0xc2,
    HUFFMAN_CODES = 0xc4,
    FIRST_RESTART = 0xd0,
    END_OF_IMAGE = 0xd9,
    START_OF_SCAN = 0xda,
    QUANTISERS = 0xdb,
    RESTART_INTERVAL = 0xdd,
    JFIF = 0xe0,
    EXIF = 0xe1,
    ADOBE = 0xee
};

const uint8_t yoco_jpeg_zigzag[64 + 16] = {
    0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33,
    40, 48, 41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36,
    29, 22, 15, 23, 30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54,
    47, 55, 62, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63, 63};

static int next(YocoCursor *segment, int size) {
    return (int)yoco_cursor_big(segment, size);
}

// A unit is the smallest rectangle that holds whole blocks of every component.
static bool lay_out_units(YocoJpeg *jpeg) {
    jpeg->units_across = YOCO_DIVIDE_UP(jpeg->width, 8 * jpeg->most_across);
    jpeg->units_down = YOCO_DIVIDE_UP(jpeg->height, 8 * jpeg->most_down);
    for (int i = 0; i < jpeg->count; i++) {
        YocoJpegComponent *component = &jpeg->components[i];
        if (jpeg->most_across % component->across || jpeg->most_down % component->down)
            return false;
        component->width = YOCO_DIVIDE_UP(jpeg->width * component->across, jpeg->most_across);
        component->height = YOCO_DIVIDE_UP(jpeg->height * component->down, jpeg->most_down);
    }
    return true;
}

static bool parse_frame(YocoJpeg *jpeg, YocoCursor *segment) {
    jpeg->height = next(segment, 2);
    jpeg->width = next(segment, 2);
    int count = next(segment, 1);
    if (jpeg->count || (count != 1 && count != 3 && count != 4))
        return false;
    jpeg->count = count;
    for (int i = 0; i < count; i++) {
        YocoJpegComponent *component = &jpeg->components[i];
        component->id = next(segment, 1);
        int sampling = next(segment, 1);
        component->across = count == 1 ? 1 : sampling / 16;
        component->down = count == 1 ? 1 : sampling % 16;
        component->quantiser_index = next(segment, 1);
        if (component->across < 1 || component->across > 4 || component->down < 1 ||
            component->down > 4 || component->quantiser_index > 3)
            return false;
        jpeg->most_across = YOCO_MAX(jpeg->most_across, component->across);
        jpeg->most_down = YOCO_MAX(jpeg->most_down, component->down);
    }
    return lay_out_units(jpeg);
}

static bool parse_quantisers(YocoJpeg *jpeg, YocoCursor *segment) {
    while (yoco_cursor_left(segment)) {
        int header = next(segment, 1);
        if (header % 16 > 3)
            return false;
        for (int i = 0; i < 64; i++)
            jpeg->quantisers[header % 16][yoco_jpeg_zigzag[i]] =
                (uint16_t)next(segment, header / 16 ? 2 : 1);
    }
    return true;
}

static bool parse_codes(YocoJpeg *jpeg, YocoCursor *segment) {
    while (yoco_cursor_left(segment)) {
        int header = next(segment, 1), total = 0, words = 0;
        if (header / 16 > 1 || header % 16 > 3)
            return false;
        YocoJpegCode *code = &jpeg->codes[header / 16][header % 16];
        for (int i = 0; i < 16; i++) {
            code->counts[i] = (uint8_t)next(segment, 1);
            total += code->counts[i];
            words = words * 2 + code->counts[i];
        }
        if (total > 256 || words > 1 << 16)
            return false;
        for (int i = 0; i < total; i++)
            code->symbols[i] = (uint8_t)next(segment, 1);
        code->defined = true;
    }
    return true;
}

static bool parse_scan(YocoJpeg *jpeg, YocoCursor *segment) {
    YocoJpegScan *scan = &jpeg->scan;
    scan->count = next(segment, 1);
    if (scan->count < 1 || scan->count > jpeg->count)
        return false;
    for (int i = 0, index = 0; i < scan->count; i++, index++) { // they come in the frame's order
        int id = next(segment, 1), codes = next(segment, 1);
        while (index < jpeg->count && jpeg->components[index].id != id)
            index++;
        if (index == jpeg->count || codes / 16 > 3 || codes % 16 > 3)
            return false;
        scan->components[i] = index;
        scan->dc_codes[i] = codes / 16;
        scan->ac_codes[i] = codes % 16;
    }
    int first = next(segment, 1), last = next(segment, 1), bits = next(segment, 1);
    scan->first = jpeg->progressive ? first : 0;
    scan->last = jpeg->progressive ? last : 63;
    scan->low_bit = jpeg->progressive ? bits % 16 : 0;
    scan->refines = jpeg->progressive && bits / 16;
    return !jpeg->progressive ||
           (bits % 16 < 14 && (first ? first <= last && last < 64 && scan->count == 1 : !last));
}

static void parse_application(YocoJpeg *jpeg, int marker, const uint8_t *bytes, size_t size) {
    if (marker == JFIF && size >= 5 && memcmp(bytes, "JFIF", 5) == 0)
        jpeg->has_jfif = true;
    if (marker == EXIF && size >= 6 && memcmp(bytes, "Exif", 5) == 0 && !jpeg->orientation)
        jpeg->orientation = yoco_orientation_from_exif(bytes + 6, size - 6);
    if (marker == ADOBE && size >= 12 && memcmp(bytes, "Adobe", 5) == 0)
        jpeg->adobe_transform = bytes[11];
}

static bool parse_segment(YocoJpeg *jpeg, int marker, YocoCursor *segment, YocoError *error) {
    bool ok = true;
    if (marker >= BASELINE && marker <= PROGRESSIVE) {
        int bits = next(segment, 1);
        if (bits != 8)
            return YOCO_FAIL(error, "JPEG with %d-bit samples is not supported", bits);
        jpeg->progressive = marker == PROGRESSIVE;
        ok = parse_frame(jpeg, segment);
    } else if (marker == HUFFMAN_CODES) {
        ok = parse_codes(jpeg, segment);
    } else if (marker / 16 == BASELINE / 16) {
        return YOCO_FAIL(error, "%s JPEG is not supported",
                         marker > 0xc8 ? "arithmetic-coded" : "lossless or hierarchical");
    } else if (marker == QUANTISERS) {
        ok = parse_quantisers(jpeg, segment);
    } else if (marker == RESTART_INTERVAL) {
        jpeg->restart_interval = next(segment, 2);
    } else if (marker == START_OF_SCAN) {
        ok = parse_scan(jpeg, segment);
    } else {
        parse_application(jpeg, marker, segment->bytes, segment->size);
    }
    return (ok && !segment->overrun) || YOCO_FAIL(error, "damaged JPEG segment %X", marker);
}

// Skips stray bytes and restart markers, as viewers do.
static bool find_marker(YocoJpeg *jpeg, const YocoInput *input, int *marker, YocoError *error) {
    while (jpeg->offset + 2 <= input->size) {
        uint8_t bytes[256];
        size_t size = (size_t)YOCO_MIN(input->size - jpeg->offset, sizeof bytes);
        if (!yoco_input_read(input, jpeg->offset, size, bytes, error))
            return false;
        for (size_t i = 1; i < size; i++, jpeg->offset++) {
            *marker = bytes[i];
            if (bytes[i - 1] == 0xff && *marker >= BASELINE && *marker < 0xff &&
                (*marker < FIRST_RESTART || *marker >= END_OF_IMAGE)) {
                jpeg->offset += 2;
                return true;
            }
        }
    }
    return YOCO_FAIL(error, "truncated JPEG");
}

bool yoco_jpeg_read_segments(YocoJpeg *jpeg, const YocoInput *input, YocoError *error) {
    for (int marker = 0; marker != START_OF_SCAN;) {
        if (!find_marker(jpeg, input, &marker, error))
            return false;
        jpeg->ended = marker == END_OF_IMAGE;
        if (jpeg->ended)
            return true;
        uint8_t length[2];
        if (!yoco_input_read(input, jpeg->offset, 2, length, error))
            return false;
        size_t size = (size_t)YOCO_MAX(length[0] * 256 + length[1] - 2, 0);
        uint8_t *bytes = yoco_input_load(input, jpeg->offset + 2, size, error);
        bool ok = bytes &&
                  parse_segment(jpeg, marker, &(YocoCursor){.bytes = bytes, .size = size}, error);
        free(bytes);
        if (!ok)
            return false;
        jpeg->offset += 2 + size;
    }
    return true;
}
