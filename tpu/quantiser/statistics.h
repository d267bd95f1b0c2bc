// What the quantiser knows of each node of the graph.
//
//     observe.c   finds the nodes that get a tensor, and counts their values on real inputs
//     ranges.c    chooses each tensor's scale and zero point from those counts
//     weights.c   folds batch norm into a convolution, and rounds its weights
//     emit.c      writes the ops
#ifndef YOCO_TPU_STATISTICS_H
#define YOCO_TPU_STATISTICS_H

#include <math.h>

#include "autograd/operations.h"
#include "autograd/operations/spatial.h"
#include "models/detection/network.h"
#include "tpu/quantiser.h"

// A value's bin is the top of its bits: sign, exponent, and 5 bits of fraction. Bins are then at
// most 3% wide, whatever the range, and one pass over the images is enough.
enum { YOCO_BIN_SHIFT = 18, YOCO_BINS = 1 << (32 - YOCO_BIN_SHIFT) };

typedef struct {
    int users;
    const YocoNode *user;
    bool is_stored;       // it has a tensor; else it is unused, or folded into its user
    uint64_t *counts;     // [YOCO_BINS]
    double *channel_sums; // [C]
} YocoNodeStatistics;

struct YocoQuantiser {
    YocoNetwork network; // what the detector feeds
    const YocoModel *model;
    YocoPlan *plan;
    YocoNodeStatistics *nodes; // at the graph's indices
    size_t inputs_seen, tiles_seen;
};

// The 256 values scale * (q - zero_point).
typedef struct {
    float scale;
    int zero_point;
} YocoGrid;

// Fills `grids` at the indices of the stored nodes.
bool yoco_choose_grids(const YocoQuantiser *quantiser, YocoGrid *grids, YocoError *error);

// Makes the two constants of a convolution. `norm` may be NULL.
bool yoco_quantise_weights(const YocoQuantiser *quantiser, const YocoNode *convolution,
                           const YocoNode *norm, float input_scale, YocoTflite *result,
                           YocoTfliteTensor *weights, YocoTfliteTensor *bias, YocoError *error);

static inline bool yoco_node_convolves(const YocoNode *node) {
    return node->op == &yoco_convolution_op || node->op == &yoco_depthwise_op;
}

// At the quantiser's size, which need not be the graph's usual one.
static inline YocoShape yoco_quantised_shape(const YocoQuantiser *quantiser, const YocoNode *node) {
    return quantiser->plan->nodes[node->index].shape;
}

#endif
