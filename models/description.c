#include "models/description.h"

#include <string.h>

#include "data/text/json.h"
#include "ops/numbers/maths.h"

const char *const yoco_fit_names[] = {"native", "letterbox", "stretch", NULL};
const char *const yoco_normalisation_names[] = {"none", "image", "imagenet", NULL};

int yoco_find_name(const char *const *names, const char *word) {
    for (int i = 0; word && names[i]; i++)
        if (strcmp(names[i], word) == 0)
            return i;
    return -1;
}

// The centre is an offset within reach of its cell, and the size a multiple of the anchor's.
YocoBox yoco_decode_box(const YocoHead *head, int anchor, int row, int column, const float *raw) {
    const double largest_exponent = 12; // keeps an untrained network's boxes finite
    return yoco_box_around(
        (column + 0.5 + head->reach * (yoco_sigmoid(raw[YOCO_X]) - 0.5)) * head->stride,
        (row + 0.5 + head->reach * (yoco_sigmoid(raw[YOCO_Y]) - 0.5)) * head->stride,
        head->anchors[anchor][0] * yoco_exp(fmin(raw[YOCO_WIDTH], largest_exponent)),
        head->anchors[anchor][1] * yoco_exp(fmin(raw[YOCO_HEIGHT], largest_exponent)));
}

static void write_head(const YocoHead *head, YocoBuffer *json) {
    yoco_buffer_print(json, "{\"stride\":%d,\"reach\":%.9g,\"anchors\":[", head->stride,
                      head->reach);
    for (int i = 0; i < head->anchor_count; i++)
        yoco_buffer_print(json, "%s[%.9g,%.9g]", i ? "," : "", head->anchors[i][0],
                          head->anchors[i][1]);
    yoco_buffer_print(json, "]}");
}

void yoco_description_write(const YocoDescription *description, YocoBuffer *json) {
    yoco_buffer_print(json, "{\"classes\":[");
    for (size_t i = 0; i < description->classes.count; i++) {
        yoco_buffer_print(json, "%s", i ? "," : "");
        yoco_json_write_string(json, description->classes.items[i]);
    }
    yoco_buffer_print(json,
                      "],\"width\":%d,\"height\":%d,\"channels\":%d,\"fit\":\"%s\","
                      "\"normalise\":\"%s\",\"sun_on_left\":%s,",
                      description->width, description->height, description->channels,
                      yoco_fit_names[description->fit],
                      yoco_normalisation_names[description->normalisation],
                      description->sun_on_left ? "true" : "false");
    if (description->black != description->white)
        yoco_buffer_print(json, "\"stretch\":[%.17g,%.17g],", description->black,
                          description->white);
    yoco_buffer_print(json, "\"heads\":[");
    for (int i = 0; i < description->head_count; i++) {
        yoco_buffer_print(json, "%s", i ? "," : "");
        write_head(&description->heads[i], json);
    }
    yoco_buffer_print(json, "]}");
}

// A whole number from 1 to `most`, or 0.
static int whole(const YocoJsonValue *object, const char *key, int most) {
    double value = yoco_json_number(yoco_json_get(object, key));
    return value >= 1 && value <= most && value == floor(value) ? (int)value : 0;
}

static const YocoJsonValue *list(const YocoJsonValue *object, const char *key, size_t most) {
    const YocoJsonValue *array = yoco_json_get(object, key);
    return yoco_json_is(array, YOCO_JSON_ARRAY) && array->count >= 1 && array->count <= most ? array
                                                                                             : NULL;
}

static bool parse_head(const YocoJsonValue *json, YocoHead *head) {
    head->stride = whole(json, "stride", YOCO_MAX_SIZE);
    head->reach = yoco_json_number(yoco_json_get(json, "reach"));
    const YocoJsonValue *anchors = list(json, "anchors", YOCO_MAX_ANCHORS);
    for (const YocoJsonValue *pair = NULL; (pair = yoco_json_next(anchors, pair));) {
        double *size = head->anchors[head->anchor_count++];
        if (!yoco_json_numbers(pair, size, 2) ||
            !(fmin(size[0], size[1]) > 0 && fmax(size[0], size[1]) < 1e6))
            return false;
    }
    return anchors && head->stride && head->reach >= 1 && head->reach <= 4;
}

static bool parse_fields(const YocoJsonValue *root, YocoDescription *description,
                         YocoError *error) {
    const YocoJsonValue *classes = list(root, "classes", YOCO_MAX_CLASSES),
                        *heads = list(root, "heads", YOCO_MAX_HEADS);
    if (!classes || !heads)
        return YOCO_FAIL(error, "needs 1 to %d classes and 1 to %d heads", YOCO_MAX_CLASSES,
                         YOCO_MAX_HEADS);
    for (const YocoJsonValue *name = NULL; (name = yoco_json_next(classes, name));) {
        if (!yoco_json_string(name))
            return YOCO_FAIL(error, "a class name is not text");
        if (!yoco_strings_add(&description->classes, name->string, error))
            return false;
    }
    for (const YocoJsonValue *head = NULL; (head = yoco_json_next(heads, head));)
        if (!parse_head(head, &description->heads[description->head_count++]))
            return YOCO_FAIL(error, "head %d has a bad stride, reach or anchor",
                             description->head_count);

    description->width = whole(root, "width", YOCO_MAX_SIZE);
    description->height = whole(root, "height", YOCO_MAX_SIZE);
    description->channels = whole(root, "channels", 3);
    if (description->width < YOCO_SIZE_STEP || description->height < YOCO_SIZE_STEP ||
        description->channels % 2 == 0)
        return YOCO_FAIL(error, "the input must be %d to %d px, with 1 or 3 channels",
                         YOCO_SIZE_STEP, YOCO_MAX_SIZE);
    int fit = yoco_find_name(yoco_fit_names, yoco_json_string(yoco_json_get(root, "fit")));
    int normalisation = yoco_find_name(yoco_normalisation_names,
                                       yoco_json_string(yoco_json_get(root, "normalise")));
    const YocoJsonValue *sun = yoco_json_get(root, "sun_on_left");
    if (fit < 0 || normalisation < 0 || !yoco_json_is(sun, YOCO_JSON_BOOLEAN))
        return YOCO_FAIL(error, "fit, normalise or sun_on_left is missing or unknown");
    const YocoJsonValue *stretch = yoco_json_get(root, "stretch");
    double ends[2] = {0, 0};
    if (stretch &&
        !(yoco_json_numbers(stretch, ends, 2) && ends[0] < ends[1] && isfinite(ends[1] - ends[0])))
        return YOCO_FAIL(error, "stretch is not two rising numbers");
    description->black = ends[0];
    description->white = ends[1];
    description->fit = (YocoFit)fit;
    description->normalisation = (YocoNormalisation)normalisation;
    description->sun_on_left = sun->number != 0;
    return true;
}

bool yoco_description_parse(const char *json, size_t size, YocoDescription *description,
                            YocoError *error) {
    *description = (YocoDescription){0};
    YocoJson document;
    if (!yoco_json_parse(json, size, &document, error))
        return YOCO_FAIL_IN(error, "description");
    bool ok = parse_fields(document.root, description, error);
    yoco_json_free(&document);
    if (!ok)
        yoco_description_free(description);
    return ok || YOCO_FAIL_IN(error, "description");
}

void yoco_description_free(YocoDescription *description) {
    yoco_strings_free(&description->classes);
}
