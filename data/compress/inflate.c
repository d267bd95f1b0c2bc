// The decompressor for zlib streams. A stream is a run of blocks; a block is either stored as it
// is, or is Huffman words that each mean a byte or "copy so many bytes from so far back".
#include "data/compress/checksum.h"
#include "data/compress/deflate.h"
#include "data/compress/unpack.h"
#include "ops/base/memory.h"

// A word's meaning in 32 bits: its length in the low byte, then the number of extra bits, one of
// these kinds, and the value in the high half. 0 is no word at all.
enum { LITERAL = 1 << 12, RANGE = 1 << 13, END = 1 << 14, FAST = YOCO_INFLATE_FAST_BITS };

static const char damaged[] = "damaged deflate data";

static uint32_t range_meaning(YocoDeflateRange range) {
    return (uint32_t)range.base << 16 | RANGE | (uint32_t)range.extra_bits << 8;
}

static uint32_t literal_meaning(int symbol) {
    if (symbol <= YOCO_DEFLATE_END)
        return symbol < YOCO_DEFLATE_END ? (uint32_t)symbol << 16 | LITERAL : END;
    return symbol < YOCO_DEFLATE_LITERALS ? range_meaning(yoco_deflate_length(symbol - 257)) : 0;
}

static uint32_t distance_meaning(int symbol) {
    return symbol < YOCO_DEFLATE_DISTANCES ? range_meaning(yoco_deflate_distance(symbol)) : 0;
}

static bool build_code(YocoInflateCode *code, const uint8_t *lengths, int symbols,
                       uint32_t (*meaning_of)(int)) {
    uint16_t words[288], next[16] = {0};
    if (!yoco_huffman_words(lengths, symbols, words))
        return false;
    memset(code->fast, 0, sizeof code->fast);
    memset(code->counts, 0, sizeof code->counts);
    for (int symbol = 0; symbol < symbols; symbol++)
        code->counts[lengths[symbol]]++;
    for (int length = 2; length < 16; length++)
        next[length] = next[length - 1] + code->counts[length - 1];
    for (int symbol = 0; symbol < symbols; symbol++) {
        int length = lengths[symbol];
        if (!length)
            continue;
        uint32_t meaning = meaning_of(symbol) | (uint32_t)length;
        code->meanings[next[length]++] = meaning;
        for (int i = words[symbol]; length <= FAST && i < 1 << FAST; i += 1 << length)
            code->fast[i] = meaning;
    }
    return true;
}

// The words of one length are consecutive numbers, so a count for each length finds any word.
static uint32_t find_long_word(const YocoInflateCode *code, uint64_t bits) {
    unsigned rank = 0, skipped = 0;
    for (int length = 1; length < 16; length++, bits >>= 1) {
        rank = rank * 2 + (bits & 1);
        if (rank < code->counts[length])
            return code->meanings[skipped + rank];
        rank -= code->counts[length];
        skipped += code->counts[length];
    }
    return 0;
}

static inline uint32_t find_word(const YocoInflateCode *code, uint64_t bits) {
    uint32_t meaning = code->fast[bits % (1 << FAST)];
    return meaning ? meaning : find_long_word(code, bits);
}

// At least 57 bits, the next one lowest.
static inline uint64_t peek(const YocoUnpacker *stream, size_t bit) {
    return yoco_load_little(stream->buffer + bit / 8) >> bit % 8;
}

static uint32_t take(YocoUnpacker *stream, int count) {
    uint64_t bits = peek(stream, stream->bit);
    stream->bit += (size_t)count;
    return (uint32_t)(bits & ((1u << count) - 1));
}

// The word lengths of a block's two codes, which are themselves Huffman coded, with repeats.
static bool read_lengths(YocoUnpacker *stream, uint8_t *lengths, int count) {
    uint8_t header[19] = {0};
    for (uint32_t i = 0, listed = take(stream, 4) + 4; i < listed; i++)
        header[yoco_deflate_order[i]] = (uint8_t)take(stream, 3);
    YocoInflateCode *code = &stream->inflate.distances;
    if (!build_code(code, header, 19, literal_meaning))
        return false;
    for (int done = 0; done < count;) {
        uint32_t meaning = find_word(code, peek(stream, stream->bit)), symbol = meaning >> 16;
        stream->bit += meaning & 63;
        uint32_t repeats = symbol < 16    ? 1
                           : symbol == 18 ? take(stream, 7) + 11
                                          : take(stream, symbol == 16 ? 2 : 3) + 3;
        if (!meaning || (symbol == 16 && !done) || done + (int)repeats > count)
            return false;
        int length = symbol < 16 ? (int)symbol : symbol == 16 ? lengths[done - 1] : 0;
        memset(lengths + done, length, repeats);
        done += (int)repeats;
    }
    return true;
}

static bool read_codes(YocoUnpacker *stream, bool fixed) {
    uint8_t lengths[288 + 32] = {0};
    int literals = fixed ? 288 : (int)take(stream, 5) + 257;
    int distances = fixed ? 32 : (int)take(stream, 5) + 1;
    for (int i = 0; fixed && i < 288 + 32; i++)
        lengths[i] = i >= 288 ? 5 : i < 144 || i >= 280 ? 8 : i < 256 ? 9 : 7;
    return (fixed || read_lengths(stream, lengths, literals + distances)) &&
           build_code(&stream->inflate.literals, lengths, literals, literal_meaning) &&
           build_code(&stream->inflate.distances, lengths + literals, distances, distance_meaning);
}

static bool start_block(YocoUnpacker *stream) {
    YocoInflate *inflate = &stream->inflate;
    inflate->last_block = take(stream, 1);
    uint32_t kind = take(stream, 2);
    inflate->at = kind ? YOCO_INFLATE_CODED : YOCO_INFLATE_STORED;
    if (kind)
        return kind < 3 && read_codes(stream, kind == 1);
    stream->bit = YOCO_ROUND_UP(stream->bit, 8);
    inflate->stored_left = take(stream, 16);
    return (take(stream, 16) ^ inflate->stored_left) == 0xffff;
}

static void copy_stored(YocoUnpacker *stream, size_t last_bit) {
    size_t count = YOCO_MIN(stream->inflate.stored_left, (last_bit - stream->bit) / 8 + 1);
    count = YOCO_MIN(count, YOCO_UNPACK_FULL - stream->made);
    memcpy(stream->window + stream->made, stream->buffer + stream->bit / 8, count);
    stream->made += count;
    stream->bit += count * 8;
    stream->inflate.stored_left -= (uint32_t)count;
    if (!stream->inflate.stored_left)
        stream->inflate.at = YOCO_INFLATE_BETWEEN;
}

// May write up to 15 bytes too many. A copy that overlaps itself repeats a pattern.
static inline void copy_match(uint8_t *to, size_t distance, size_t length) {
    const uint8_t *from = to - distance;
    if (distance >= 16)
        for (size_t i = 0; i < length; i += 16)
            memcpy(to + i, from + i, 16);
    else if (distance == 1)
        memset(to, *from, length);
    else
        for (size_t i = 0; i < length; i++)
            to[i] = from[i];
}

// The value of a length or a distance, and how many bits its word and extra bits took.
static inline size_t range_value(uint32_t meaning, uint64_t bits, size_t *used) {
    unsigned length = meaning & 63, extra = meaning >> 8 & 15;
    *used = length + extra;
    return (meaning >> 16) + (size_t)(bits >> length & ((1u << extra) - 1));
}

static bool decode_words(YocoUnpacker *stream, size_t last_bit) {
    const YocoInflateCode *literals = &stream->inflate.literals;
    size_t bit = stream->bit, made = stream->made, used;
    while (bit <= last_bit && made < YOCO_UNPACK_FULL) {
        uint64_t bits = peek(stream, bit);
        uint32_t meaning = find_word(literals, bits);
        if (meaning & LITERAL) { // one load has the bits for four
            for (int i = 0; i < 4 && meaning & LITERAL; i++) {
                stream->window[made++] = (uint8_t)(meaning >> 16);
                bit += meaning & 63;
                bits >>= meaning & 63;
                meaning = literals->fast[bits % (1 << FAST)];
            }
        } else if (meaning & RANGE) {
            size_t length = range_value(meaning, bits, &used);
            bit += used;
            bits >>= used;
            meaning = find_word(&stream->inflate.distances, bits);
            size_t distance = range_value(meaning, bits, &used);
            bit += used;
            if (!(meaning & RANGE) || distance > made)
                return false;
            copy_match(stream->window + made, distance, length);
            made += length;
        } else if (meaning & END) {
            bit += meaning & 63;
            stream->inflate.at = YOCO_INFLATE_BETWEEN;
            break;
        } else {
            return false;
        }
    }
    stream->bit = bit;
    stream->made = made;
    return true;
}

static bool start_stream(YocoUnpacker *stream) {
    uint32_t method = take(stream, 8), flags = take(stream, 8);
    stream->inflate.at = YOCO_INFLATE_BETWEEN;
    stream->inflate.adler = 1;
    return method % 16 == 8 && (method * 256 + flags) % 31 == 0 && !(flags & 32);
}

static bool end_stream(YocoUnpacker *stream) {
    size_t byte = YOCO_DIVIDE_UP(stream->bit, 8);
    stream->bit = (byte + 4) * 8;
    stream->ended = true;
    return yoco_load_big(stream->buffer + byte) >> 32 == stream->inflate.adler;
}

void yoco_inflate_step(YocoUnpacker *stream, size_t last_bit) {
    YocoInflate *inflate = &stream->inflate;
    size_t before = stream->made;
    bool ok = true;
    switch (inflate->at) {
    case YOCO_INFLATE_START: ok = start_stream(stream); break;
    case YOCO_INFLATE_STORED: copy_stored(stream, last_bit); break;
    case YOCO_INFLATE_CODED: ok = decode_words(stream, last_bit); break;
    case YOCO_INFLATE_BETWEEN:
        ok = inflate->last_block ? end_stream(stream) : start_block(stream);
        break;
    }
    inflate->adler = yoco_adler(inflate->adler, stream->window + before, stream->made - before);
    if (!ok)
        stream->problem = damaged;
}
