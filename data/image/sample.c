#include "data/image/sample.h"

#include <string.h>

#include "ops/base/memory.h"

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [YOCO_SAMPLE_U8] = {"uint8", 1},    [YOCO_SAMPLE_I8] = {"int8", 1},
    [YOCO_SAMPLE_U16] = {"uint16", 2},  [YOCO_SAMPLE_I16] = {"int16", 2},
    [YOCO_SAMPLE_U32] = {"uint32", 4},  [YOCO_SAMPLE_I32] = {"int32", 4},
    [YOCO_SAMPLE_U64] = {"uint64", 8},  [YOCO_SAMPLE_I64] = {"int64", 8},
    [YOCO_SAMPLE_F32] = {"float32", 4}, [YOCO_SAMPLE_F64] = {"float64", 8},
};

size_t yoco_sample_size(YocoSampleType type) {
    return types[type].size;
}

const char *yoco_sample_name(YocoSampleType type) {
    return types[type].name;
}

char yoco_sample_kind(YocoSampleType type) {
    return types[type].name[0];
}

bool yoco_sample_type_find(char kind, int64_t bits, YocoSampleType *type) {
    for (size_t i = 0; i < YOCO_COUNT(types); i++)
        if (types[i].name[0] == kind && (int64_t)types[i].size * 8 == bits) {
            *type = (YocoSampleType)i;
            return true;
        }
    return false;
}

static inline void reverse_each(uint8_t *bytes, size_t count, size_t size) {
    for (; count--; bytes += size)
        for (size_t i = 0; i < size / 2; i++) {
            uint8_t kept = bytes[i];
            bytes[i] = bytes[size - 1 - i];
            bytes[size - 1 - i] = kept;
        }
}

// Here and below, the common sizes are spelled out so that the compiler makes a loop for each.
void yoco_samples_reorder(void *samples, size_t count, size_t size, bool big_endian) {
    const uint16_t one = 1;
    bool machine_is_big_endian = *(const uint8_t *)&one == 0;
    if (big_endian == machine_is_big_endian || size == 1)
        return;
    if (size == 2)
        reverse_each(samples, count, 2);
    else
        reverse_each(samples, count, size);
}

static inline void copy_each(uint8_t *to, ptrdiff_t to_step, const uint8_t *from,
                             ptrdiff_t from_step, size_t count, size_t size) {
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++)
        memcpy(to + i * to_step, from + i * from_step, size);
}

void yoco_samples_copy(uint8_t *to, ptrdiff_t to_step, const uint8_t *from, ptrdiff_t from_step,
                       size_t count, size_t size) {
    if (to_step == (ptrdiff_t)size && from_step == to_step)
        memcpy(to, from, count * size);
    else if (size == 1)
        copy_each(to, to_step, from, from_step, count, 1);
    else if (size == 2)
        copy_each(to, to_step, from, from_step, count, 2);
    else if (size == 3)
        copy_each(to, to_step, from, from_step, count, 3);
    else
        copy_each(to, to_step, from, from_step, count, size);
}

#define WIDEN(Type)                                                                                \
    for (size_t i = 0; i < count; i++)                                                             \
        values[i] = (double)((const Type *)samples)[i];                                            \
    break

void yoco_samples_to_doubles(const void *samples, YocoSampleType type, size_t count,
                             double *values) {
    switch (type) {
    case YOCO_SAMPLE_U8: WIDEN(uint8_t);
    case YOCO_SAMPLE_I8: WIDEN(int8_t);
    case YOCO_SAMPLE_U16: WIDEN(uint16_t);
    case YOCO_SAMPLE_I16: WIDEN(int16_t);
    case YOCO_SAMPLE_U32: WIDEN(uint32_t);
    case YOCO_SAMPLE_I32: WIDEN(int32_t);
    case YOCO_SAMPLE_U64: WIDEN(uint64_t);
    case YOCO_SAMPLE_I64: WIDEN(int64_t);
    case YOCO_SAMPLE_F32: WIDEN(float);
    case YOCO_SAMPLE_F64: WIDEN(double);
    }
}
