// The multiply phase: the matrix products of one chunk of tiles, at all of a scheme's points.
#ifndef YOCO_OPS_PRODUCTS_H
#define YOCO_OPS_PRODUCTS_H

#include "ops/tuned/convolution/kernels.h"

// A scheme's products in two dimensions, sorted by the point that they are summed into.
typedef struct {
    struct {
        unsigned char in, weight, out;
    } terms[MOST_POINTS * MOST_POINTS + 1];
    unsigned char starts[MOST_POINTS * MOST_POINTS + 1]; // of each sum's terms
    size_t sums;
    bool into_weights;
} YocoTerms;

YocoTerms yoco_terms(YocoSchemeName name, bool into_weights);

// At each point:  out = in * weights,  or, if the terms are `into_weights`,  weights = out' * in.
typedef struct {
    const YocoMultiplyKernels *kernels;
    const YocoTerms *terms;
    YocoTiles in, out;
    YocoPanels weights;
    size_t tiles;
    bool accumulate;
    YocoPrefetch *pixels; // empty if the threads share the products
} YocoProducts;

void yoco_multiply_all(YocoPool *pool, const YocoProducts *products);

#endif
