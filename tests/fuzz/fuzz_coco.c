// Reads any bytes as COCO annotations and as COCO results, and scores one against the other.
#include "tests/fuzz/datasets.h"

#include "data/results/results.h"

static const char truth[] =
    "{\"images\": [{\"id\": 1, \"file_name\": \"1.png\", \"width\": 10, \"height\": 5}], "
    "\"categories\": [{\"id\": 2, \"name\": \"a\"}], \"annotations\": [{\"id\": 1, \"image_id\": "
    "1, \"category_id\": 2, \"bbox\": [1, 1, 3, 3], \"area\": 9, \"iscrowd\": 0}]}";
static const char results[] =
    "[{\"image_id\": 1, \"category_id\": 2, \"bbox\": [1, 1, 3, 3], \"score\": 0.5}, "
    "{\"file_name\": \"1.png\", \"category_name\": \"a\", \"bbox\": [1, 1, 3, 2], \"score\": 1}]";

static void score(const char *truth_path, const char *results_path) {
    YocoDataset dataset;
    YocoError error;
    YocoDatasetOptions options = {.unclipped = true, .without_images = true};
    if (!yoco_dataset_scan(truth_path, &options, &dataset, &error))
        return;
    YocoStrings others = {0};
    YocoScores scores = {0};
    YocoDetections *found = yoco_results_read(results_path, &dataset, &others, &error);
    if (found && yoco_score(&dataset, found, (YocoProtocol){1, 3}, NULL, &scores, &error) &&
        scores.all.figures[YOCO_AP] > 1 + 1e-9)
        abort();
    yoco_scores_free(&scores);
    yoco_detections_free_all(found, dataset.count);
    yoco_strings_free(&others);
    yoco_dataset_free(&dataset);
}

int LLVMFuzzerInitialize(int *count, char ***words) {
    (void)count;
    (void)words;

    put_folder();
    put("truth.json", truth);
    put("seeds/truth", truth);
    put("results.json", results);
    put("seeds/results", results);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {

    put_bytes("set/input.json", bytes, size);
    score("set/input.json", "results.json");
    score("truth.json", "set/input.json");
    if (!may_leave_folder(bytes, size))
        scan_and_check("set/input.json", (YocoDatasetOptions){0});
    return 0;
}
