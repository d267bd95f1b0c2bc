#include "data/compress/checksum.h"

#include "data/compress/input.h"
#include "ops/base/memory.h"

void yoco_crc_prepare(YocoCrcTable *table) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1) * 0xedb88320u;
        table->remainders[0][byte] = crc;
    }
    for (int later = 1; later < 16; later++)
        for (int byte = 0; byte < 256; byte++) {
            uint32_t crc = table->remainders[later - 1][byte];
            table->remainders[later][byte] = crc >> 8 ^ table->remainders[0][crc & 255];
        }
}

static inline uint32_t crc_of_word(const uint32_t (*rows)[256], uint64_t word) {
    return rows[7][word & 255] ^ rows[6][word >> 8 & 255] ^ rows[5][word >> 16 & 255] ^
           rows[4][word >> 24 & 255] ^ rows[3][word >> 32 & 255] ^ rows[2][word >> 40 & 255] ^
           rows[1][word >> 48 & 255] ^ rows[0][word >> 56];
}

uint32_t yoco_crc(const YocoCrcTable *table, const uint8_t *bytes, size_t size) {
    uint32_t crc = UINT32_MAX;
    for (; size >= 16; size -= 16, bytes += 16)
        crc = crc_of_word(table->remainders, yoco_load_little(bytes + 8)) ^
              crc_of_word(table->remainders + 8, yoco_load_little(bytes) ^ crc);
    while (size--)
        crc = crc >> 8 ^ table->remainders[0][(crc ^ *bytes++) & 255];
    return ~crc;
}

// Adler-32 is the sum of the bytes and the sum of that running sum. Keeping both for each of
// 16 columns lets the compiler use vectors.
uint32_t yoco_adler(uint32_t adler, const uint8_t *bytes, size_t size) {
    enum { MODULUS = 65521, COLUMNS = 16, MOST_ROWS = 4096 };
    uint64_t sum = adler & 0xffff, sum_of_sums = adler >> 16;
    while (size >= COLUMNS) {
        size_t rows = YOCO_MIN(size / COLUMNS, MOST_ROWS);
        uint32_t sums[COLUMNS] = {0}, running[COLUMNS] = {0};
        for (size_t row = 0; row < rows; row++, bytes += COLUMNS, size -= COLUMNS)
            for (int i = 0; i < COLUMNS; i++) {
                sums[i] += bytes[i];
                running[i] += sums[i];
            }
        sum_of_sums += sum * rows * COLUMNS;
        for (int i = 0; i < COLUMNS; i++) {
            sum += sums[i];
            sum_of_sums += (uint64_t)running[i] * COLUMNS - (uint64_t)sums[i] * i;
        }
        sum %= MODULUS;
        sum_of_sums %= MODULUS;
    }
    while (size--) {
        sum += *bytes++;
        sum_of_sums += sum;
    }
    return (uint32_t)(sum_of_sums % MODULUS << 16 | sum % MODULUS);
}
