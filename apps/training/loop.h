// The training loop: steps, progress, validation, checkpoints and Ctrl-C.
#ifndef YOCO_APPS_TRAINING_LOOP_H
#define YOCO_APPS_TRAINING_LOOP_H

#include "apps/training/run_folder.h"

typedef struct {
    YocoTrainer *trainer;
    const RunFolder *folder;
    const char *settings;
    double checkpoint_seconds;
    bool profiles;
} TrainingLoop;

// Returns false if it was interrupted, after saving. Exits on failure. Only worker 0 writes or
// prints anything.
bool run_training_loop(const TrainingLoop *loop);

// The `train` command, as one of several workers.
int train_with_workers(int count, char **words, const YocoWorkers *workers);

#endif
