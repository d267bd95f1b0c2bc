// PNG. Checksums are put right first, or nearly every mutation would stop at one. The input also
// goes through the compressor and back.
#include "data/compress/checksum.h"
#include "data/compress/deflate.h"
#include "data/compress/unpack.h"
#include "tests/fuzz/image.h"

static void mend_checksums(YocoBuffer *file) {
    static YocoCrcTable table;
    if (!table.remainders[0][1])
        yoco_crc_prepare(&table);
    YocoCursor cursor = {.bytes = file->bytes, .size = file->size};
    for (yoco_cursor_seek(&cursor, 8); !cursor.overrun;) {
        uint64_t size = yoco_cursor_big(&cursor, 4) + 4;
        const uint8_t *chunk = yoco_cursor_take(&cursor, size + 4);
        uint32_t crc = chunk ? yoco_crc(&table, chunk, (size_t)size) : 0;
        for (int i = 0; chunk && i < 4; i++)
            file->bytes[cursor.position - 1 - i] = (uint8_t)(crc >> 8 * i);
    }
}

static void round_trip(const uint8_t *bytes, size_t size, uint8_t *room) {
    static YocoUnpacker stream;
    YocoError error;
    YocoBuffer packed = {0};
    if (!yoco_deflate(bytes, size, &packed, &error))
        abort();
    YocoInput input = {.memory = packed.bytes, .size = packed.size};
    yoco_unpack_start(&stream, YOCO_PACKED_ZLIB, &input, 0, input.size);
    if (!yoco_unpack_read(&stream, room, size, &error) || !yoco_unpack_finish(&stream, &error) ||
        memcmp(room, bytes, size) != 0)
        abort();
    yoco_buffer_free(&packed);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    YocoBuffer file = {0};
    yoco_buffer_append(&file, bytes, size);
    mend_checksums(&file);
    fuzz_image(file.bytes, file.size);
    if (size % 8 == 0)
        round_trip(bytes, size, file.bytes);
    yoco_buffer_free(&file);
    return 0;
}
