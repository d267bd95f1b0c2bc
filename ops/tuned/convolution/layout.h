// How one pass of a convolution is cut up: its scheme, its chunks and its scratch space.
// Whatever affects the order of a sum is decided by the layer's shape alone.
#ifndef YOCO_OPS_LAYOUT_H
#define YOCO_OPS_LAYOUT_H

#include "ops/tuned/convolution/kernels.h"

// Tiles are counted in units, which make chunks, which make groups.
// - A unit has one set of partial sums for batch norm.
// - A chunk goes through gather, multiply and scatter at once, and is sized for the cache.
// - A group has one partial gradient of the weights.
// Moving data between cores is slow, so a thread takes a whole group through all phases. Where the
// tiles are few and the weights many, it takes a slice of a group's output channels. Only if even
// that leaves threads idle do they share each phase of each chunk.
typedef struct {
    YocoConvolution layer; // as it is computed: see `patches_of`
    YocoTiling tiling;
    bool bf16, shared;
    size_t tiles, unit, units, chunk_units, groups;
    int slices, slice_channels;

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

typedef enum { YOCO_FORWARD_PASS, YOCO_BACKWARD_PASS, YOCO_WEIGHTS_PASS } YocoConvolutionPass;

// The last pass is the backward one without the input's gradient. Borrows `layer`.
YocoLayout yoco_layout(const YocoCpu *cpu, const YocoConvolution *layer, YocoConvolutionPass pass);

static inline size_t yoco_weight_count(const YocoConvolution *layer) {
    return (size_t)layer->size * layer->size * layer->input.channels * layer->filters;
}

#endif
