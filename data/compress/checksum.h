// The checksums of PNG chunks (CRC-32) and of zlib streams (Adler-32).
#ifndef YOCO_DATA_CHECKSUM_H
#define YOCO_DATA_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

// remainders[n][b] is what the byte b adds to the CRC when n more bytes follow it.
typedef struct {
    uint32_t remainders[16][256];
} YocoCrcTable;

void yoco_crc_prepare(YocoCrcTable *table);
uint32_t yoco_crc(const YocoCrcTable *table, const uint8_t *bytes, size_t size);

// Continues from `adler`, which starts as 1.
uint32_t yoco_adler(uint32_t adler, const uint8_t *bytes, size_t size);

#endif
