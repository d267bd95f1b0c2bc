#include "apps/report/training.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "apps/command.h"
#include "apps/page/chart.h"
#include "apps/page/page.h"
#include "apps/report/clusters.h"
#include "apps/report/evaluation.h"
#include "data/results/results.h"
#include "models/detection/detector.h"
#include "nn/layers.h"

static const char *const DISCRIMINATORS[YOCO_DISCRIMINATORS] = {"image", "head 1", "head 2",
                                                                "head 3"};

static void add_facts(YocoBuffer *page, const YocoTrainer *trainer) {
    const YocoPeriod *best = yoco_best_period(&trainer->history);
    yoco_buffer_print(page, "<div class=facts>");
    page_fact(page, yoco_trainer_is_done(trainer) ? "steps" : "steps, not finished", "%d of %d",
              trainer->history.step, trainer->total_steps);
    page_fact(page, "source images", "%zu", trainer->source.count);
    page_fact(page, "target images", "%zu", trainer->target.count);
    page_fact(page, "weights", "%.2f M", (double)yoco_count_weights(&trainer->model->graph) / 1e6);
    if (best) {
        page_fact(page, "step with the best AP", "%.0f", best->step);
        page_fact(page, "its AP", "%.1f", 100 * best->ap);
        page_fact(page, "its AP50", "%.1f", 100 * best->ap50);
    }
    yoco_buffer_print(page, "</div>");
}

// A line through the float that lies `offset` bytes into each period.
static void add_line(Chart *chart, const char *name, const YocoHistory *history, size_t offset,
                     double factor) {
    chart_line(chart, name);
    for (size_t i = 0; i < history->count; i++) {
        float value;
        memcpy(&value, (const char *)&history->periods[i] + offset, sizeof value);
        chart_point(chart, history->periods[i].step, factor * value);
    }
}

static void add_progress(YocoBuffer *page, const YocoHistory *history) {
    page_section(page, "Losses and scores",
                 history->count ? "Training losses are means over the steps since the point before."
                                : "The run has not reached its first validation.");
    yoco_buffer_print(page, "<div class=row>");
    Chart loss = {"Detection loss", "step", .top = 0}, ap = {"Validation (%)", "step", .top = 1};
    add_line(&loss, "training", history, offsetof(YocoPeriod, losses.detection), 1);
    add_line(&loss, "validation", history, offsetof(YocoPeriod, validation_loss), 1);
    chart_draw(page, &loss);
    add_line(&ap, "AP50", history, offsetof(YocoPeriod, ap50), 100);
    add_line(&ap, "AP", history, offsetof(YocoPeriod, ap), 100);
    chart_draw(page, &ap);
    yoco_buffer_print(page, "</div>");
}

static void add_discriminators(YocoBuffer *page, const YocoHistory *history, int count) {
    page_section(page, "Discriminators",
                 "Each guesses whether an image is source or target, and the detector learns to "
                 "fool it. An accuracy of 50% and a loss of 0.69 mean that it cannot tell.");
    yoco_buffer_print(page, "<div class=row>");
    Chart loss = {"Loss", "step", .top = 0.7}, accuracy = {"Accuracy (%)", "step", .top = 100};
    for (int d = 0; d < count && d < YOCO_DISCRIMINATORS; d++) {
        add_line(&loss, DISCRIMINATORS[d], history,
                 offsetof(YocoPeriod, losses.domain) + d * sizeof(float), 1);
        add_line(&accuracy, DISCRIMINATORS[d], history,
                 offsetof(YocoPeriod, losses.accuracy) + d * sizeof(float), 100);
    }
    chart_draw(page, &loss);
    chart_draw(page, &accuracy);
    yoco_buffer_print(page, "</div>");
}

// A sample of a large set, since someone who has pressed Ctrl-C is waiting for this page.
static void add_validation(YocoBuffer *page, const YocoTrainer *trainer) {
    enum { MOST_IMAGES = 48 };
    YocoError error;
    YocoSample samples[MOST_IMAGES];
    YocoDataset dataset = trainer->validation;
    dataset.samples = samples;
    dataset.count = YOCO_MIN(dataset.count, MOST_IMAGES);
    YocoDetections *found = yoco_allocate(dataset.count, sizeof *found, &error);
    YocoDetector detector = {yoco_model_network(trainer->model, &trainer->cpu, &error),
                             .confidence = YOCO_SCORE_FLOOR};
    require(found && detector.network, &error);
    for (size_t i = 0; i < dataset.count; i++) {
        samples[i] = trainer->validation
                         .samples[yoco_share(trainer->validation.count, dataset.count, i).first];
        require(yoco_detect_sample(&detector, &dataset, i, samples[i].sun,
                                   YOCO_DEFAULT_MAX_DETECTIONS, &found[i], &error),
                &error);
    }
    detector.network->free(detector.network);
    yoco_detector_free(&detector);
    YocoScores scores;
    require(yoco_score(&dataset, found, (YocoProtocol){0}, trainer->cpu.pool, &scores, &error),
            &error);
    yoco_buffer_print(page,
                      "\n<p>What follows is the model of step %d, on %zu of the %zu validation "
                      "images.</p>",
                      trainer->history.step, dataset.count, trainer->validation.count);
    page_evaluation(page, &(Evaluation){&dataset, found, &scores});
    yoco_scores_free(&scores);
    yoco_detections_free_all(found, dataset.count);
}

void write_training_report(const char *path, YocoTrainer *trainer) {
    YocoBuffer page = page_begin("train", "Training run");
    add_facts(&page, trainer);
    add_progress(&page, &trainer->history);
    yoco_optimiser_swap_average(trainer->optimiser);
    if (trainer->objective.discriminator_count) {
        add_discriminators(&page, &trainer->history, trainer->objective.discriminator_count);
        page_cluster_maps(&page, trainer);
    }
    add_validation(&page, trainer);
    yoco_optimiser_swap_average(trainer->optimiser);
    page_finish(&page, path);
}
