// JSON (RFC 8259). A document is one array of values in the order of the text: each array or
// object is followed by all that it holds. Every getter takes NULL, so look-ups can be chained:
//
//     const YocoJsonValue *images = yoco_json_get(json.root, "images");
//     for (const YocoJsonValue *image = NULL; (image = yoco_json_next(images, image));)
//         width = yoco_json_number(yoco_json_get(image, "width"));
#ifndef YOCO_DATA_JSON_H
#define YOCO_DATA_JSON_H

#include "data/text/text.h"

enum { YOCO_JSON_MAX_DEPTH = 128 };

typedef enum {
    YOCO_JSON_NULL,
    YOCO_JSON_BOOLEAN, // `number` is 0 or 1
    YOCO_JSON_NUMBER,
    YOCO_JSON_STRING,
    YOCO_JSON_ARRAY,
    YOCO_JSON_OBJECT
} YocoJsonType;

typedef struct {
    const char *key; // of an object's member, else NULL
    union {
        double number;
        const char *string;
        size_t count; // of an array's items or an object's members
    };
    uint32_t span; // how far away the next sibling is
    unsigned line : 29;
    unsigned type : 3;
} YocoJsonValue;

// Owns its values and their strings.
typedef struct {
    YocoJsonValue *root;
    YocoBuffer text;
} YocoJson;

// Errors start with the line. On failure there is nothing to free.
bool yoco_json_parse(const void *bytes, size_t size, YocoJson *json, YocoError *error);
// Members named `unwanted`, which may be NULL, are checked and dropped, to save their memory.
bool yoco_json_read(const char *path, const char *unwanted, YocoJson *json, YocoError *error);
void yoco_json_free(YocoJson *json);

bool yoco_json_is(const YocoJsonValue *value, YocoJsonType type);
// An object's member, or NULL. Of two with one key, the last counts, as in Python.
const YocoJsonValue *yoco_json_get(const YocoJsonValue *object, const char *key);
double yoco_json_number(const YocoJsonValue *value);      // NaN for any other type
const char *yoco_json_string(const YocoJsonValue *value); // NULL for any other type
bool yoco_json_is_true(const YocoJsonValue *value);       // true, or a number other than 0
// Whether `array` holds exactly `count` numbers, which are copied out.
bool yoco_json_numbers(const YocoJsonValue *array, double *numbers, size_t count);

// The item or member of `parent` after `child`, the first if `child` is NULL, or NULL at the end.
static inline const YocoJsonValue *yoco_json_next(const YocoJsonValue *parent,
                                                  const YocoJsonValue *child) {
    if (!parent)
        return NULL;
    child = child ? child + child->span : parent + 1;
    return child < parent + parent->span ? child : NULL;
}

// Appends `text` in quotes. A byte that is not UTF-8 becomes U+FFFD.
void yoco_json_write_string(YocoBuffer *out, const char *text);
// Appends a number that reads back exactly, or null for NaN and infinity.
void yoco_json_write_number(YocoBuffer *out, double value);

#endif
