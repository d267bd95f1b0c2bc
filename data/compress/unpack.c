#include "data/compress/unpack.h"

#include "ops/base/memory.h"

void yoco_unpack_start(YocoUnpacker *stream, YocoPacking packing, const YocoInput *input,
                       uint64_t offset, uint64_t size) {
    memset(stream, 0, offsetof(YocoUnpacker, inflate.literals));
    stream->packing = packing;
    stream->input = input;
    stream->offset = offset;
    stream->end = offset + size;
    if (packing == YOCO_PACKED_LZW)
        stream->lzw.count = 0;
}

// Deflate gets 258 bytes from 2 bits, LZW 4,096 from 12 bits, and PackBits 128 from 2 bytes.
uint64_t yoco_unpack_best_ratio(YocoPacking packing) {
    return packing == YOCO_PACKED_ZLIB ? 1032 : packing == YOCO_PACKED_LZW ? 2731 : 64;
}

static bool refill(YocoUnpacker *stream, YocoError *error) {
    size_t used = stream->bit / 8, kept = stream->buffered - used;
    if (kept > YOCO_UNPACK_LOOKAHEAD)
        return true;
    size_t added = (size_t)YOCO_MIN(stream->end - stream->offset, YOCO_UNPACK_BUFFER - kept);
    memmove(stream->buffer, stream->buffer + used, kept);
    stream->bit %= 8;
    stream->buffered = kept;
    if (!yoco_input_read(stream->input, stream->offset, added, stream->buffer + kept, error))
        return false;
    stream->offset += added;
    stream->buffered += added;
    memset(stream->buffer + stream->buffered, 0, YOCO_UNPACK_LOOKAHEAD);
    return true;
}

// Decodes some more, once everything in the window has been handed out.
static bool advance(YocoUnpacker *stream, YocoError *error) {
    if (stream->made >= YOCO_UNPACK_FULL) {
        memcpy(stream->window, stream->window + stream->made - YOCO_UNPACK_HISTORY,
               YOCO_UNPACK_HISTORY);
        stream->given = stream->made = YOCO_UNPACK_HISTORY;
    }
    if (!refill(stream, error))
        return false;
    size_t margin = stream->offset < stream->end ? YOCO_UNPACK_LOOKAHEAD : 0;
    size_t last_bit = (stream->buffered - margin) * 8 + (margin ? 7 : 0);
    switch (stream->packing) {
    case YOCO_PACKED_ZLIB: yoco_inflate_step(stream, last_bit); break;
    case YOCO_PACKED_LZW: yoco_lzw_step(stream, last_bit); break;
    case YOCO_PACKED_PACKBITS: yoco_packbits_step(stream, last_bit); break;
    }
    if (stream->bit > stream->buffered * 8) { // that step was decoded from the padding
        stream->problem = "truncated: the compressed data ends early";
        stream->made = stream->given;
    }
    return true;
}

bool yoco_unpack_read(YocoUnpacker *stream, uint8_t *bytes, size_t size, YocoError *error) {
    for (size_t done = 0; done < size;) {
        size_t ready = YOCO_MIN(stream->made - stream->given, size - done);
        if (bytes)
            memcpy(bytes + done, stream->window + stream->given, ready);
        stream->given += ready;
        done += ready;
        if (ready)
            continue;
        if (stream->problem)
            return YOCO_FAIL(error, "%s", stream->problem);
        if (stream->ended)
            return YOCO_FAIL(error, "truncated: the compressed data holds too few pixels");
        if (!advance(stream, error))
            return false;
    }
    return true;
}

bool yoco_unpack_finish(YocoUnpacker *stream, YocoError *error) {
    if (stream->packing != YOCO_PACKED_ZLIB)
        return true;
    while (!stream->ended && !stream->problem && stream->given == stream->made)
        if (!advance(stream, error))
            return false;
    return !stream->problem || YOCO_FAIL(error, "%s", stream->problem);
}
