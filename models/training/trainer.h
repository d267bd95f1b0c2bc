// Training: each step loads a batch, runs YOCO's objective forward and backward, and moves the
// weights. Steps come in periods, usually epochs, each of which ends with a validation.
//
// All that changes during a run is in the weights, the optimiser, YocoHistory and YocoGuesses.
// Everything random is keyed by the step, so a checkpoint of those resumes to the same bytes.
#ifndef YOCO_MODELS_TRAINER_H
#define YOCO_MODELS_TRAINER_H

#include "autograd/plan.h"
#include "models/training/recipe.h"
#include "nn/optimiser.h"
#include "nn/schedule.h"

// Several processes can share each step's parts. `sum` must replace `values` with their sum over
// all workers, with the same result on each.
typedef struct {
    int rank, count;
    bool (*sum)(void *context, float *values, size_t count, YocoError *error);
    void *context;
} YocoWorkers;

// Everything is borrowed.
typedef struct {
    const YocoDataset *source;
    const YocoDataset *validation; // NULL holds out a slice of the source
    const YocoStrings *targets;    // unlabelled images; none turns adaptation off
    const YocoWorkers *workers;    // NULL for one process
    bool pretrained;               // the model's weights are kept, and the frozen stage applies
} YocoTrainingInput;

// What is measured at each step: Eq. 6's five losses, and how often each discriminator is right.
typedef struct {
    float detection, domain[YOCO_DISCRIMINATORS], accuracy[YOCO_DISCRIMINATORS];
} YocoLosses;

// One period: its mean losses, and the validation at its end. All floats, so that a checkpoint
// can hold the periods as one tensor.
typedef struct {
    float step, rate;
    YocoLosses losses;
    float validation_loss, ap50, ap;
} YocoPeriod;

typedef struct {
    int step;        // how many are done
    float rate;      // of the last step
    YocoLosses sums; // over the steps of the period under way
    YocoPeriod *periods;
    size_t count, capacity;
} YocoHistory;

// A box that the model has found in a target image. All floats, for the same reason.
typedef struct {
    float image, sun, x, y, width, height, class_index, doubt;
} YocoGuess;

typedef struct {
    YocoGuess *rows; // by image; none until they are due
    size_t count, capacity;
    YocoLabel *labels; // the same boxes, which the target's samples point into
} YocoGuesses;

typedef struct {
    YocoRecipe recipe;
    YocoCpu cpu;
    YocoWorkers workers;
    YocoModel *model;    // borrowed; its graph gains the objective
    YocoSample *samples; // the source's for training, any held out, then the targets
    YocoLoader source, target;
    YocoDataset validation; // a view: it owns nothing
    int steps_an_epoch, steps_a_period, frozen_steps, total_steps;

    YocoTruth truth;
    YocoExample *examples; // one part's: source images, then target images
    YocoObjective objective;
    YocoPlan *plan;
    bool plan_is_frozen;
    YocoOptimiser *optimiser;

    YocoHistory history;
    YocoGuesses guesses;
    YocoLosses latest;
    double loading_seconds, optimiser_seconds;
} YocoTrainer;

// A new model for the recipe and these classes, with random weights.
YocoModel *yoco_recipe_model(const YocoRecipe *recipe, const YocoDataset *source, YocoPool *pool,
                             YocoError *error);

// Refuses a batch that would not fit in memory, and says what would.
YocoTrainer *yoco_trainer_create(YocoModel *model, const YocoRecipe *recipe,
                                 const YocoTrainingInput *input, const YocoCpu *cpu,
                                 YocoError *error);
void yoco_trainer_free(YocoTrainer *trainer);

// ---- step.c ----

// Fails before it moves any weight if the loss is not finite.
bool yoco_trainer_step(YocoTrainer *trainer, YocoError *error);
// After the last step, or when early stopping says so.
bool yoco_trainer_is_done(const YocoTrainer *trainer);
double yoco_trainer_rate(const YocoTrainer *trainer);
// The request for the plan that trains, on `images` images. `outputs` is filled for it.
YocoPlanRequest yoco_trainer_request(const YocoTrainer *trainer, int images,
                                     YocoNode *outputs[1 + 2 * YOCO_DISCRIMINATORS]);

// ---- guesses.c ----

bool yoco_trainer_guesses_are_due(const YocoTrainer *trainer);
// Labels the target images with the averaged weights, and adopts the result.
bool yoco_trainer_guess(YocoTrainer *trainer, YocoError *error);
// Gives the target's samples their labels from `guesses.rows`, and lets the loss see them.
bool yoco_trainer_adopt_guesses(YocoTrainer *trainer, YocoError *error);

// ---- validation.c ----

bool yoco_trainer_period_is_over(const YocoTrainer *trainer);
// Validates the averaged weights, and adds the period to the history.
bool yoco_trainer_end_period(YocoTrainer *trainer, YocoError *error);
// The period with the highest AP, the latest of equals; NULL before the first.
const YocoPeriod *yoco_best_period(const YocoHistory *history);

// ---- checkpoint.c ----

// Saves the averaged weights as a model.
bool yoco_trainer_save_model(YocoTrainer *trainer, const char *path, YocoError *error);
// A checkpoint is such a model with the rest of the run's state beside it, and a checksum.
// `settings` is a JSON object; resuming fails, naming the first difference, unless it is equal.
bool yoco_trainer_save_checkpoint(const YocoTrainer *trainer, const char *settings,
                                  const char *path, YocoError *error);
bool yoco_trainer_resume(YocoTrainer *trainer, const char *settings, const char *path,
                         YocoError *error);

#endif
