// The two loops that machine.c times, compiled for each instruction set.
#include "apps/bench/bench.h"
#include "ops/simd/vector.h"

// Enough independent sums to fill the pipelines of any core, and few enough for its registers.
enum { SUMS = REGISTERS * 3 / 4, ROUNDS = 20000 };

INLINE float total(const Vector *sums, int count) {
    float lanes[LANES];
    Vector all = vector_set(0);
    UNROLL
    for (int i = 0; i < count; i++)
        all = vector_add(all, sums[i]);
    vector_store(lanes, all);
    return lanes[0];
}

INLINE void multiply_and_add(bool bf16, float *sink) {
    Vector sums[SUMS], factor = vector_set(*sink);
    UNROLL
    for (int i = 0; i < SUMS; i++)
        sums[i] = vector_set((float)i);
    for (int round = 0; round < ROUNDS; round++) {
        UNROLL
        for (int i = 0; i < SUMS; i++)
            sums[i] = bf16 ? vector_dot_bf16(factor, factor, sums[i])
                           : vector_multiply_add(factor, factor, sums[i]);
    }
    *sink = total(sums, SUMS) > 0 ? 0.5f : 0.25f;
}

static double compute(bool bf16, float *sink) {
    if (bf16)
        multiply_and_add(true, sink);
    else
        multiply_and_add(false, sink);
    return (bf16 ? 4.0 : 2.0) * LANES * SUMS * ROUNDS;
}

// Several streams at once keep more requests on their way to memory.
static float read(const float *values, size_t count) {
    enum { STREAMS = 4 };
    Vector sums[STREAMS] = {0};
    for (size_t i = 0; i < count / STREAMS; i += LANES) {
        UNROLL
        for (int j = 0; j < STREAMS; j++)
            sums[j] = vector_add(sums[j], vector_load(values + j * (count / STREAMS) + i));
    }
    return total(sums, STREAMS);
}

const MachineKernels YOCO_SIMD_NAME(machine_kernels) = {compute, read};
