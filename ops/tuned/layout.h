// How one pass of a convolution is cut up: its scheme, its chunks and its scratch space.
// Whatever affects the order of a sum is decided by the layer's shape alone.
#ifndef YOCO_OPS_LAYOUT_H
#define YOCO_OPS_LAYOUT_H

#include "ops/tuned/kernels.h"

// Tiles are counted in units, which make chunks, which make groups.
// - A unit has one set of partial sums for batch norm.
// - A chunk goes through gather, multiply and scatter at once, and is sized for the cache.
// - A group has one partial gradient of the weights.
// Moving data between cores is slow, so each thread takes whole groups if there are enough.
// Otherwise the threads share each phase of each chunk.
typedef struct {
    YocoTiling tiling; // the backward pass goes from the output's gradient to the input's
    bool bf16, shared;
    size_t tiles, unit, units, chunk_units, groups;

    // Without their data. Backward, `in_again` is `in` as the weights' gradient takes it, and
    // `spread` is the layer's input, in the memory that `out` will need later.
    YocoPanels weights, weight_gradient;
    YocoTiles in, in_again, spread, out;

    // Offsets into the scratch space, in floats. Unless the phases are shared, those from `in_at`
    // on repeat `room` apart for each thread.
    size_t weights_at, partial_sums_at, group_gradients_at;
    size_t in_at, in_again_at, out_at, weight_gradient_at;
    size_t room, scratch, packed;
} YocoLayout;

YocoLayout yoco_layout(const YocoCpu *cpu, const YocoConvolution *layer, bool backward);

static inline size_t yoco_weight_count(const YocoConvolution *layer) {
    return (size_t)layer->size * layer->size * layer->input.channels * layer->filters;
}

#endif
