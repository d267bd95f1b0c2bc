// The folder that a training run writes to. Every function here exits on failure.
#ifndef YOCO_APPS_TRAINING_RUN_FOLDER_H
#define YOCO_APPS_TRAINING_RUN_FOLDER_H

#include "models/training/trainer.h"

typedef struct {
    char *checkpoint, *best, *settings, *results, *report; // paths
    int lock;
} RunFolder;

// Only names the files: for a worker that reads the checkpoint and writes nothing.
RunFolder run_folder_at(const char *path);

// Creates the folder and locks it until the process ends. Refuses one that holds a run already,
// unless `resume`.
RunFolder run_folder_claim(const char *path, bool resume);
void run_folder_close(RunFolder *folder);

// The run's settings as a JSON object: the recipe, and a fingerprint in place of each input, so
// that --resume notices changed data and does not mind moved data.
YocoBuffer run_settings(const YocoRecipe *recipe, const YocoTrainingInput *input, const char *init,
                        YocoPool *pool);

// results.csv, from the trainer's history.
void run_folder_write_results(const RunFolder *folder, const YocoTrainer *trainer);

#endif
