// A compressor for filtered pictures. Their noise is full of short repeats that cost more than
// they save, so it takes only repeats of 8 bytes or more, and leaves the rest to a Huffman code
// that is fitted to each block.
#include "data/compress/deflate.h"

#include "data/compress/checksum.h"
#include "data/compress/input.h"
#include "ops/base/memory.h"

enum { BLOCK = 65535, SHORTEST = 8, LONGEST = 258, FARTHEST = 32768, HASH_BITS = 13 };
enum { LITERALS = YOCO_DEFLATE_LITERALS, SYMBOLS = LITERALS + YOCO_DEFLATE_DISTANCES };

typedef struct {
    uint16_t start, length, distance; // `start` counts from the block's
    uint8_t length_symbol, distance_symbol;
} Match;

typedef struct {
    uint8_t *next;
    uint64_t bits;
    unsigned count;
} BitWriter;

typedef struct {
    const uint8_t *bytes;
    uint32_t seen[1 << HASH_BITS]; // where 8 bytes with each hash were last, modulo 2^32
    Match matches[BLOCK / SHORTEST + 1];
    size_t match_count;
    uint32_t counts[SYMBOLS]; // the literal and length symbols, then the distance symbols
    uint8_t lengths[SYMBOLS];
    uint16_t words[SYMBOLS];
    uint8_t packed[2 * BLOCK + 1024];
} Compressor;

static inline void put(BitWriter *writer, uint64_t value, unsigned count) {
    writer->bits |= value << writer->count;
    writer->count += count;
}

// Writes the whole bytes, which makes room for 56 more bits. Compilers make this one store.
static inline void flush(BitWriter *writer) {
    uint64_t bits = writer->bits;
    const uint8_t bytes[8] = {(uint8_t)bits,         (uint8_t)(bits >> 8),  (uint8_t)(bits >> 16),
                              (uint8_t)(bits >> 24), (uint8_t)(bits >> 32), (uint8_t)(bits >> 40),
                              (uint8_t)(bits >> 48), (uint8_t)(bits >> 56)};
    memcpy(writer->next, bytes, sizeof bytes);
    writer->next += writer->count / 8;
    writer->bits >>= writer->count / 8 * 8;
    writer->count %= 8;
}

static uint8_t symbol_for(int value, int symbols, YocoDeflateRange (*range_of)(int)) {
    int symbol = 0;
    for (int step = 16; step; step /= 2)
        if (symbol + step < symbols && range_of(symbol + step).base <= value)
            symbol += step;
    return (uint8_t)symbol;
}

// Takes the first match it finds. The longer it finds none, the longer its stride.
static void find_matches(Compressor *compressor, size_t start, size_t end) {
    const uint8_t *bytes = compressor->bytes;
    compressor->match_count = 0;
    for (size_t at = start, misses = 0; at + SHORTEST <= end;) {
        uint64_t word = yoco_load_little(bytes + at);
        uint32_t *seen = &compressor->seen[word * 0x9e3779b97f4a7c15u >> (64 - HASH_BITS)];
        size_t distance = (uint32_t)at - *seen, length = SHORTEST;
        *seen = (uint32_t)at;
        if (distance - 1 >= FARTHEST || yoco_load_little(bytes + at - distance) != word) {
            at += 1 + YOCO_MIN(misses / 64, 6);
            misses++;
            continue;
        }
        while (length < LONGEST && at + length < end &&
               bytes[at + length] == bytes[at + length - distance])
            length++;
        compressor->matches[compressor->match_count++] =
            (Match){(uint16_t)(at - start), (uint16_t)length, (uint16_t)distance,
                    symbol_for((int)length, LITERALS - 257, yoco_deflate_length),
                    symbol_for((int)distance, YOCO_DEFLATE_DISTANCES, yoco_deflate_distance)};
        at += length;
        misses = 0;
    }
    // An empty match marks the end of the last run of literals.
    compressor->matches[compressor->match_count] = (Match){.start = (uint16_t)(end - start)};
}

static void fit_codes(Compressor *compressor, const uint8_t *block) {
    uint32_t *counts = memset(compressor->counts, 0, sizeof compressor->counts);
    size_t at = 0;
    for (const Match *match = compressor->matches;; at += match++->length) {
        for (size_t end = match->start; at < end; at++)
            counts[block[at]]++;
        if (!match->length)
            break;
        counts[257 + match->length_symbol]++;
        counts[LITERALS + match->distance_symbol]++;
    }
    counts[YOCO_DEFLATE_END] = 1;
    uint8_t *lengths = compressor->lengths;
    yoco_huffman_lengths(counts, LITERALS, 14, lengths); // so that four fit between flushes
    yoco_huffman_words(lengths, LITERALS, compressor->words);
    yoco_huffman_lengths(counts + LITERALS, SYMBOLS - LITERALS, 15, lengths + LITERALS);
    yoco_huffman_words(lengths + LITERALS, SYMBOLS - LITERALS, compressor->words + LITERALS);
}

// Writes the word lengths in a Huffman code of their own.
static void write_codes(const Compressor *compressor, BitWriter *writer) {
    uint32_t counts[19] = {0};
    uint8_t lengths[19];
    uint16_t words[19];
    for (int i = 0; i < SYMBOLS; i++)
        counts[compressor->lengths[i]]++;
    yoco_huffman_lengths(counts, 19, 7, lengths);
    yoco_huffman_words(lengths, 19, words);
    put(writer, LITERALS - 257, 5);
    put(writer, YOCO_DEFLATE_DISTANCES - 1, 5);
    put(writer, 19 - 4, 4);
    for (int i = 0; i < 19; i++, flush(writer))
        put(writer, lengths[yoco_deflate_order[i]], 3);
    for (int i = 0; i < SYMBOLS; i++, flush(writer))
        put(writer, words[compressor->lengths[i]], lengths[compressor->lengths[i]]);
}

static inline void put_symbol(const Compressor *compressor, BitWriter *writer, int symbol) {
    put(writer, compressor->words[symbol], compressor->lengths[symbol]);
}

static BitWriter write_symbols(const Compressor *compressor, const uint8_t *block,
                               BitWriter writer) {
    size_t at = 0;
    for (const Match *match = compressor->matches;; at += match++->length) {
        size_t end = match->start;
        for (; at + 4 <= end; at += 4, flush(&writer)) {
            put_symbol(compressor, &writer, block[at]);
            put_symbol(compressor, &writer, block[at + 1]);
            put_symbol(compressor, &writer, block[at + 2]);
            put_symbol(compressor, &writer, block[at + 3]);
        }
        for (; at < end; at++, flush(&writer))
            put_symbol(compressor, &writer, block[at]);
        if (!match->length)
            break;
        YocoDeflateRange length = yoco_deflate_length(match->length_symbol);
        YocoDeflateRange distance = yoco_deflate_distance(match->distance_symbol);
        put_symbol(compressor, &writer, 257 + match->length_symbol);
        put(&writer, match->length - length.base, length.extra_bits);
        put_symbol(compressor, &writer, LITERALS + match->distance_symbol);
        put(&writer, match->distance - distance.base, distance.extra_bits);
        flush(&writer);
    }
    put_symbol(compressor, &writer, YOCO_DEFLATE_END);
    flush(&writer);
    return writer;
}

// Writes a block to compressor->packed, after the odd bits that `start` carries over.
static BitWriter write_block(Compressor *compressor, const uint8_t *block, size_t size, bool last,
                             BitWriter start) {
    start.next = compressor->packed;
    put(&start, last, 1);
    BitWriter writer = start;
    put(&writer, 2, 2);
    write_codes(compressor, &writer);
    writer = write_symbols(compressor, block, writer);
    if ((size_t)(writer.next - start.next) <= size + 4)
        return writer;
    writer = start; // it did not shrink, so store it
    writer.count = YOCO_ROUND_UP(writer.count + 2, 8);
    put(&writer, size | (size ^ 0xffff) << 16, 32);
    flush(&writer);
    memcpy(writer.next, block, size);
    writer.next += size;
    return writer;
}

bool yoco_deflate(const uint8_t *bytes, size_t size, YocoBuffer *packed, YocoError *error) {
    Compressor *compressor = yoco_allocate_aligned(1, sizeof *compressor, error);
    if (!compressor)
        return false;
    compressor->bytes = bytes;
    memset(compressor->seen, 0, sizeof compressor->seen);
    yoco_buffer_big(packed, 0x7801, 2); // deflate with a 32 KB window
    BitWriter writer = {0};
    size_t start = 0;
    do {
        size_t end = start + YOCO_MIN(size - start, BLOCK);
        find_matches(compressor, start, end);
        fit_codes(compressor, bytes + start);
        writer = write_block(compressor, bytes + start, end - start, end == size, writer);
        yoco_buffer_append(packed, compressor->packed, (size_t)(writer.next - compressor->packed));
        start = end;
    } while (start < size);
    yoco_buffer_little(packed, writer.bits, writer.count > 0);
    yoco_buffer_big(packed, yoco_adler(1, bytes, size), 4);
    free(compressor);
    return yoco_buffer_check(packed, error);
}
