// The vector vocabulary in AVX2 with fused multiply-add. Include vector.h, not this.
#include <immintrin.h>

typedef __m256 Vector;
enum { LANES = 8, REGISTERS = 16 };

INLINE __m256i first_lanes(int count) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

INLINE Vector vector_set(float value) {
    return _mm256_set1_ps(value);
}

INLINE Vector vector_load(const float *from) {
    return _mm256_loadu_ps(from);
}

INLINE void vector_store(float *to, Vector value) {
    _mm256_storeu_ps(to, value);
}

INLINE Vector vector_load_part(const float *from, int count) {
    return _mm256_maskload_ps(from, first_lanes(count));
}

INLINE void vector_store_part(float *to, Vector value, int count) {
    _mm256_maskstore_ps(to, first_lanes(count), value);
}

INLINE Vector vector_add(Vector a, Vector b) {
    return _mm256_add_ps(a, b);
}

INLINE Vector vector_subtract(Vector a, Vector b) {
    return _mm256_sub_ps(a, b);
}

INLINE Vector vector_multiply(Vector a, Vector b) {
    return _mm256_mul_ps(a, b);
}

INLINE Vector vector_divide(Vector a, Vector b) {
    return _mm256_div_ps(a, b);
}

INLINE Vector vector_multiply_add(Vector a, Vector b, Vector c) {
    return _mm256_fmadd_ps(a, b, c);
}

INLINE Vector vector_sqrt(Vector a) {
    return _mm256_sqrt_ps(a);
}

INLINE Vector vector_max(Vector a, Vector b) {
    return _mm256_max_ps(a, b);
}

INLINE Vector vector_min(Vector a, Vector b) {
    return _mm256_min_ps(a, b);
}

INLINE Vector vector_if_greater(Vector a, Vector b, Vector yes, Vector no) {
    return _mm256_blendv_ps(no, yes, _mm256_cmp_ps(a, b, _CMP_GT_OQ));
}
