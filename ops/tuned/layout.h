// How one pass of a convolution is cut up: its scheme, its chunks and its scratch space.
// Whatever affects the order of a sum is decided by the layer's shape alone.
#ifndef YOCO_OPS_LAYOUT_H
#define YOCO_OPS_LAYOUT_H

#include "ops/tuned/kernels.h"

// The most parts that a loop over tiles is cut into.
enum { YOCO_TILE_PARTS = 64 };

// Tiles go through gather, multiply and scatter a chunk at a time, to stay in the cache.
//
// In a narrow layer, the weights and a chunk fit in one core's cache: the tiles are cut into
// groups, and a thread takes a whole group through all phases. In a wide layer there is one group,
// and all threads share each phase, so that each reads only its part of the weights.
typedef struct {
    YocoTiling tiling; // the backward pass goes from the output's gradient to the input's
    size_t points, tiles, chunk, groups;
    bool narrow;
    YocoPanels weights, weight_gradient; // without their data
    YocoTiles in, out;                   // the same

    // Offsets into the scratch space, in floats. The last three repeat `room` apart for each
    // thread of a narrow layer.
    size_t weights_at, partial_sums_at, group_gradients_at, in_at, out_at, weight_gradient_at;
    size_t room, scratch;
} YocoLayout;

YocoLayout yoco_layout(const YocoCpu *cpu, const YocoConvolution *layer, bool backward);

static inline size_t yoco_weight_count(const YocoConvolution *layer) {
    return (size_t)layer->size * layer->size * layer->input.channels * layer->filters;
}

#endif
