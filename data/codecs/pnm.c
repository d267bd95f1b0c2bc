// Netpbm's formats: P1 to P3 hold bits, grey and RGB as text, and P4 to P6 as bytes. Samples of
// up to 8 bits are scaled to 255; deeper ones keep their values.
#include "data/codecs/formats.h"
#include "data/codecs/raw.h"
#include "ops/base/memory.h"

typedef struct {
    bool is_text, is_bitmap;
    int64_t most; // the value of white
    size_t start; // of the samples in the file
} Pnm;

static bool is_space(uint8_t byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

// The next number, after any white space and comments, or -1. Zero ends the text.
static int64_t next_number(const uint8_t **next, int most_digits) {
    while (is_space(**next) || **next == '#')
        *next += **next == '#' ? strcspn((const char *)*next, "\r\n") : 1;
    int64_t number = -1;
    for (int digits = 0; digits < most_digits && **next >= '0' && **next <= '9'; digits++)
        number = YOCO_MAX(number, 0) * 10 + *(*next)++ - '0';
    return number;
}

static bool decode(YocoSource *source, YocoImage *image, YocoError *error) {
    const Pnm *pnm = source->state;
    uint8_t *bytes =
        yoco_input_load(&source->input, pnm->start, source->input.size - pnm->start, error);
    const uint8_t *next = bytes;
    size_t width = (size_t)image->width, count = width * image->height * image->channels;
    bool ok = bytes != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        int64_t value = pnm->is_text     ? next_number(&next, pnm->is_bitmap ? 1 : 18)
                        : pnm->is_bitmap ? yoco_packed_sample(bytes + i / width * ((width + 7) / 8),
                                                              i % width, 1)
                                         : bytes[i];
        if (value < 0 || value > pnm->most)
            ok = YOCO_FAIL(error, "damaged or truncated PNM: sample %zu is no number from 0 to %d",
                           i + 1, (int)pnm->most);
        else if (image->type == YOCO_SAMPLE_U16)
            ((uint16_t *)image->pixels)[i] = (uint16_t)value;
        else
            ((uint8_t *)image->pixels)[i] =
                (uint8_t)(((pnm->is_bitmap ? !value : value) * 255 + pnm->most / 2) / pnm->most);
    }
    free(bytes);
    return ok;
}

bool yoco_pnm_open(YocoSource *source, YocoError *error) {
    const uint8_t *head = source->input.head, *next = head + 2;
    int kind = head[1] - '1', channels = kind % 3 == 2 ? 3 : 1;
    Pnm pnm = {.is_text = kind < 3, .is_bitmap = kind % 3 == 0};
    int64_t width = next_number(&next, 18);
    int64_t height = next_number(&next, 18);
    pnm.most = pnm.is_bitmap ? 1 : next_number(&next, 18);
    if (width < 0 || height < 0 || pnm.most < 1 || pnm.most > UINT16_MAX || !is_space(*next))
        return YOCO_FAIL(error, "damaged PNM header");
    if (!yoco_source_set_size(source, width, height, error))
        return false;
    source->format = "PNM";
    source->stored.type = pnm.most > 255 ? YOCO_SAMPLE_U16 : YOCO_SAMPLE_U8;
    source->stored.channels = channels;
    uint64_t step = yoco_image_pixel_size(&source->stored);
    uint64_t size =
        height * (pnm.is_bitmap && !pnm.is_text ? ((uint64_t)width + 7) / 8 : width * step);
    pnm.start = (size_t)(next + 1 - head);
    // One byte ends the header, but some programs write CRLF.
    pnm.start += next[0] == '\r' && next[1] == '\n' && source->input.size > pnm.start + size;
    if (!pnm.is_text && pnm.most >= 255) {
        YocoRawLayout layout = {.offset = pnm.start,
                                .across = step,
                                .down = step * width,
                                .to_next_band = step / channels,
                                .bands = channels,
                                .big_endian = true};
        return yoco_raw_attach(source, &layout, error);
    }
    if (!yoco_input_holds(&source->input, pnm.start, pnm.most > 255 ? size / 2 : size, error) ||
        !(source->state = yoco_allocate(1, sizeof pnm, error)))
        return false;
    memcpy(source->state, &pnm, sizeof pnm);
    source->decode = decode;
    return true;
}
