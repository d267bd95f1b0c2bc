// Cityscapes: leftImg8bit/SPLIT/CITY/NAME_leftImg8bit.png, and its labels at the same place under
// gtFine/. A box is drawn round an instance's visible pixels or, on request, round its polygon,
// which includes hidden parts. Groups of objects have no instances, and get no box.
#include <math.h>

#include "data/image/image.h"
#include "data/layouts/reader.h"

#define IMAGES "leftImg8bit"

// A mask's pixel is 1000 * label + instance. Labels 29 and 30, caravan and trailer, are not scored.
enum { FIRST_LABEL = 24, LABELS = 10, INSTANCES = 1000 };
static const char *const label_names[LABELS] = {
    "person", "rider", "car", "truck", "bus", NULL, NULL, "train", "motorcycle", "bicycle"};

typedef struct {
    double left, top, right, bottom;
    size_t points;
} Extent;

static void include_point(Extent *extent, double x, double y) {
    if (extent->points++ == 0)
        *extent = (Extent){x, y, x, y, 1};
    *extent = (Extent){YOCO_MIN(extent->left, x), YOCO_MIN(extent->top, y),
                       YOCO_MAX(extent->right, x), YOCO_MAX(extent->bottom, y), extent->points};
}

static void read_mask(YocoDatasetReader *reader, YocoDraft *draft, const char *path) {
    YocoPlace place = {path, 0};
    YocoImage mask = {0};
    YocoError cause;
    Extent *extents = yoco_allocate(LABELS * INSTANCES, sizeof(Extent), reader->error);
    if (!extents) {
        reader->ok = false;
        return;
    }
    if (!yoco_image_read(path, &mask, &cause))
        YOCO_FAULT_FROM(reader, cause);
    else if (mask.type != YOCO_SAMPLE_U16 || mask.channels != 1 ||
             mask.width != draft->sample.width || mask.height != draft->sample.height)
        YOCO_FAULT(reader, place, "expected a 16-bit grey mask of its image's size");
    else
        for (size_t i = 0; i < (size_t)mask.width * mask.height; i++) {
            int instance = ((const uint16_t *)mask.pixels)[i] - FIRST_LABEL * INSTANCES;
            if (instance >= 0 && instance < LABELS * INSTANCES)
                include_point(&extents[instance], (int)(i % mask.width), (int)(i / mask.width));
        }
    for (int i = 0; i < LABELS * INSTANCES; i++) {
        Extent found = extents[i];
        if (!found.points || !label_names[i / INSTANCES])
            continue;
        YocoLabel label = {
            {found.left, found.top, found.right - found.left + 1, found.bottom - found.top + 1},
            yoco_reader_class(reader, label_names[i / INSTANCES], place),
            .area = (double)found.points};
        yoco_reader_label(reader, draft, label, place);
    }
    yoco_image_free(&mask);
    free(extents);
}

static void read_polygon(YocoDatasetReader *reader, YocoDraft *draft, const YocoJsonValue *object,
                         const char *name, YocoPlace place) {
    const YocoJsonValue *points = yoco_json_get(object, "polygon");
    Extent found = {0};
    for (const YocoJsonValue *point = NULL; (point = yoco_json_next(points, point));) {
        double pair[2];
        if (!yoco_json_numbers(point, pair, 2)) {
            YOCO_FAULT(reader, (YocoPlace){place.file, (int)point->line},
                       "expected a point [x, y]");
            return;
        }
        include_point(&found, pair[0], pair[1]);
    }
    YocoBox box = {found.left, found.top, found.right - found.left, found.bottom - found.top};
    YocoLabel label = {yoco_box_clip(box, draft->sample.width, draft->sample.height),
                       yoco_reader_class(reader, name, place), .area = NAN};
    yoco_reader_label(reader, draft, label, place);
}

static void read_polygons(YocoDatasetReader *reader, YocoDraft *draft, const char *path) {
    YocoJson json;
    YocoError cause;
    if (!yoco_json_read(path, NULL, &json, &cause)) {
        YOCO_FAULT_FROM(reader, cause);
        return;
    }
    const YocoJsonValue *objects = yoco_json_get(json.root, "objects");
    if (!yoco_json_is(objects, YOCO_JSON_ARRAY))
        YOCO_FAULT(reader, (YocoPlace){path, 0}, "no list of \"objects\"");
    for (const YocoJsonValue *object = NULL; (object = yoco_json_next(objects, object));) {
        const char *name = yoco_json_string(yoco_json_get(object, "label"));
        if (!name || yoco_json_is_true(yoco_json_get(object, "deleted")))
            continue;
        for (int i = 0; i < LABELS; i++)
            if (label_names[i] && strcmp(name, label_names[i]) == 0)
                read_polygon(reader, draft, object, name, (YocoPlace){path, (int)object->line});
    }
    yoco_json_free(&json);
}

// `root_length` is that of the part of `image` before the folder of images.
static void read_image(YocoDatasetReader *reader, const char *image, int root_length) {
    const char *inner = image + root_length + strlen(IMAGES);
    const char *ending = strstr(yoco_path_name(image), "_" IMAGES);
    YocoPath labels =
        yoco_path_format("%.*sgtFine%.*s_gtFine_%s", root_length, image,
                         (int)((ending ? ending : yoco_path_extension(image)) - inner), inner,
                         reader->options.polygons ? "polygons.json" : "instanceIds.png");
    YocoDraft *draft = yoco_reader_image(reader, image, NULL, (YocoPlace){0});
    if (draft && !yoco_path_exists(labels.text))
        yoco_reader_unlabelled(reader, draft, labels.text);
    else if (draft)
        (reader->options.polygons ? read_polygons : read_mask)(reader, draft, labels.text);
}

bool yoco_read_cityscapes(YocoDatasetReader *reader, const char *path) {
    YocoPath folder = yoco_path_find(path, IMAGES);
    if (!*folder.text)
        folder = yoco_path_format("%s", path);
    YocoPath top = folder; // `path` may be one split or one city
    for (int up = 0; up < 2 && strcmp(yoco_path_name(top.text), IMAGES) != 0; up++)
        top = yoco_path_folder(top.text);
    const char *name = yoco_path_name(top.text);
    if (strcmp(name, IMAGES) != 0 || !yoco_path_is_folder(folder.text))
        return false;
    reader->dataset->layout = reader->options.polygons ? "Cityscapes polygons" : "Cityscapes masks";
    for (int i = 0; i < LABELS; i++)
        if (label_names[i])
            yoco_reader_class(reader, label_names[i], (YocoPlace){path, 0});
    YocoStrings splits = {0}, images = {0};
    yoco_reader_choose_in(reader, folder.text, "", &splits);
    for (size_t i = 0; reader->ok && i < YOCO_MAX(splits.count, 1); i++)
        reader->ok = yoco_folder_images(splits.count ? splits.items[i] : folder.text, &images,
                                        reader->error);
    for (size_t i = 0; reader->ok && i < images.count; i++)
        read_image(reader, images.items[i], (int)(name - top.text));
    yoco_strings_free(&splits);
    yoco_strings_free(&images);
    return true;
}
