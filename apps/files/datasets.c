#include "apps/files/datasets.h"

#include <string.h>

enum { FIRST_PROBLEMS = 10 };

YocoDataset scan_dataset(const char *path, DatasetUse use, YocoDatasetOptions options) {
    bool uses_one_split = use != FOR_CONVERTING && use != FOR_INSPECTING;
    if (!options.split && uses_one_split)
        options.split = use == FOR_TRAINING ? "train" : "val";
    else if (options.split && strcmp(options.split, "all") == 0)
        options.split = NULL;
    options.unclipped = use != FOR_TRAINING && use != FOR_INSPECTING;
    options.ignores_exif = ignores_exif();
    options.without_images = use == FOR_SCORING_FILE;
    YocoDataset dataset, labels;
    YocoError error;
    require(yoco_dataset_scan(path, &options, &dataset, &error), &error);
    if (uses_one_split || dataset.count || !dataset.left_out)
        return dataset;
    for (size_t i = 0; i < dataset.left_out; i++)
        if (yoco_path_exists(dataset.samples[i].path))
            return dataset;

    // Labels that came without any of their images can still be counted and converted.
    options.without_images = true;
    require(yoco_dataset_scan(path, &options, &labels, &error), &error);
    yoco_error_set(&error,
                   "%s: none of its images is on the disk (tried %s); using the labels alone", path,
                   dataset.samples[0].path);
    if (labels.count)
        say("%s", error.message);
    yoco_dataset_free(&dataset);
    return labels;
}

void dataset_summary(YocoBuffer *out, const YocoDataset *dataset) {
    size_t boxes = 0, background = 0;
    for (size_t i = 0; i < dataset->count; i++) {
        boxes += dataset->samples[i].label_count;
        background += dataset->samples[i].label_count == 0;
    }
    yoco_buffer_print(out, "%s (%s", dataset->source, dataset->layout);
    if (dataset->split)
        yoco_buffer_print(out, ", split %s", dataset->split);
    yoco_buffer_print(out,
                      "): %zu image%s used (%zu background), %zu unlabelled, %zu unreadable; %zu "
                      "box%s in %zu class%s",
                      dataset->count, dataset->count == 1 ? "" : "s", background,
                      dataset->left_out - dataset->unreadable.count, dataset->unreadable.count,
                      boxes, boxes == 1 ? "" : "es", dataset->classes.count,
                      dataset->classes.count == 1 ? "" : "es");
}

static void say_kind(const YocoProblems *problems, const char *prefix, const char *kind,
                     size_t most) {
    size_t shown = YOCO_MIN(problems->messages.count, most);
    for (size_t i = 0; i < shown; i++)
        say("%s%s", prefix, problems->messages.items[i]);
    if (problems->count > shown)
        say("and %zu more %s%s", problems->count - shown, kind,
            most < YOCO_MAX_MESSAGES ? "; yoco inspect lists them" : "");
}

void say_problems(const YocoDataset *dataset, size_t most) {
    say_kind(&dataset->notes, "note: ", "notes", most);
    say_kind(&dataset->unreadable, "", "unreadable images", most);
    say_kind(&dataset->faults, "", "faults", most);
}

YocoDataset open_dataset(const char *path, DatasetUse use, YocoDatasetOptions options) {
    YocoDataset dataset = scan_dataset(path, use, options);
    say_problems(&dataset, FIRST_PROBLEMS);
    if (dataset.faults.count)
        fail("%s: stopped at %zu fault%s in the labels", path, dataset.faults.count,
             dataset.faults.count == 1 ? "" : "s");
    if (dataset.count == 0)
        fail("%s: no image is both readable and labelled", path);
    YocoBuffer summary = {0};
    YocoError error;
    dataset_summary(&summary, &dataset);
    require(yoco_buffer_check(&summary, &error), &error);
    say("%s", (const char *)summary.bytes);
    yoco_buffer_free(&summary);
    return dataset;
}

int text_width(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}
