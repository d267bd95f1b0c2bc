// The vocabulary that the int8 kernels are written in: Lanes, a vector of 32-bit integers.
// portable.h defines what each word means; the other headers give the same bits faster.
#ifndef YOCO_TPU_LANES_H
#define YOCO_TPU_LANES_H

#include <string.h>

#include "ops/simd/vector.h"
#include "tpu/runner/arithmetic.h"

INLINE int32_t four_bytes(const uint8_t *bytes) {
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

#if defined(YOCO_SIMD_AVX512)
#include "tpu/lanes/avx512.h"
#elif defined(YOCO_SIMD_AVX2)
#include "tpu/lanes/avx2.h"
#elif defined(YOCO_SIMD_NEON)
#include "tpu/lanes/neon.h"
#else
#include "tpu/lanes/portable.h"
#endif

// These two have one instruction for a dot product of bytes, which serves both words.
#if defined(YOCO_SIMD_AVX512) || defined(YOCO_SIMD_NEON)
INLINE Lanes lanes_dot(Lanes sums, const uint8_t *bytes, const int8_t *weights) {
    return dot_bytes(sums, lanes_set(four_bytes(bytes)), lanes_load(weights));
}

INLINE Lanes lanes_dot_first(Lanes sums, const uint8_t *bytes, const int8_t *weights) {
    return dot_bytes(sums, lanes_widen(bytes), lanes_load(weights));
}
#endif

#endif
