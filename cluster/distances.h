// The matrix of cosine distances, and the two loops over its rows that linkage spends its time in.
#ifndef YOCO_CLUSTER_DISTANCES_H
#define YOCO_CLUSTER_DISTANCES_H

#include "ops/base/memory.h"
#include "ops/simd/dispatch.h"

enum {
    YOCO_DISTANCE_PADDING = 32, // a multiple of every instruction set's tile
    YOCO_DISTANCE_CHUNK = 192,  // pixels summed in one pass, so that a panel stays in the L1 cache
    YOCO_DISTANCE_FAR = 4       // no cosine distance passes 2
};

// Symmetric, with YOCO_DISTANCE_FAR on the diagonal so that nothing is its own neighbour.
typedef struct {
    int count, padded; // `padded` is `count` rounded up to YOCO_DISTANCE_PADDING
    size_t stride;
    float *values; // [padded, stride]
} YocoDistances;

// The shape for `count` vectors. Rows are an odd number of cache lines apart: at a power of two,
// a column would fall into a few cache sets.
static inline YocoDistances yoco_distances_shape(int count) {
    int padded = YOCO_ROUND_UP(count, YOCO_DISTANCE_PADDING);
    return (YocoDistances){count, padded, (size_t)padded + YOCO_CACHE_LINE / sizeof(float), NULL};
}

typedef struct {
    // `vectors` is [length, count], and `scratch` is [YOCO_DISTANCE_CHUNK, padded].
    void (*measure)(const YocoDistances *distances, const float *vectors, int length,
                    float *scratch);
    // The first index at which max(row, floors) is least. Both are [padded].
    int (*nearest)(const float *row, const float *floors, int padded);
    // row += share * (other - row), which leaves equal distances exactly equal.
    void (*blend)(float *row, const float *other, float share, int padded);
} YocoDistanceKernels;

YOCO_SIMD_DECLARE(YocoDistanceKernels, yoco_distance_kernels);

#endif
