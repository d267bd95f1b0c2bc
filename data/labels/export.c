// The layouts that are one file, and the files that name a folder's classes and splits.
#include "data/labels/export.h"

#include <errno.h>
#include <math.h>

#include "data/labels/paths.h"
#include "data/layouts/coco.h"

static bool find_absolute(const char *path, YocoPath *absolute, YocoError *error) {
    return realpath(path, absolute->text) || YOCO_FAIL(error, "%s: %s", path, strerror(errno));
}

// The way from one existing folder to another.
static bool find_relative(const char *from, const char *to, YocoPath *way, YocoError *error) {
    YocoPath start, end;
    if (!find_absolute(from, &start, error) || !find_absolute(to, &end, error))
        return false;
    start = yoco_path_join(start.text, "");
    end = yoco_path_join(end.text, "");
    size_t shared = yoco_path_shared_folder(start.text, end.text, SIZE_MAX);
    *way = yoco_path_format("%s", end.text + shared);
    for (const char *slash = start.text + shared; (slash = strchr(slash, '/')); slash++)
        *way = yoco_path_format("../%s", way->text);
    return true;
}

static void write_annotation(YocoBuffer *out, const YocoDataset *dataset, const YocoSample *sample,
                             const YocoLabel *label, size_t id) {
    yoco_buffer_print(out, "%s\n{\"id\": %zu, \"image_id\": %lld, \"category_id\": %lld, ",
                      id > 1 ? "," : "", id, (long long)sample->id,
                      (long long)yoco_class_id(dataset, (size_t)label->class_index));
    yoco_coco_write_box(out, label->box);
    yoco_buffer_print(out, ", \"area\": ");
    yoco_json_write_number(out, label->area);
    yoco_buffer_print(out, ", \"iscrowd\": %d}", label->is_crowd);
}

bool yoco_export_coco(const YocoDataset *dataset, const char *path, YocoBuffer *file,
                      YocoError *error) {
    size_t shared = yoco_shared_folder(dataset);
    YocoPath own = yoco_path_folder(path), way = {""};
    YocoPath images =
        yoco_path_format("%.*s.", (int)shared, dataset->count ? dataset->samples[0].path : "");
    if (yoco_path_exists(images.text) && !find_relative(own.text, images.text, &way, error))
        return false;
    yoco_buffer_print(file, "{\"info\": {\"image_folder\": ");
    yoco_json_write_string(file, way.text);
    yoco_buffer_print(file, ", \"converted_from\": \"%s\"},\n\"categories\": [", dataset->layout);
    for (size_t i = 0; i < dataset->classes.count; i++) {
        yoco_buffer_print(file, "%s\n{\"id\": %lld, \"name\": ", i ? "," : "",
                          (long long)yoco_class_id(dataset, i));
        yoco_json_write_string(file, dataset->classes.items[i]);
        yoco_buffer_print(file, "}");
    }
    yoco_buffer_print(file, "],\n\"images\": [");
    for (size_t i = 0; i < dataset->count; i++) {
        const YocoSample *sample = &dataset->samples[i];
        yoco_buffer_print(file, "%s\n{\"id\": %lld, \"file_name\": ", i ? "," : "",
                          (long long)sample->id);
        yoco_json_write_string(file, sample->path + shared);
        yoco_buffer_print(file, ", \"width\": %d, \"height\": %d}", sample->width, sample->height);
    }
    yoco_buffer_print(file, "],\n\"annotations\": [");
    size_t id = 0; // pycocotools cannot match an annotation whose id is 0
    for (const YocoSample *sample = dataset->samples; sample < dataset->samples + dataset->count;
         sample++)
        for (size_t i = 0; i < sample->label_count; i++)
            write_annotation(file, dataset, sample, &sample->labels[i], ++id);
    yoco_buffer_print(file, "]}\n");
    return yoco_buffer_check(file, error);
}

// keras-yolo3 reads whole numbers. Rounding must not make a box vanish.
static void write_keras_box(YocoBuffer *out, const YocoLabel *label) {
    YocoBox box = label->box;
    long left = lround(box.x), top = lround(box.y);
    long right = lround(box.x + box.width), bottom = lround(box.y + box.height);
    yoco_buffer_print(out, " %ld,%ld,%ld,%ld,%d", left, top, YOCO_MAX(right, left + 1),
                      YOCO_MAX(bottom, top + 1), label->class_index);
}

bool yoco_export_keras(const YocoDataset *dataset, const char *path, YocoBuffer *file,
                       YocoError *error) {
    YocoPath here, folder = yoco_path_folder(path);
    if (!find_absolute(".", &here, error))
        return false;
    for (const YocoSample *sample = dataset->samples; sample < dataset->samples + dataset->count;
         sample++) {
        YocoPath image = yoco_path_join(here.text, sample->path);
        yoco_buffer_print(file, "%s", image.text);
        for (size_t i = 0; i < sample->label_count; i++)
            if (!sample->labels[i].is_crowd)
                write_keras_box(file, &sample->labels[i]);
        yoco_buffer_print(file, "\n");
    }
    return yoco_buffer_check(file, error) && yoco_export_classes(dataset, folder.text, error);
}

bool yoco_export_classes(const YocoDataset *dataset, const char *folder, YocoError *error) {
    YocoPath path = yoco_path_join(folder, "classes.txt");
    YocoBuffer names = {0}, old = {0};
    for (size_t i = 0; i < dataset->classes.count; i++)
        yoco_buffer_print(&names, "%s\n", dataset->classes.items[i]);
    bool ok = yoco_buffer_check(&names, error);
    if (ok && !yoco_path_exists(path.text))
        ok = yoco_file_write(path.text, &names, error);
    else if (ok)
        ok = yoco_text_read(path.text, &old, error) &&
             ((names.size && strcmp(yoco_text_trim((char *)old.bytes),
                                    yoco_text_trim((char *)names.bytes)) == 0) ||
              YOCO_FAIL(error, "%s: names other classes; write to another folder", path.text));
    yoco_buffer_free(&names);
    yoco_buffer_free(&old);
    return ok;
}

size_t yoco_shared_folder(const YocoDataset *dataset) {
    size_t shared = dataset->count ? SIZE_MAX : 0;
    for (size_t i = 0; i < dataset->count; i++)
        shared =
            yoco_path_shared_folder(dataset->samples[0].path, dataset->samples[i].path, shared);
    return shared;
}

static const char *split_name(const YocoDataset *dataset) {
    return dataset->split && strcmp(dataset->split, "all") != 0 ? dataset->split : "train";
}

bool yoco_export_yaml(const YocoDataset *dataset, const char *path, YocoBuffer *file,
                      YocoError *error) {
    (void)path;
    yoco_buffer_print(file, "%s: images\nnames:\n", split_name(dataset));
    for (size_t i = 0; i < dataset->classes.count; i++) {
        yoco_buffer_print(file, "  %zu: ", i);
        yoco_json_write_string(file, dataset->classes.items[i]); // JSON is YAML
        yoco_buffer_print(file, "\n");
    }
    return yoco_buffer_check(file, error);
}

bool yoco_export_darknet(const YocoDataset *dataset, const char *path, YocoBuffer *file,
                         YocoError *error) {
    const char *split = strcmp(split_name(dataset), "train") == 0 ? "train" : "valid";
    yoco_buffer_print(file, "classes = %zu\n%s = images.txt\nnames = classes.txt\n",
                      dataset->classes.count, split);
    YocoPath folder = yoco_path_folder(path), inner = yoco_path_join(folder.text, "images");
    YocoPath list_path = yoco_path_join(folder.text, "images.txt");
    YocoStrings images = {0};
    YocoBuffer list = {0};
    bool ok = yoco_folder_images(inner.text, &images, error);
    for (size_t i = 0; i < images.count; i++)
        yoco_buffer_print(&list, "images/%s\n", yoco_path_name(images.items[i]));
    ok = ok && yoco_file_write(list_path.text, &list, error) && yoco_buffer_check(file, error);
    yoco_buffer_free(&list);
    yoco_strings_free(&images);
    return ok;
}
