// The vector vocabulary in NEON on 64-bit Arm. Include vector.h, not this.
#include <arm_neon.h>

typedef float32x4_t Vector;
enum { LANES = 4, REGISTERS = 32 };

INLINE Vector vector_set(float value) {
    return vdupq_n_f32(value);
}

INLINE Vector vector_load(const float *from) {
    return vld1q_f32(from);
}

INLINE void vector_store(float *to, Vector value) {
    vst1q_f32(to, value);
}

INLINE Vector vector_load_part(const float *from, int count) {
    float lanes[LANES] = {0};
    for (int i = 0; i < count; i++)
        lanes[i] = from[i];
    return vld1q_f32(lanes);
}

INLINE void vector_store_part(float *to, Vector value, int count) {
    float lanes[LANES];
    vst1q_f32(lanes, value);
    for (int i = 0; i < count; i++)
        to[i] = lanes[i];
}

INLINE Vector vector_add(Vector a, Vector b) {
    return vaddq_f32(a, b);
}

INLINE Vector vector_subtract(Vector a, Vector b) {
    return vsubq_f32(a, b);
}

INLINE Vector vector_multiply(Vector a, Vector b) {
    return vmulq_f32(a, b);
}

INLINE Vector vector_divide(Vector a, Vector b) {
    return vdivq_f32(a, b);
}

INLINE Vector vector_multiply_add(Vector a, Vector b, Vector c) {
    return vfmaq_f32(c, a, b);
}

INLINE Vector vector_sqrt(Vector a) {
    return vsqrtq_f32(a);
}

INLINE Vector vector_max(Vector a, Vector b) {
    return vbslq_f32(vcgtq_f32(a, b), a, b);
}

INLINE Vector vector_min(Vector a, Vector b) {
    return vbslq_f32(vcltq_f32(a, b), a, b);
}

INLINE Vector vector_if_greater(Vector a, Vector b, Vector yes, Vector no) {
    return vbslq_f32(vcgtq_f32(a, b), yes, no);
}
