// One line of a Winograd transform: out = matrix * in, or the transposed matrix times `in`. With a
// constant matrix, its zeros and ones cost nothing.
#ifndef YOCO_OPS_TRANSFORM_H
#define YOCO_OPS_TRANSFORM_H

#include "ops/simd/vector.h"
#include "ops/tuned/convolution/schemes.h"

// The analyser does not follow the unrolled loops that fill `in`.
// NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign,clang-analyzer-core.CallAndMessage)
INLINE void apply_matrix(const YocoSchemeMatrix matrix, bool transposed, const Vector *in,
                         int in_count, Vector *out, int out_count) {
    UNROLL
    for (int i = 0; i < out_count; i++) {
        Vector sum = vector_set(0);
        bool empty = true;
        UNROLL
        for (int j = in_count - 1; j >= 0; j--) {
            float factor = transposed ? matrix[j][i] : matrix[i][j];
            if (factor == 0)
                continue;
            if (empty)
                sum = factor == 1 ? in[j] : vector_multiply(vector_set(factor), in[j]);
            else if (factor == 1)
                sum = vector_add(sum, in[j]);
            else if (factor == -1)
                sum = vector_subtract(sum, in[j]);
            else
                sum = vector_multiply_add(vector_set(factor), in[j], sum);
            empty = false;
        }
        out[i] = sum;
    }
}
// NOLINTEND(clang-analyzer-core.uninitialized.Assign,clang-analyzer-core.CallAndMessage)

#endif
