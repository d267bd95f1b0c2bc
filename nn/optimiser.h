// Adam and AdamW, with a running average of the weights, which usually scores better than the
// weights themselves.
#ifndef YOCO_NN_OPTIMISER_H
#define YOCO_NN_OPTIMISER_H

#include "autograd/graph.h"

typedef struct {
    double beta1, beta2, epsilon; // 0 takes the usual 0.9, 0.999 and 1e-8
    double l2;                    // Adam's decay: l2 * weight joins the gradient
    double weight_decay;          // AdamW's: weights shrink by rate * weight_decay each step
    double average_steps;         // about how many steps the average spans; 0 for no average
} YocoAdamSettings;

// For one parameter. A statistic has no moments.
typedef struct {
    float *mean, *square, *average;
} YocoMoments;

typedef struct {
    YocoGraph *graph; // borrowed
    YocoAdamSettings settings;
    YocoMoments *moments; // one for each of the graph's parameters
    uint64_t steps;
} YocoOptimiser;

// Make it after the graph is complete and initialised.
YocoOptimiser *yoco_optimiser_create(YocoGraph *graph, YocoAdamSettings settings, YocoError *error);
void yoco_optimiser_free(YocoOptimiser *optimiser);

// Moves each parameter that is not frozen, and zeroes its gradient. `batches` is the number of
// backward passes that the gradients have accumulated.
void yoco_optimiser_step(YocoOptimiser *optimiser, const YocoCpu *cpu, double rate, int batches);

// Forgets the moments, as a new optimiser would.
void yoco_optimiser_restart(YocoOptimiser *optimiser);

// Exchanges the weights with their average, if there is one. Call it again to undo that.
void yoco_optimiser_swap_average(YocoOptimiser *optimiser);

#endif
