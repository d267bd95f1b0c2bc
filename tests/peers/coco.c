// Usage: coco DATA RESULTS MIN_SIZE MAX_DETECTIONS. Prints a line for "all" and one for each class,
// with the twelve figures and then the precision-recall curve.
#include <stdio.h>

#include "data/metrics/score.h"
#include "data/results/results.h"
#include "tests/check.h"

static void print_scores(const YocoClassScores *scores) {
    for (int i = 0; i < YOCO_FIGURE_COUNT; i++)
        printf("%.17g ", scores->figures[i]);
    for (int i = 0; i < YOCO_RECALL_POINTS; i++)
        printf("%.17g ", scores->precision[i]);
    printf("\n");
}

int main(int count, char **words) {
    REQUIRE(count == 5);
    YocoDataset dataset;
    YocoDatasetOptions options = {.unclipped = true, .without_images = true};
    REQUIRE(yoco_dataset_scan(words[1], &options, &dataset, &error) && !dataset.faults.count);
    YocoStrings others = {0};
    YocoDetections *detections = yoco_results_read(words[2], &dataset, &others, &error);
    YocoPool *pool = yoco_pool_create(yoco_core_count(), &error);
    YocoProtocol protocol = {strtod(words[3], NULL), (int)strtol(words[4], NULL, 10)};
    YocoScores scores;
    REQUIRE(detections && pool &&
            yoco_score(&dataset, detections, protocol, pool, &scores, &error));
    print_scores(&scores.all);
    for (size_t i = 0; i < dataset.classes.count; i++)
        print_scores(&scores.classes[i]);
    yoco_scores_free(&scores);
    yoco_pool_free(pool);
    yoco_detections_free_all(detections, dataset.count);
    yoco_strings_free(&others);
    yoco_dataset_free(&dataset);
}
