// The number types that pixels are stored in.
#ifndef YOCO_DATA_SAMPLE_H
#define YOCO_DATA_SAMPLE_H

#include "data/image/image.h"

size_t yoco_sample_size(YocoSampleType type);
// NumPy's words for a type: the name "uint16" is of the kind 'u'; the others are 'i' and 'f'.
const char *yoco_sample_name(YocoSampleType type);
char yoco_sample_kind(YocoSampleType type);
// False if there is no such type.
bool yoco_sample_type_find(char kind, int64_t bits, YocoSampleType *type);

// Turns samples from a file's byte order into this machine's, or back.
void yoco_samples_reorder(void *samples, size_t count, size_t size, bool big_endian);
void yoco_samples_to_doubles(const void *samples, YocoSampleType type, size_t count,
                             double *values);

// Copies `count` items of `size` bytes, which lie the given numbers of bytes apart.
void yoco_samples_copy(uint8_t *to, ptrdiff_t to_step, const uint8_t *from, ptrdiff_t from_step,
                       size_t count, size_t size);

// Sample `index` of a row that packs samples of up to 16 bits, the high bit first.
static inline unsigned yoco_packed_sample(const uint8_t *row, size_t index, int bits) {
    size_t first = index * (size_t)bits, last = first + (size_t)bits - 1;
    unsigned value = 0;
    for (size_t byte = first / 8; byte <= last / 8; byte++)
        value = value << 8 | row[byte];
    return value >> (7 - last % 8) & ((1u << bits) - 1);
}

static inline size_t yoco_image_pixel_size(const YocoImage *image) {
    return (size_t)image->channels * yoco_sample_size(image->type);
}

static inline uint8_t *yoco_image_at(const YocoImage *image, int x, int y) {
    return (uint8_t *)image->pixels + ((size_t)y * image->width + x) * yoco_image_pixel_size(image);
}

#endif
