// Self-training. Halfway through a run, the averaged weights label the target images, whole and as
// they are. From then on the network learns those guesses too, from cropped, scaled and degraded
// views. No person's label is involved: what it gains is the look of the real thing.
#include "models/training/trainer.h"

#include "models/detection/detector.h"

// Scores from the first to the second are taken for an ever surer object.
static const double LEAST_SCORE = 0.1, SURE_SCORE = 0.35;

bool yoco_trainer_guesses_are_due(const YocoTrainer *trainer) {
    return trainer->target.count && trainer->recipe.self_training > 0 &&
           trainer->history.step >= (trainer->total_steps + 1) / 2;
}

static bool add_guess(YocoGuesses *guesses, YocoGuess guess, YocoError *error) {
    if (!yoco_reserve(&guesses->rows, &guesses->capacity, guesses->count + 1, sizeof guess, error))
        return false;
    guesses->rows[guesses->count++] = guess;
    return true;
}

// An image in which nothing is sure may be one that the network cannot read yet. Calling it empty
// would make that worse, so it gets one box of no class, inside which nothing counts.
static bool guess_image(YocoTrainer *trainer, YocoDetector *detector, size_t index,
                        YocoError *error) {
    const YocoSample *sample = &trainer->target.samples[index];
    if (!yoco_detect_file(detector, sample->path, sample->sun, error))
        return false;
    const YocoDetections *found = &detector->found;
    float image = (float)index, sun = (float)(isnan(sample->sun) ? detector->sun : sample->sun);
    if (!found->count || found->items[0].score < SURE_SCORE)
        return add_guess(&trainer->guesses,
                         (YocoGuess){image, (float)sample->sun, 0, 0, (float)detector->width,
                                     (float)detector->height, -1, 0},
                         error);
    for (const YocoDetection *item = found->items; item < found->items + found->count; item++) {
        YocoBox box = item->box;
        double doubt = fmax((SURE_SCORE - item->score) / (SURE_SCORE - LEAST_SCORE), 0);
        if (!add_guess(&trainer->guesses,
                       (YocoGuess){image, sun, (float)box.x, (float)box.y, (float)box.width,
                                   (float)box.height, (float)item->class_index, (float)doubt},
                       error))
            return false;
    }
    return true;
}

bool yoco_trainer_guess(YocoTrainer *trainer, YocoError *error) {
    yoco_optimiser_swap_average(trainer->optimiser);
    YocoDetector detector = {yoco_model_network(trainer->model, &trainer->cpu, error), LEAST_SCORE,
                             .ignores_exif = trainer->target.reading.ignores_exif};
    bool ok = detector.network != NULL;
    for (size_t i = 0; ok && i < trainer->target.count; i++)
        ok = guess_image(trainer, &detector, i, error);
    if (detector.network)
        detector.network->free(detector.network);
    yoco_detector_free(&detector);
    yoco_optimiser_swap_average(trainer->optimiser);
    return ok && yoco_trainer_adopt_guesses(trainer, error);
}

bool yoco_trainer_adopt_guesses(YocoTrainer *trainer, YocoError *error) {
    YocoGuesses *guesses = &trainer->guesses;
    guesses->labels = yoco_allocate(guesses->count, sizeof(YocoLabel), error);
    if (!guesses->labels)
        return false;
    YocoSample *targets = trainer->samples + (trainer->target.samples - trainer->samples);
    double classes = (double)trainer->model->description.classes.count;
    for (size_t i = 0; i < guesses->count; i++) {
        YocoGuess guess = guesses->rows[i];
        if (!(guess.image >= (i ? guesses->rows[i - 1].image : 0) &&
              guess.image < (double)trainer->target.count && guess.class_index >= -1 &&
              guess.class_index < classes))
            return YOCO_FAIL(error, "damaged: a guess names no image or no class");
        guesses->labels[i] = (YocoLabel){{guess.x, guess.y, guess.width, guess.height},
                                         .class_index = (int)guess.class_index,
                                         .is_crowd = guess.class_index < 0,
                                         .doubt = guess.doubt};
        YocoSample *sample = &targets[(size_t)guess.image];
        if (sample->label_count++ == 0)
            sample->labels = &guesses->labels[i];
        sample->sun = guess.sun;
    }
    trainer->truth.guessed = trainer->truth.count;
    return true;
}
