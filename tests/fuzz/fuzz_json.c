// Parses any bytes as JSON, and checks that each string and number can be written and read back.
#include <stdlib.h>

#include "data/text/json.h"

static void write_and_read_back(const YocoJsonValue *value) {
    YocoBuffer out = {0};
    if (value->type == YOCO_JSON_STRING)
        yoco_json_write_string(&out, value->string);
    else
        yoco_json_write_number(&out, value->number);
    YocoJson again;
    YocoError error;
    if (!yoco_json_parse(out.bytes, out.size, &again, &error) || again.root->type != value->type ||
        (value->type == YOCO_JSON_NUMBER && again.root->number != value->number))
        abort();
    yoco_json_free(&again);
    yoco_buffer_free(&out);
}

static void walk(const YocoJsonValue *value) {
    size_t count = 0;
    for (const YocoJsonValue *child = NULL; (child = yoco_json_next(value, child)); count++)
        walk(child);
    if (value->type == YOCO_JSON_STRING || value->type == YOCO_JSON_NUMBER)
        write_and_read_back(value);
    if (value->type >= YOCO_JSON_ARRAY && count != value->count)
        abort();
    yoco_json_get(value, "bbox");
    yoco_json_numbers(value, (double[4]){0}, 4);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    YocoJson json;
    YocoError error;
    if (yoco_json_parse(bytes, size, &json, &error)) {
        walk(json.root);
        yoco_json_free(&json);
    }
    return 0;
}
