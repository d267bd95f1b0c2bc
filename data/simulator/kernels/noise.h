// The arithmetic that shapes are made of. None of it branches, so a loop over pixels that uses it
// is vectorised by the compiler, and gives the same bits at any vector width.
#ifndef YOCO_DATA_SIMULATOR_NOISE_H
#define YOCO_DATA_SIMULATOR_NOISE_H

#include <math.h>

#include "ops/simd/vector.h"

INLINE float positive(float x) {
    return 0.5f * (x + fabsf(x));
}

INLINE float larger(float a, float b) {
    return b + positive(a - b);
}

INLINE float smaller(float a, float b) {
    return b - positive(b - a);
}

// x, held between 0 and 1.
INLINE float saturate(float x) {
    return positive(smaller(x, 1));
}

INLINE float square(float x) {
    return x * x;
}

INLINE float mix(float from, float to, float share) {
    return from + (to - from) * share;
}

// Rises from 0 at x = 0 to 1 at x = 1, level at both ends.
INLINE float ease(float x) {
    float t = saturate(x);
    return t * t * (3 - 2 * t);
}

// positive(x) with its corner rounded over |x| < width, as erosion rounds a crest.
INLINE float rounded(float x, float width) {
    return positive(x) + square(positive(width - fabsf(x))) * (0.25f / width);
}

INLINE int32_t whole_part(float x) {
    int32_t truncated = (int32_t)x;
    return truncated - (x < (float)truncated);
}

INLINE float fraction(float x) {
    return x - (float)whole_part(x);
}

INLINE uint32_t scramble(uint32_t bits) {
    return (bits ^ bits >> 15) * 0x2c1b3c6du;
}

// One lattice point's share of the noise: a random slope that fades with the distance (x, y).
INLINE float noise_corner(uint32_t key, float x, float y) {
    uint32_t bits = scramble(key);
    float slope_x = (float)((int32_t)(bits >> 21) - 1024);
    float slope_y = (float)((int32_t)(bits >> 10 & 2047) - 1024);
    return square(square(positive(0.5f - x * x - y * y))) * (slope_x * x + slope_y * y);
}

// Perlin's simplex noise: smooth and random, within about -1 to 1, with bumps about 1 apart.
INLINE float noise(float x, float y, uint32_t seed) {
    const float skew = 0.36602540f, unskew = 0.21132487f;
    const uint32_t column_step = 0x9e3779b1u, row_step = 0x85ebca77u;
    int32_t column = whole_part(x + (x + y) * skew), row = whole_part(y + (x + y) * skew);
    float back = (float)(column + row) * unskew;
    float dx = x - (float)column + back, dy = y - (float)row + back;
    int32_t lower = dx > dy; // which of the cell's two triangles holds the point
    uint32_t key = seed + (uint32_t)column * column_step + (uint32_t)row * row_step;
    uint32_t middle = key + row_step + (-(uint32_t)lower & (column_step - row_step));
    float sum =
        noise_corner(key, dx, dy) +
        noise_corner(middle, dx - (float)lower + unskew, dy + (float)lower + (unskew - 1)) +
        noise_corner(key + column_step + row_step, dx + (2 * unskew - 1), dy + (2 * unskew - 1));
    return sum * (80.0f / 1024);
}

#endif
