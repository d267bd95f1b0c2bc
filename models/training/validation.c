// The end of a period: the loss and the scores on images that training never sees.
#include "models/training/trainer.h"

#include "data/metrics/score.h"
#include "data/results/results.h"
#include "models/detection/detector.h"

bool yoco_trainer_period_is_over(const YocoTrainer *trainer) {
    const YocoHistory *history = &trainer->history;
    int recorded = history->count ? (int)history->periods[history->count - 1].step : 0;
    return history->step > recorded &&
           (history->step % trainer->steps_a_period == 0 || history->step == trainer->total_steps);
}

// Classes match by name. An object of a class that the model lacks is ignored, as a crowd is.
static void renumber_classes(const YocoTrainer *trainer, YocoExample *example) {
    for (size_t i = 0; i < example->count; i++) {
        YocoLabel *label = &example->labels[i];
        label->class_index = yoco_class_find(&trainer->model->description.classes,
                                             trainer->validation.classes.items[label->class_index]);
        label->is_crowd |= label->class_index < 0;
    }
}

// The trainer's own loss node, in an inference plan, one image at a time.
static bool measure_loss(YocoTrainer *trainer, float *loss, YocoError *error) {
    YocoLoader loader = trainer->source;
    loader.samples = trainer->validation.samples;
    loader.count = trainer->validation.count;
    loader.augmenter.kind = YOCO_AUGMENT_NONE;
    YocoNode *detection = trainer->objective.detection;
    YocoPlanRequest request = {1, trainer->recipe.size, trainer->recipe.size, .outputs = &detection,
                               .output_count = 1};
    YocoPlan *plan = yoco_plan_create(&trainer->model->graph, &trainer->cpu, &request, error);
    YocoTruth in_training = trainer->truth;
    trainer->truth.count = 1;
    trainer->truth.guessed = 0;
    double sum = 0;
    bool ok = plan != NULL;
    for (size_t i = 0; ok && i < loader.count; i++) {
        ok =
            yoco_load_batch(&loader, NULL, i, 1, yoco_plan_node(plan, trainer->model->image)->value,
                            trainer->examples, error);
        if (ok) {
            renumber_classes(trainer, trainer->examples);
            yoco_forward(plan);
            sum += yoco_plan_node(plan, detection)->value[0];
        }
    }
    trainer->truth = in_training;
    yoco_plan_free(plan);
    *loss = (float)(sum / (double)loader.count);
    return ok;
}

static bool measure_scores(YocoTrainer *trainer, YocoPeriod *period, YocoError *error) {
    const YocoDataset *validation = &trainer->validation;
    YocoDetections *all = yoco_allocate(validation->count, sizeof(YocoDetections), error);
    YocoDetector detector = {yoco_model_network(trainer->model, &trainer->cpu, error),
                             .confidence = YOCO_SCORE_FLOOR};
    bool ok = all && detector.network;
    for (size_t i = 0; ok && i < validation->count; i++)
        ok = yoco_detect_sample(&detector, validation, i, validation->samples[i].sun,
                                YOCO_DEFAULT_MAX_DETECTIONS, &all[i], error);
    YocoScores scores;
    ok = ok && yoco_score(validation, all, (YocoProtocol){0}, trainer->cpu.pool, &scores, error);
    if (ok) {
        period->ap50 = scores.all.objects ? (float)scores.all.figures[YOCO_AP50] : 0;
        period->ap = scores.all.objects ? (float)scores.all.figures[YOCO_AP] : 0;
        yoco_scores_free(&scores);
    }
    if (all)
        yoco_detections_free_all(all, validation->count);
    if (detector.network)
        detector.network->free(detector.network);
    yoco_detector_free(&detector);
    return ok;
}

bool yoco_trainer_end_period(YocoTrainer *trainer, YocoError *error) {
    YocoHistory *history = &trainer->history;
    float steps =
        (float)history->step - (history->count ? history->periods[history->count - 1].step : 0);
    YocoPeriod period = {(float)history->step, history->rate,
                         .losses = {.detection = history->sums.detection / steps}};
    for (int d = 0; d < YOCO_DISCRIMINATORS; d++) {
        period.losses.domain[d] = history->sums.domain[d] / steps;
        period.losses.accuracy[d] = history->sums.accuracy[d] / steps;
    }
    yoco_optimiser_swap_average(trainer->optimiser);
    bool ok = measure_loss(trainer, &period.validation_loss, error) &&
              measure_scores(trainer, &period, error);
    yoco_optimiser_swap_average(trainer->optimiser);
    if (!ok || !yoco_reserve(&history->periods, &history->capacity, history->count + 1,
                             sizeof period, error))
        return false;
    history->periods[history->count++] = period;
    history->sums = (YocoLosses){0};
    return true;
}

const YocoPeriod *yoco_best_period(const YocoHistory *history) {
    const YocoPeriod *best = NULL;
    for (size_t i = 0; i < history->count; i++)
        if (!best || history->periods[i].ap >= best->ap)
            best = &history->periods[i];
    return best;
}
