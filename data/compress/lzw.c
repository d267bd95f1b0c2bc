// LZW as TIFF has it (TIFF 6.0, section 13). Each code names a string, and defines a new one:
// the previous string plus the first byte of this one.
#include "data/compress/unpack.h"

enum { CLEAR = 256, END = 257, FIRST_STRING = 258, MOST_STRINGS = 4096, NONE = -1 };

// Writes the string from its end backwards, and returns its length.
static size_t spell(const YocoLzw *lzw, int code, uint8_t *to) {
    size_t length = code < CLEAR ? 1 : lzw->lengths[code];
    for (size_t i = length - 1; i > 0; i--) {
        to[i] = lzw->endings[code];
        code = lzw->prefixes[code];
    }
    to[0] = (uint8_t)code;
    return length;
}

static size_t decode(YocoLzw *lzw, int code, uint8_t *to) {
    // A code may name the very string that it defines.
    bool is_new = code == lzw->count;
    size_t length = spell(lzw, is_new ? lzw->previous : code, to);
    if (is_new)
        to[length++] = to[0];
    if (lzw->previous != NONE && lzw->count < MOST_STRINGS) {
        lzw->prefixes[lzw->count] = (uint16_t)lzw->previous;
        lzw->endings[lzw->count] = to[0];
        lzw->lengths[lzw->count++] = lzw->previous < CLEAR ? 2 : lzw->lengths[lzw->previous] + 1;
    }
    lzw->previous = code;
    return length;
}

void yoco_lzw_step(YocoUnpacker *stream, size_t last_bit) {
    YocoLzw *lzw = &stream->lzw;
    size_t bit = stream->bit, made = stream->made;
    while (bit <= last_bit && made < YOCO_UNPACK_FULL) {
        // Codes grow one string before they have to.
        int width = 9 + (lzw->count >= 511) + (lzw->count >= 1023) + (lzw->count >= 2047);
        int code = (int)(yoco_load_big(stream->buffer + bit / 8) << bit % 8 >> (64 - width));
        if (code == END || bit + width > stream->buffered * 8) {
            stream->ended = true;
            break;
        }
        bit += width;
        if (code == CLEAR) {
            lzw->count = FIRST_STRING;
            lzw->previous = NONE;
        } else if (!lzw->count || code > lzw->count - (lzw->previous == NONE)) {
            stream->problem = lzw->count ? "damaged LZW data" : "damaged or pre-1992 LZW data";
            break;
        } else {
            made += decode(lzw, code, stream->window + made);
        }
    }
    stream->bit = bit;
    stream->made = made;
}
