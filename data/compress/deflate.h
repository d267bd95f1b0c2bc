// Deflate (RFC 1951) in a zlib wrapper (RFC 1950): the compressor, and the facts that it shares
// with the decompressor behind unpack.h.
#ifndef YOCO_DATA_DEFLATE_H
#define YOCO_DATA_DEFLATE_H

#include "ops/base/buffer.h"

// Appends the compressed stream to `packed`.
bool yoco_deflate(const uint8_t *bytes, size_t size, YocoBuffer *packed, YocoError *error);

// Word lengths of at most `longest` bits for symbols with these counts; 0 for one never used.
void yoco_huffman_lengths(const uint32_t *counts, int symbols, int longest, uint8_t *lengths);
// The words for these lengths, first bit lowest. False if there are too many short ones.
bool yoco_huffman_words(const uint8_t *lengths, int symbols, uint16_t *words);

enum { YOCO_DEFLATE_END = 256, YOCO_DEFLATE_LITERALS = 286, YOCO_DEFLATE_DISTANCES = 30 };

// A block's header lists the lengths of its code for word lengths in this order.
static const uint8_t yoco_deflate_order[19] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                               11, 4,  12, 3, 13, 2, 14, 1, 15};

// Lengths and distances are written like floating-point numbers: a symbol stands for `base`,
// and some extra bits are added to it.
typedef struct {
    int base, extra_bits;
} YocoDeflateRange;

// `symbol` counts from the first length symbol, 257.
static inline YocoDeflateRange yoco_deflate_length(int symbol) {
    if (symbol < 4 || symbol == 28)
        return (YocoDeflateRange){symbol == 28 ? 258 : symbol + 3, 0};
    return (YocoDeflateRange){3 + ((4 + symbol % 4) << (symbol / 4 - 1)), symbol / 4 - 1};
}

static inline YocoDeflateRange yoco_deflate_distance(int symbol) {
    if (symbol < 2)
        return (YocoDeflateRange){symbol + 1, 0};
    return (YocoDeflateRange){1 + ((2 + symbol % 2) << (symbol / 2 - 1)), symbol / 2 - 1};
}

#endif
