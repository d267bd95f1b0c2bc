// The vocabulary that kernels are written in: a Vector of LANES floats. portable.h, where a
// Vector is one float, defines what each word means; the other headers give the same bits faster.
//
// A kernel puts different outputs in different lanes and never adds across them. Each output then
// sees the same operations in the same order, however many lanes there are.
#ifndef YOCO_OPS_VECTOR_H
#define YOCO_OPS_VECTOR_H

#include "ops/simd/dispatch.h"

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define YOCO_SANITIZED
#endif
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define YOCO_SANITIZED
#endif

// Kernels count on inlining and unrolling to keep their small arrays in registers. With a
// sanitizer's checks in every copy, that would take minutes to compile.
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(YOCO_SANITIZED)
#define INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define UNROLL _Pragma("clang loop unroll(full)")
#pragma clang diagnostic ignored "-Wpass-failed"
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif
// Only a hint, so it may point past the array; going through an integer makes that legal C.
#define HINT(array, index, write, level)                                                           \
    __builtin_prefetch((const void *)((uintptr_t)(array) + (index) * sizeof *(array)), write, level)
#else
#define INLINE static inline
#define UNROLL
#define HINT(array, index, write, level) ((void)(array), (void)(index))
#endif

#define PREFETCH(array, index) HINT(array, index, 0, 2)
#define PREFETCH_TO_WRITE(array, index) HINT(array, index, 1, 3)

#if defined(YOCO_SIMD_AVX512)
#include "ops/simd/avx512.h"
#elif defined(YOCO_SIMD_AVX2)
#include "ops/simd/avx2.h"
#elif defined(YOCO_SIMD_NEON)
#include "ops/simd/neon.h"
#else
#include "ops/simd/portable.h"
#endif

#ifndef HAS_BF16 // then these are never reached: see yoco_isa_has_bf16()
#define HAS_BF16 false

INLINE Vector vector_dot_bf16(Vector a, Vector b, Vector c) {
    return vector_multiply_add(a, b, c);
}

INLINE void vector_store_bf16(void *to, Vector value) {
    vector_store(to, value);
}

INLINE void vector_store_bf16_half(float *to, Vector value, bool second) {
    (void)second;
    vector_store(to, value);
}
#endif

// For a loop over `left` more floats: a whole vector if there is one, else what remains.
INLINE Vector vector_load_up_to(const float *from, ptrdiff_t left) {
    return left >= LANES ? vector_load(from) : vector_load_part(from, (int)left);
}

INLINE void vector_store_up_to(float *to, Vector value, ptrdiff_t left) {
    if (left >= LANES)
        vector_store(to, value);
    else
        vector_store_part(to, value, (int)left);
}

#endif
