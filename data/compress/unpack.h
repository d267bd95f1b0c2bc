// Decompression as a stream: ask for the next so many bytes, in constant memory.
//
// Each method decodes into one window, which keeps the last 32 KB for deflate to copy from.
// Nothing in the state points into itself, so a copy of the struct is a bookmark to resume from.
#ifndef YOCO_DATA_UNPACK_H
#define YOCO_DATA_UNPACK_H

#include "data/compress/input.h"

typedef enum { YOCO_PACKED_ZLIB, YOCO_PACKED_LZW, YOCO_PACKED_PACKBITS } YocoPacking;

enum {
    YOCO_UNPACK_HISTORY = 32768,
    YOCO_UNPACK_FULL = 3 * YOCO_UNPACK_HISTORY, // a method stops once it has passed this
    YOCO_UNPACK_LONGEST = 4096 + 16,            // and one step writes no more than this
    YOCO_UNPACK_BUFFER = 16384,
    YOCO_UNPACK_LOOKAHEAD = 1024, // no step reads more
    YOCO_INFLATE_FAST_BITS = 11
};

// A Huffman code. Short words are looked up; the rare long ones are found from the counts.
typedef struct {
    uint32_t fast[1 << YOCO_INFLATE_FAST_BITS];
    uint32_t meanings[288]; // in the order of their words
    uint16_t counts[16];    // by length
} YocoInflateCode;

typedef struct {
    enum { YOCO_INFLATE_START, YOCO_INFLATE_BETWEEN, YOCO_INFLATE_STORED, YOCO_INFLATE_CODED } at;
    bool last_block;
    uint32_t stored_left, adler;
    YocoInflateCode literals, distances;
} YocoInflate;

// String `code` is string prefixes[code] and then the byte endings[code].
typedef struct {
    int count, previous;
    uint16_t prefixes[4096], lengths[4096];
    uint8_t endings[4096];
} YocoLzw;

typedef struct {
    YocoPacking packing;
    const YocoInput *input;
    uint64_t offset, end; // of the packed bytes that are not yet in `buffer`
    size_t bit, buffered; // the next bit of `buffer`, and its size in bytes
    size_t given, made;   // window[given..made) is decoded and not yet handed out
    bool ended;           // the stream said so
    const char *problem;  // reported once the good bytes before it have run out
    union {
        YocoInflate inflate;
        YocoLzw lzw;
    };
    uint8_t buffer[YOCO_UNPACK_BUFFER + YOCO_UNPACK_LOOKAHEAD]; // zeros follow the last byte
    uint8_t window[YOCO_UNPACK_FULL + YOCO_UNPACK_LONGEST];
} YocoUnpacker;

void yoco_unpack_start(YocoUnpacker *stream, YocoPacking packing, const YocoInput *input,
                       uint64_t offset, uint64_t size);
// With NULL for `bytes`, skips.
bool yoco_unpack_read(YocoUnpacker *stream, uint8_t *bytes, size_t size, YocoError *error);
// Call after the last byte wanted: fails if a checksum that follows it is wrong.
bool yoco_unpack_finish(YocoUnpacker *stream, YocoError *error);

// The most that one packed byte can grow to, for refusing a header that promises too much.
uint64_t yoco_unpack_best_ratio(YocoPacking packing);

// The methods. Each decodes while `bit` is at most `last_bit` and the window is not full.
void yoco_inflate_step(YocoUnpacker *stream, size_t last_bit);
void yoco_lzw_step(YocoUnpacker *stream, size_t last_bit);
void yoco_packbits_step(YocoUnpacker *stream, size_t last_bit);

#endif
