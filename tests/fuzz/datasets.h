// What the fuzzers of data sets share: a small folder to read, and a check of what comes out.
#ifndef YOCO_TESTS_FUZZ_DATASETS_H
#define YOCO_TESTS_FUZZ_DATASETS_H

#include <stdio.h>

#include "data/image/image.h"
#include "data/labels/paths.h"
#include "data/metrics/score.h"

static inline void put_bytes(const char *path, const void *bytes, size_t size) {
    YocoError error;
    YocoPath folder = yoco_path_folder(path);
    remove(path);
    FILE *file = yoco_folder_create(folder.text, &error) ? fopen(path, "wb") : NULL;
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
}

static inline void put(const char *path, const char *text) {
    put_bytes(path, text, strlen(text));
}

static inline void put_image(const char *path) {
    YocoError error;
    static uint8_t pixels[5][10];
    put(path, "");
    if (!yoco_png_write(path, &(YocoImage){10, 5, 1, YOCO_SAMPLE_U8, pixels}, &error))
        abort();
}

// A sound YOLO folder called "set", of one image.
static inline void put_folder(void) {
    put_image("set/1.png");
    put("set/1.txt", "0 0.5 0.5 0.2 0.2\n");
    put("set/classes.txt", "a\nb\n");
    put("set/list.txt", "1.png\n");
}

// Input that names files must not lead the fuzzer out of its own folder.
static inline bool may_leave_folder(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '/' || bytes[i] == '\\' || (i && bytes[i] == '.' && bytes[i - 1] == '.'))
            return true;
    return false;
}

static inline void scan_and_check(const char *path, YocoDatasetOptions options) {
    YocoDataset dataset;
    YocoError error;
    if (!yoco_dataset_scan(path, &options, &dataset, &error))
        return;
    for (size_t i = 0; i < dataset.count; i++)
        for (size_t j = 0; j < dataset.samples[i].label_count; j++) {
            YocoLabel label = dataset.samples[i].labels[j];
            if ((size_t)label.class_index >= dataset.classes.count ||
                !(label.box.width > 0 && label.box.height > 0 && label.box.x > -1e-5 &&
                  label.box.x + label.box.width < dataset.samples[i].width + 1e-5))
                abort();
        }
    yoco_dataset_free(&dataset);
}

#endif
