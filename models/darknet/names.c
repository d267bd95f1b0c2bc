#include "models/darknet/names.h"

#include <stdio.h>

#include "data/layouts/reader.h"

static bool number_classes(int count, YocoStrings *names, YocoError *error) {
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "class%d", i);
        if (!yoco_strings_add(names, name, error))
            return false;
    }
    return true;
}

bool yoco_darknet_names(const char *path, int count, YocoStrings *names, YocoError *error) {
    *names = (YocoStrings){0};
    if (!path)
        return number_classes(count, names, error);
    YocoDataset dataset = {0};
    YocoDatasetReader reader = {.dataset = &dataset, .error = error, .ok = true};
    yoco_read_class_names(&reader, path);
    yoco_index_free(&reader.classes);
    *names = dataset.classes;
    dataset.classes = (YocoStrings){0};
    yoco_dataset_free(&dataset);
    return reader.ok && (names->count == (size_t)count ||
                         YOCO_FAIL(error, "%s: names %zu classes, but the .cfg has classes=%d",
                                   path, names->count, count));
}
