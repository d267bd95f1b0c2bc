// PackBits (TIFF 6.0, section 9): a count, then that many bytes or one byte to repeat.
#include "data/compress/unpack.h"

void yoco_packbits_step(YocoUnpacker *stream, size_t last_bit) {
    while (stream->bit <= last_bit && stream->made < YOCO_UNPACK_FULL) {
        const uint8_t *run = stream->buffer + stream->bit / 8;
        size_t size = run[0] < 128 ? run[0] + 2u : run[0] > 128 ? 2 : 1;
        if (stream->bit / 8 + size > stream->buffered) {
            stream->ended = true;
            return;
        }
        size_t count = run[0] <= 128 ? size - 1 : 257u - run[0];
        if (run[0] <= 128)
            memcpy(stream->window + stream->made, run + 1, count);
        else
            memset(stream->window + stream->made, run[1], count);
        stream->made += count;
        stream->bit += size * 8;
    }
}
