// The page of a training run: its history, and the averaged weights' results on the validation set.
#ifndef YOCO_APPS_REPORT_TRAINING_H
#define YOCO_APPS_REPORT_TRAINING_H

#include "models/training/trainer.h"

// Leaves the trainer as it was, at any step. The same run gives the same bytes.
void write_training_report(const char *path, YocoTrainer *trainer);

#endif
