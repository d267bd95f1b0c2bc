// yoco eval: COCO's scores for a model, or for a file of detections, on a labelled data set.
#include <math.h>

#include "apps/files/datasets.h"
#include "apps/files/networks.h"
#include "apps/files/output_names.h"
#include "apps/page/page.h"
#include "apps/report/evaluation.h"
#include "apps/terminal/progress.h"
#include "apps/terminal/scores.h"
#include "data/labels/paths.h"
#include "data/results/results.h"

typedef struct {
    const char *data, *model, *detections, *json, *out;
    YocoDatasetOptions dataset;
    YocoProtocol protocol;
    double sun;
    int tile;
    double overlap;
} Flags;

// Reads a COCO results file, and says which classes it skips.
static YocoDetections *read_detections(const char *path, const YocoDataset *dataset) {
    YocoError error;
    YocoStrings others = {0};
    YocoDetections *detections = yoco_results_read(path, dataset, &others, &error);
    require(detections, &error);
    YocoPath list = yoco_strings_join(&others);
    yoco_error_set(&error, "%s: skipped classes that the data set lacks: %s", path, list.text);
    if (others.count)
        say("%s", error.message);
    yoco_strings_free(&others);
    return detections;
}

static void check_classes(const YocoDataset *dataset, const YocoStrings *known) {
    size_t shared = 0;
    for (size_t i = 0; i < dataset->classes.count; i++)
        shared += yoco_class_find(known, dataset->classes.items[i]) >= 0;
    if (!shared)
        fail("%s has none of the model's classes, such as '%s'; classes match by name",
             dataset->source, known->items[0]);
    for (size_t i = 0; i < dataset->classes.count; i++)
        if (yoco_class_find(known, dataset->classes.items[i]) < 0)
            say("the model does not know the class '%s', which will score 0",
                dataset->classes.items[i]);
}

// An image that cannot be read counts as one where nothing was found, and sets `status`.
static YocoDetections *detect_all(const Flags *flags, const YocoDataset *dataset,
                                  const YocoCpu *cpu, int *status) {
    YocoError error;
    OpenNetwork open = open_network(flags->model, cpu);
    check_classes(dataset, &open.network->description->classes);
    YocoDetections *all = yoco_allocate(dataset->count, sizeof(YocoDetections), &error);
    require(all, &error);
    YocoDetector detector = {open.network, YOCO_SCORE_FLOOR, .tile = flags->tile,
                             .overlap = flags->overlap};
    Progress progress = progress_begin("images", 0, dataset->count);
    for (size_t i = 0; i < dataset->count; i++) {
        double sun = isnan(flags->sun) ? dataset->samples[i].sun : flags->sun;
        // One more than counts, so that scoring can tell when the limit bites.
        if (!yoco_detect_sample(&detector, dataset, i, sun,
                                (size_t)flags->protocol.max_detections + 1, &all[i], &error)) {
            progress_clear(&progress);
            say("%s", error.message);
            *status = EXIT_FAILURE;
        }
        progress_update(&progress, i + 1, "");
    }
    progress_clear(&progress);
    yoco_detector_free(&detector);
    close_network(&open);
    return all;
}

static int run(int count, char **words) {
    Flags flags = {.protocol = {.max_detections = YOCO_DEFAULT_MAX_DETECTIONS}, .sun = NAN};
    const Option options[] = {
        {"--data", "DATA", "the labelled images", .text = &flags.data, .required = true},
        MODEL_FLAG(flags.model),
        {"--detections", "FILE", "score these COCO results instead", .text = &flags.detections},
        {"--min-size", "PX", "ignore objects with an area below PX squared",
         .number = &flags.protocol.min_size, .maximum = 1e5},
        {"--max-det", "N", "detections that count, for each image and class (default 100)",
         .integer = &flags.protocol.max_detections, .minimum = 1, .maximum = 1e9},
        SUN_FLAG(flags.sun),
        TILE_FLAG(flags.tile),
        OVERLAP_FLAG(flags.overlap),
        {"--json", "FILE", "also write the scores as JSON", .text = &flags.json},
        {"--out", "DIR", "write report.html, with curves and pictures", .text = &flags.out},
        DATASET_FLAGS(flags.dataset),
        SPLIT_FLAG(flags.dataset),
        {0}};
    Invocation invocation = command_begin(&eval_command, options, count, words);
    if (flags.model && flags.detections)
        fail_usage("give --model or --detections, not both");
    const char *const inputs[] = {flags.data, flags.model, flags.detections};
    for (size_t i = 0; i < YOCO_COUNT(inputs); i++)
        refuse_to_overwrite(inputs[i], flags.json);

    YocoDataset dataset =
        open_dataset(flags.data, flags.detections ? FOR_SCORING_FILE : FOR_SCORING, flags.dataset);
    YocoError error;
    char *report = flags.out ? page_path(flags.out, "eval") : NULL;
    require(!flags.out || yoco_folder_create(flags.out, &error), &error);
    check_result_file("--json", flags.json, "{\"all\"");
    int status = dataset_status(&dataset);
    YocoDetections *detections = flags.detections
                                     ? read_detections(flags.detections, &dataset)
                                     : detect_all(&flags, &dataset, &invocation.cpu, &status);
    YocoScores scores;
    require(yoco_score(&dataset, detections, flags.protocol, invocation.cpu.pool, &scores, &error),
            &error);
    report_scores(&dataset, &scores, flags.json);
    if (report)
        write_evaluation_report(report, &(Evaluation){&dataset, detections, &scores});

    free(report);
    yoco_scores_free(&scores);
    yoco_detections_free_all(detections, dataset.count);
    yoco_dataset_free(&dataset);
    command_end(&invocation);
    return status;
}

const Command eval_command = {"eval",
                              "Score a model or its detections against labels, as COCO does.",
                              "--data DATA [--model FILE | --detections FILE] [FLAGS]",
                              "yoco eval --data test --model run/best.safetensors --min-size 10",
                              0,
                              0,
                              run};
