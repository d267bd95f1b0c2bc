// Reads COCO results, and ties each to an image and a class of the data set.
#include "data/results/results.h"

#include <math.h>

#include "data/labels/paths.h"
#include "data/layouts/coco.h"
#include "data/layouts/reader.h"

#define OTHER_CLASS (YOCO_ABSENT - 1)

enum { MOST_LISTED = 10 };

typedef struct {
    const YocoDataset *dataset;
    YocoIndex image_names, image_ids, class_names, class_ids;
    YocoStrings unknown_images, *other_classes;
    size_t unknown_count;
    YocoDetections *detections;
    YocoError *error;
} Results;

bool yoco_detections_add(YocoDetections *detections, YocoDetection detection, YocoError *error) {
    if (!yoco_reserve(&detections->items, &detections->capacity, detections->count + 1,
                      sizeof detection, error))
        return false;
    detections->items[detections->count++] = detection;
    return true;
}

void yoco_detections_free_all(YocoDetections *detections, size_t count) {
    for (size_t i = 0; detections && i < count; i++)
        free(detections[i].items);
    free(detections);
}

static bool index_dataset(Results *results) {
    const YocoDataset *dataset = results->dataset;
    bool ok = true;
    for (size_t i = 0; ok && i < dataset->count + dataset->left_out; i++) {
        const YocoSample *sample = &dataset->samples[i];
        ok = yoco_index_set(&results->image_ids, (YocoKey){&sample->id, sizeof sample->id}, i,
                            results->error) &&
             yoco_names_add(&results->image_names, sample->path, i, results->error);
    }
    for (size_t i = 0; ok && i < dataset->classes.count; i++) {
        int64_t id = yoco_class_id(dataset, i);
        ok = yoco_index_set(&results->class_ids, (YocoKey){&id, sizeof id}, i, results->error);
    }
    return ok;
}

static bool list_once(YocoStrings *list, const char *name, int64_t id, YocoError *error) {
    if (list->count > MOST_LISTED)
        return true;
    YocoPath text =
        name ? yoco_path_format("%s", name) : yoco_path_format("id %lld", (long long)id);
    return yoco_strings_find(list, text.text) >= 0 ||
           yoco_strings_add(list, list->count < MOST_LISTED ? text.text : "...", error);
}

static bool find_image(Results *results, const YocoJsonValue *item, size_t *image) {
    int64_t id;
    const YocoJsonValue *id_value = yoco_json_get(item, "image_id");
    bool has_id = yoco_coco_id(id_value, &id);
    const char *name = yoco_json_string(yoco_json_get(item, "file_name"));
    name = name || has_id ? name : yoco_json_string(id_value);
    if (!name && !has_id)
        return YOCO_FAIL(results->error, "a detection needs a \"file_name\" or an \"image_id\"");
    *image = name ? yoco_names_find(&results->image_names, name)
                  : yoco_index_get(&results->image_ids, (YocoKey){&id, sizeof id});
    if (*image == YOCO_AMBIGUOUS)
        return YOCO_FAIL(results->error, "several images are called %s; give its folder too", name);
    if (name && *image != YOCO_ABSENT && results->dataset->split &&
        yoco_splits_differ(name, results->dataset->samples[*image].path))
        *image = YOCO_ABSENT;
    results->unknown_count += *image == YOCO_ABSENT;
    return *image != YOCO_ABSENT || list_once(&results->unknown_images, name, id, results->error);
}

static bool find_class(Results *results, const YocoJsonValue *item, size_t *class_index) {
    const char *name = yoco_json_string(yoco_json_get(item, "category_name"));
    int64_t id = 0;
    if (!name && !yoco_coco_id(yoco_json_get(item, "category_id"), &id))
        return YOCO_FAIL(results->error,
                         "a detection needs a \"category_name\" or a \"category_id\"");
    YocoIndex *index = name ? &results->class_names : &results->class_ids;
    YocoKey key = name ? yoco_text_key(name) : (YocoKey){&id, sizeof id};
    *class_index = yoco_index_get(index, key);
    if (*class_index != YOCO_ABSENT)
        return true;
    if (!name && !results->dataset->class_ids) // most likely they count from 1, and all are wrong
        return YOCO_FAIL(
            results->error,
            "unknown category_id %lld: these classes count from 0 to %d; add \"category_name\"",
            (long long)id, (int)results->dataset->classes.count - 1);
    int found = name ? yoco_class_find(&results->dataset->classes, name) : -1;
    *class_index = found >= 0 ? (size_t)found : OTHER_CLASS;
    return yoco_index_set(index, key, *class_index, results->error) &&
           (found >= 0 || list_once(results->other_classes, name, id, results->error));
}

static bool read_detection(Results *results, const YocoJsonValue *item) {
    double box[4], score = yoco_json_number(yoco_json_get(item, "score"));
    if (!yoco_json_numbers(yoco_json_get(item, "bbox"), box, 4) || isnan(score) || box[2] < 0 ||
        box[3] < 0)
        return YOCO_FAIL(results->error,
                         "a detection needs a \"score\" and \"bbox\": [x, y, width, height], "
                         "all numbers, the last two not negative");
    size_t image, class_index;
    if (!find_image(results, item, &image) || !find_class(results, item, &class_index))
        return false;
    if (image >= results->dataset->count || class_index == OTHER_CLASS)
        return true;
    YocoDetection found = {{box[0], box[1], box[2], box[3]}, (int)class_index, score};
    return yoco_detections_add(&results->detections[image], found, results->error);
}

static bool read_list(Results *results, const char *path, const YocoJsonValue *list) {
    if (!yoco_json_is(list, YOCO_JSON_ARRAY))
        return YOCO_FAIL(results->error, "%s: not COCO results: expected a list of detections",
                         path);
    for (const YocoJsonValue *item = NULL; (item = yoco_json_next(list, item));)
        if (!read_detection(results, item))
            return YOCO_FAIL_IN(results->error, "%s:%d", path, (int)item->line);
    YocoPath unknown = yoco_strings_join(&results->unknown_images);
    return results->unknown_count == 0 ||
           YOCO_FAIL(results->error, "%s: %zu detections are of images that the data set lacks: %s",
                     path, results->unknown_count, unknown.text);
}

YocoDetections *yoco_results_read(const char *path, const YocoDataset *dataset,
                                  YocoStrings *other_classes, YocoError *error) {
    Results results = {dataset, .other_classes = other_classes, .error = error};
    results.detections = yoco_allocate(dataset->count, sizeof(YocoDetections), error);
    YocoJson json = {0};
    bool ok = results.detections && index_dataset(&results) &&
              yoco_json_read(path, "segmentation", &json, error) &&
              read_list(&results, path, json.root);
    yoco_json_free(&json);
    yoco_index_free(&results.image_names);
    yoco_index_free(&results.image_ids);
    yoco_index_free(&results.class_names);
    yoco_index_free(&results.class_ids);
    yoco_strings_free(&results.unknown_images);
    if (ok)
        return results.detections;
    yoco_detections_free_all(results.detections, dataset->count);
    return NULL;
}
