// Schedules: factors that change over a run. `progress` goes from 0 to 1.
#ifndef YOCO_NN_SCHEDULE_H
#define YOCO_NN_SCHEDULE_H

#include <stdbool.h>

// Rises from 0 to 1 over the first `warm_up` of the run, then falls to 0 along half a cosine.
double yoco_cosine_schedule(double progress, double warm_up);

// Rises smoothly from 0 to 1, so that gradient reversal waits until there is something to align:
// 2 / (1 + exp(-10 progress)) - 1, after Ganin and Lempitsky.
double yoco_reversal_schedule(double progress);

// Plateau decay and early stopping. Start from {0}.
typedef struct {
    double best;
    int epochs, since_best, since_change, decays;
} YocoPlateau;

// Takes an epoch's validation loss. After `patience` epochs with no new best, the rate decays.
void yoco_plateau_update(YocoPlateau *plateau, double loss, int patience);

// 1, then 0.1 after the first decay, and so on.
double yoco_plateau_factor(const YocoPlateau *plateau);

#endif
