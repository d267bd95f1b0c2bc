// The vector vocabulary in plain C. Include vector.h, not this.
#include <math.h>

typedef float Vector;
enum { LANES = 1, REGISTERS = 16 };

INLINE Vector vector_set(float value) {
    return value;
}

INLINE Vector vector_load(const float *from) {
    return *from;
}

INLINE void vector_store(float *to, Vector value) {
    *to = value;
}

// The first `count` lanes, for 0 <= count <= LANES. The rest load as zero.
INLINE Vector vector_load_part(const float *from, int count) {
    return count > 0 ? *from : 0;
}

INLINE void vector_store_part(float *to, Vector value, int count) {
    if (count > 0)
        *to = value;
}

INLINE Vector vector_add(Vector a, Vector b) {
    return a + b;
}

INLINE Vector vector_subtract(Vector a, Vector b) {
    return a - b;
}

INLINE Vector vector_multiply(Vector a, Vector b) {
    return a * b;
}

INLINE Vector vector_divide(Vector a, Vector b) {
    return a / b;
}

// a * b + c with one rounding. Where the build has no such instruction this is a library call,
// and slow; it is what keeps the bits equal to those of the other instruction sets.
INLINE Vector vector_multiply_add(Vector a, Vector b, Vector c) {
    return fmaf(a, b, c);
}

INLINE Vector vector_sqrt(Vector a) {
    return sqrtf(a);
}

INLINE Vector vector_max(Vector a, Vector b) {
    return a > b ? a : b;
}

INLINE Vector vector_min(Vector a, Vector b) {
    return a < b ? a : b;
}

INLINE Vector vector_if_greater(Vector a, Vector b, Vector yes, Vector no) {
    return a > b ? yes : no;
}
