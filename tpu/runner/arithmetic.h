// TFLite's integer arithmetic, to the bit. Moving a number from one scale to another multiplies it
// by their ratio, which is held as fraction * 2^(exponent - 31), and rounds twice on the way.
#ifndef YOCO_TPU_ARITHMETIC_H
#define YOCO_TPU_ARITHMETIC_H

#include <math.h>
#include <stdint.h>

#include "ops/base/memory.h"

typedef struct {
    int32_t fraction; // at least 2^30, unless the ratio is 0
    int exponent;     // from -31 to 30
} YocoRatio;

static inline YocoRatio yoco_ratio(double real) {
    int exponent;
    double fraction = round(ldexp(frexp(fmin(real, 1e9), &exponent), 31));
    if (fraction > INT32_MAX) {
        fraction /= 2;
        exponent++;
    }
    return exponent < -31 ? (YocoRatio){0, 0} : (YocoRatio){(int32_t)fraction, exponent};
}

// The first rounding takes ties upwards, and the second away from zero.
static inline int64_t yoco_rescale(int32_t value, YocoRatio ratio) {
    int left = YOCO_MAX(ratio.exponent, 0), right = YOCO_MAX(-ratio.exponent, 0);
    int64_t shifted = (int32_t)((uint32_t)value << left);
    int64_t high = (shifted * ratio.fraction + (1 << 30)) >> 31;
    return right ? (high + ((int64_t)1 << (right - 1)) - (high < 0)) >> right : high;
}

// Inside the runner a byte is the int8 value plus 128, since x86 multiplies unsigned by signed.
enum { YOCO_BYTE_OFFSET = 128 };

// Where a result goes: the byte that stands for 0, and the bytes that the activation allows.
typedef struct {
    int zero, low, high;
} YocoByteRange;

static inline uint8_t yoco_to_byte(int64_t value, YocoByteRange range) {
    return (uint8_t)YOCO_CLAMP(value + range.zero, range.low, range.high);
}

#endif
