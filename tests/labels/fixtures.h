// Small data sets for the tests of each layout.
#ifndef YOCO_TESTS_FIXTURES_H
#define YOCO_TESTS_FIXTURES_H

#include "data/image/image.h"
#include "data/labels/dataset.h"
#include "data/labels/paths.h"
#include "tests/check.h"

// The last one that was scanned.
static YocoDataset dataset;

static inline void put(const char *path, const char *text) {
    YocoPath folder = yoco_path_folder(path);
    REQUIRE(yoco_folder_create(folder.text, &error));
    write_text(path, text);
}

// Single quotes stand for double ones.
static inline void put_json(const char *path, const char *text) {
    YocoPath json = yoco_path_format("%s", text);
    for (char *quote = json.text; (quote = strchr(quote, '\''));)
        *quote = '"';
    put(path, json.text);
}

// A PNG of 100 by 50, whatever its name says.
static inline void put_image(const char *path) {
    static uint8_t pixels[50][100];
    put(path, "");
    REQUIRE(yoco_png_write(path, &(YocoImage){100, 50, 1, YOCO_SAMPLE_U8, pixels}, &error));
}

static inline bool scan_with(const char *path, YocoDatasetOptions options) {
    yoco_dataset_free(&dataset);
    return yoco_dataset_scan(path, &options, &dataset, &error);
}

static inline bool scan(const char *path) {
    return scan_with(path, (YocoDatasetOptions){0});
}

static inline bool lists(const YocoProblems *problems, const char *words) {
    for (size_t i = 0; i < problems->messages.count; i++)
        if (strstr(problems->messages.items[i], words))
            return true;
    return false;
}

static inline bool has_label(size_t sample, size_t index, const char *name, YocoBox box) {
    if (sample >= dataset.count || index >= dataset.samples[sample].label_count)
        return false;
    YocoLabel label = dataset.samples[sample].labels[index];
    return strcmp(dataset.classes.items[label.class_index], name) == 0 &&
           yoco_box_iou(label.box, box) > 1 - 1e-6;
}

#endif
