// COCO JSON: lists of images, categories and annotations that refer to each other by id.
#include "data/layouts/coco.h"

#include <math.h>

#include "data/layouts/reader.h"

typedef struct {
    YocoDatasetReader *reader;
    const char *path;
    YocoBase base;
    YocoIndex images, categories; // by id
} Coco;

bool yoco_coco_id(const YocoJsonValue *value, int64_t *id) {
    double number = yoco_json_number(value);
    bool ok = (!isnan(number) || yoco_number_parse(yoco_json_string(value), &number)) &&
              yoco_number_is_whole(number, 1 - 0x1p53, 0x1p53 - 1); // beyond, doubles skip some
    *id = ok ? (int64_t)number : 0;
    return ok;
}

void yoco_coco_write_box(YocoBuffer *out, YocoBox box) {
    const double values[] = {box.x, box.y, box.width, box.height};
    for (size_t i = 0; i < YOCO_COUNT(values); i++) {
        yoco_buffer_print(out, "%s", i ? ", " : "\"bbox\": [");
        yoco_json_write_number(out, values[i]);
    }
    yoco_buffer_print(out, "]");
}

// The key of a member that is an id, or any other string. Its bytes are NULL if it is neither.
static YocoKey id_key(const YocoJsonValue *object, const char *member, int64_t *id) {
    const YocoJsonValue *value = yoco_json_get(object, member);
    if (yoco_coco_id(value, id))
        return (YocoKey){id, sizeof *id};
    return yoco_json_string(value) ? yoco_text_key(value->string) : (YocoKey){0};
}

static void read_category(Coco *coco, const YocoJsonValue *category, YocoPlace place) {
    YocoDatasetReader *reader = coco->reader;
    int64_t id;
    YocoKey key = {&id, sizeof id};
    const char *name = yoco_json_string(yoco_json_get(category, "name"));
    if (!yoco_coco_id(yoco_json_get(category, "id"), &id) || !name ||
        yoco_index_get(&coco->categories, key) != YOCO_ABSENT) {
        YOCO_STOP(reader, "%s:%d: each category needs a \"name\", and a whole \"id\" of its own",
                  place.file, place.line);
        return;
    }
    int class_index = yoco_reader_class(reader, name, place);
    if (class_index < 0)
        return;
    reader->dataset->class_ids[class_index] = id;
    reader->ok = yoco_index_set(&coco->categories, key, (size_t)class_index, reader->error);
}

static void read_image(Coco *coco, const YocoJsonValue *image, YocoPlace place) {
    YocoDatasetReader *reader = coco->reader;
    int64_t id;
    YocoKey key = id_key(image, "id", &id);
    const char *name = yoco_json_string(yoco_json_get(image, "file_name"));
    if (!key.bytes || yoco_index_get(&coco->images, key) != YOCO_ABSENT) {
        YOCO_FAULT(reader, place, "the image '%s' needs an \"id\" of its own", name ? name : "");
        return;
    }
    YocoPath path =
        name ? yoco_base_resolve(&coco->base, name) : yoco_path_format("image %lld", (long long)id);
    double size[] = {yoco_json_number(yoco_json_get(image, "width")),
                     yoco_json_number(yoco_json_get(image, "height"))};
    size_t index = reader->count;
    yoco_reader_image(reader, path.text, size, place);
    reader->ok = reader->ok && yoco_index_set(&coco->images, key, index, reader->error);
    if (reader->ok)
        reader->drafts[index].sample.id = key.bytes == &id ? id : (int64_t)index + 1;
}

static size_t follow_id(Coco *coco, const YocoIndex *index, const YocoJsonValue *annotation,
                        const char *member, int64_t *id, YocoPlace place) {
    YocoKey key = id_key(annotation, member, id);
    size_t found = key.bytes ? yoco_index_get(index, key) : YOCO_ABSENT;
    if (found == YOCO_ABSENT && key.bytes == id)
        YOCO_FAULT(coco->reader, place, "an annotation has the unknown %s %lld", member,
                   (long long)*id);
    else if (found == YOCO_ABSENT)
        YOCO_FAULT(coco->reader, place, "an annotation has no known \"%s\"", member);
    return found;
}

static void read_annotation(Coco *coco, const YocoJsonValue *annotation, YocoPlace place) {
    YocoDatasetReader *reader = coco->reader;
    int64_t image_id, category_id;
    size_t image = follow_id(coco, &coco->images, annotation, "image_id", &image_id, place);
    size_t category =
        follow_id(coco, &coco->categories, annotation, "category_id", &category_id, place);
    if (image == YOCO_ABSENT || category == YOCO_ABSENT || reader->drafts[image].left_out)
        return;
    // Two categories with one name are one class. Exports that do this use only one of the ids.
    reader->dataset->class_ids[category] = category_id;
    if (yoco_json_number(yoco_json_get(annotation, "id")) == 0)
        YOCO_NOTE(reader, place,
                  "pycocotools scores an annotation with id 0 as missed, so its "
                  "figures will differ from ours");
    const YocoJsonValue *crowd = yoco_json_get(annotation, "iscrowd");
    const YocoJsonValue *area = yoco_json_get(annotation, "area");
    double box[4];
    if (!yoco_json_numbers(yoco_json_get(annotation, "bbox"), box, 4) || yoco_json_string(crowd) ||
        yoco_json_string(area)) {
        YOCO_FAULT(reader, place,
                   "an annotation of image %lld needs \"bbox\": [x, y, width, height]; "
                   "these, \"area\" and \"iscrowd\" are numbers without quotes",
                   (long long)image_id);
        return;
    }
    YocoLabel label = {{box[0], box[1], box[2], box[3]},
                       (int)category,
                       yoco_json_is_true(crowd),
                       .area = yoco_json_number(area)};
    yoco_reader_label(reader, &reader->drafts[image], label, place);
}

// For annotations/instances_val2017.json, the images may be in val2017/ or images/val2017/.
// yoco convert notes their folder in "info".
static YocoBase image_folders(const char *path, const YocoJsonValue *root) {
    YocoPath own = yoco_path_folder(path), above = yoco_path_folder(own.text);
    const char *noted =
        yoco_json_string(yoco_json_get(yoco_json_get(root, "info"), "image_folder"));
    const char *name = yoco_path_name(path), *underscore = strrchr(name, '_');
    YocoKey stem = yoco_path_stem(underscore ? underscore + 1 : name);
    YocoPath split = yoco_path_format("%.*s", (int)stem.size, (const char *)stem.bytes);
    YocoPath images_above = yoco_path_join(above.text, "images");
    return (YocoBase){{noted ? yoco_path_join(own.text, noted) : own, own,
                       yoco_path_join(own.text, split.text), yoco_path_join(own.text, "images"),
                       yoco_path_join(above.text, split.text),
                       yoco_path_join(images_above.text, split.text), images_above, above},
                      .count = 8};
}

static void read_each(Coco *coco, const YocoJsonValue *root, const char *key,
                      void (*read)(Coco *, const YocoJsonValue *, YocoPlace)) {
    const YocoJsonValue *list = yoco_json_get(root, key);
    if (!yoco_json_is(list, YOCO_JSON_ARRAY))
        YOCO_STOP(coco->reader, "%s: not COCO annotations: no list of \"%s\"", coco->path, key);
    for (const YocoJsonValue *item = NULL; coco->reader->ok && (item = yoco_json_next(list, item));)
        read(coco, item, (YocoPlace){coco->path, (int)item->line});
}

void yoco_read_coco(YocoDatasetReader *reader, const char *path) {
    reader->dataset->layout = "COCO JSON";
    reader->has_ids = true;
    YocoJson json = {0};
    reader->dataset->class_ids = yoco_allocate(YOCO_MAX_CLASSES, sizeof(int64_t), reader->error);
    reader->ok =
        reader->dataset->class_ids && yoco_json_read(path, "segmentation", &json, reader->error);
    Coco coco = {reader, path, .base = image_folders(path, json.root)};
    coco.base.settled = reader->options.without_images;
    read_each(&coco, json.root, "categories", read_category);
    read_each(&coco, json.root, "images", read_image);
    read_each(&coco, json.root, "annotations", read_annotation);
    yoco_index_free(&coco.images);
    yoco_index_free(&coco.categories);
    yoco_json_free(&json);
}
