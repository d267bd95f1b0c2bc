// Scores of scenes small enough to work out by hand. tests/peers compares with pycocotools.
#include "data/metrics/score.h"
#include "tests/check.h"

static YocoScores scores;

static YocoLabel object(double x, double side) {
    return (YocoLabel){{x, 0, side, side}, .area = side * side};
}

static YocoDetection found(double x, double side, double score) {
    return (YocoDetection){{x, 0, side, side}, .score = score};
}

// One image, and two classes of which the second is absent.
static const double *score(YocoLabel *labels, size_t label_count, YocoDetection *items,
                           size_t count, YocoProtocol protocol) {
    YocoSample sample = {.labels = labels, .label_count = label_count};
    YocoDataset dataset = {&sample, 1, .classes = {(char *[]){"crater", "sand"}, 2, 2}};
    yoco_scores_free(&scores);
    REQUIRE(yoco_score(&dataset, &(YocoDetections){items, count, count}, protocol, NULL, &scores,
                       &error));
    return scores.all.figures;
}

static void a_hit_a_false_alarm_and_a_hit(void) {
    YocoLabel labels[] = {object(0, 10), object(100, 50)};
    YocoDetection items[] = {found(100, 50, 0.7), found(0, 10, 0.9), found(300, 10, 0.8)};
    const double *figures = score(labels, 2, items, 3, (YocoProtocol){0});
    CHECK_NEAR(figures[YOCO_AP], (51 + 50 * 2.0 / 3) / 101, 1e-12);
    CHECK_NEAR(figures[YOCO_AP_SMALL] + figures[YOCO_AP_MEDIUM], 2, 1e-12);
    CHECK_NEAR(figures[YOCO_AR1], 0.5, 1e-12);
    CHECK_NEAR(figures[YOCO_AR10], 1, 1e-12);
    CHECK(scores.all.precision[50] == 1 && scores.all.precision[51] == 2.0 / 3);
    CHECK(isnan(figures[YOCO_AP_LARGE]) && isnan(scores.classes[1].figures[YOCO_AP]));
}

static void a_loose_box_passes_only_low_thresholds(void) {
    YocoLabel label = object(0, 10);
    YocoDetection loose = found(0, 12, 1); // an IoU of 0.694
    const double *figures = score(&label, 1, &loose, 1, (YocoProtocol){0});
    CHECK(figures[YOCO_AP50] == 1 && figures[YOCO_AP75] == 0);
    CHECK_NEAR(figures[YOCO_AP], 0.4, 1e-12);
}

static void no_detections_score_zero(void) {
    YocoLabel label = object(0, 10);
    const double *figures = score(&label, 1, NULL, 0, (YocoProtocol){0});
    CHECK(figures[YOCO_AP] == 0 && figures[YOCO_AR] == 0);
}

static void crowds_small_objects_and_other_classes_do_no_harm(void) {
    YocoLabel labels[] = {object(0, 20), object(100, 5), object(150, 5), object(200, 90)};
    labels[3].is_crowd = true;
    YocoDetection items[] = {found(0, 20, 0.1),   found(100, 5, 0.9),  found(50, 5, 0.9),
                             found(200, 20, 0.9), found(200, 20, 0.9), found(400, 20, 0.9)};
    items[5].class_index = -1;
    CHECK(score(labels, 4, items, 6, (YocoProtocol){.min_size = 10})[YOCO_AP50] == 1);
    CHECK(scores.all.objects == 1);
    CHECK(score(labels, 4, items, 6, (YocoProtocol){0})[YOCO_AP50] < 0.7);
}

static void the_cap_is_reported_and_can_be_raised(void) {
    enum { COUNT = 400 };
    YocoLabel labels[COUNT];
    YocoDetection items[COUNT];
    for (int i = 0; i < COUNT; i++) {
        labels[i] = object(20 * i, 10);
        items[i] = found(20 * i, 10, 0.5);
    }
    CHECK_NEAR(score(labels, COUNT, items, COUNT, (YocoProtocol){0})[YOCO_AR], 0.25, 1e-12);
    CHECK(scores.capped_images == 1 && scores.most_objects == COUNT);
    CHECK(score(labels, COUNT, items, COUNT, (YocoProtocol){0, COUNT})[YOCO_AP] == 1 &&
          !scores.capped_images);
}

static void threads_change_nothing(void) {
    enum { IMAGES = 50, EACH = 8 };
    static YocoLabel labels[IMAGES][EACH];
    static YocoDetection items[IMAGES][EACH];
    YocoSample samples[IMAGES];
    YocoDetections detections[IMAGES];
    YocoRandom random = yoco_random(1, 0, 0);
    for (int i = 0; i < IMAGES; i++) {
        samples[i] = (YocoSample){.id = i, .labels = labels[i], .label_count = EACH};
        detections[i] = (YocoDetections){items[i], EACH, EACH};
        for (int j = 0; j < EACH; j++) {
            labels[i][j] = object(10 * j, 20 + 15 * j);
            items[i][j] = found(yoco_random_uniform(&random, 0, 80), 20 + 15 * j, j % 3);
            labels[i][j].class_index = items[i][j].class_index = i % 2;
        }
    }
    YocoDataset dataset = {samples, IMAGES, .classes = {(char *[]){"crater", "sand"}, 2, 2}};
    YocoPool *pool = yoco_pool_create(3, &error);
    YocoScores alone, together;
    REQUIRE(pool && yoco_score(&dataset, detections, (YocoProtocol){0}, NULL, &alone, &error));
    REQUIRE(yoco_score(&dataset, detections, (YocoProtocol){0}, pool, &together, &error));
    for (int i = 0; i < YOCO_FIGURE_COUNT; i++)
        CHECK(alone.all.figures[i] == together.all.figures[i]);
    yoco_scores_free(&alone);
    yoco_scores_free(&together);
    yoco_pool_free(pool);
}

int main(void) {
    RUN(a_hit_a_false_alarm_and_a_hit);
    RUN(a_loose_box_passes_only_low_thresholds);
    RUN(no_detections_score_zero);
    RUN(crowds_small_objects_and_other_classes_do_no_harm);
    RUN(the_cap_is_reported_and_can_be_raised);
    RUN(threads_change_nothing);
    yoco_scores_free(&scores);
}
