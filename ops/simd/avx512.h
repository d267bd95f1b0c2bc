// The vector vocabulary in AVX-512. Include vector.h, not this.
#include <immintrin.h>

typedef __m512 Vector;
enum { LANES = 16, REGISTERS = 32 };

INLINE __mmask16 first_lanes(int count) {
    return (__mmask16)((1u << count) - 1);
}

INLINE Vector vector_set(float value) {
    return _mm512_set1_ps(value);
}

INLINE Vector vector_load(const float *from) {
    return _mm512_loadu_ps(from);
}

INLINE void vector_store(float *to, Vector value) {
    _mm512_storeu_ps(to, value);
}

INLINE Vector vector_load_part(const float *from, int count) {
    return _mm512_maskz_loadu_ps(first_lanes(count), from);
}

INLINE void vector_store_part(float *to, Vector value, int count) {
    _mm512_mask_storeu_ps(to, first_lanes(count), value);
}

INLINE Vector vector_add(Vector a, Vector b) {
    return _mm512_add_ps(a, b);
}

INLINE Vector vector_subtract(Vector a, Vector b) {
    return _mm512_sub_ps(a, b);
}

INLINE Vector vector_multiply(Vector a, Vector b) {
    return _mm512_mul_ps(a, b);
}

INLINE Vector vector_divide(Vector a, Vector b) {
    return _mm512_div_ps(a, b);
}

INLINE Vector vector_multiply_add(Vector a, Vector b, Vector c) {
    return _mm512_fmadd_ps(a, b, c);
}

INLINE Vector vector_sqrt(Vector a) {
    return _mm512_sqrt_ps(a);
}

INLINE Vector vector_max(Vector a, Vector b) {
    return _mm512_max_ps(a, b);
}

INLINE Vector vector_min(Vector a, Vector b) {
    return _mm512_min_ps(a, b);
}

INLINE Vector vector_if_greater(Vector a, Vector b, Vector yes, Vector no) {
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_GT_OQ), no, yes);
}

// ---- bf16: the top half of a float. A lane holds two, and the dot product takes both. ----
#define HAS_BF16 true

INLINE Vector vector_dot_bf16(Vector a, Vector b, Vector c) {
    return _mm512_dpbf16_ps(c, (__m512bh)a, (__m512bh)b);
}

// Rounds the lanes and stores them side by side, in half the room.
INLINE void vector_store_bf16(void *to, Vector value) {
    _mm256_storeu_si256(to, (__m256i)_mm512_cvtneps_pbh(value));
}

// Rounds each lane into the first or the second half of its own place. The first clears the
// second, so store them in that order.
INLINE void vector_store_bf16_half(float *to, Vector value, bool second) {
    __m512i rounded = _mm512_add_epi32(_mm512_castps_si512(value), _mm512_set1_epi32(0x8000));
    if (second)
        _mm512_mask_storeu_epi16(to, 0xaaaaaaaau, rounded);
    else
        _mm512_storeu_si512(to, _mm512_srli_epi32(rounded, 16));
}
