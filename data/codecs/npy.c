// A .npy file is a signature, a Python dictionary as text, and then the values:
//
//     {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
#include "data/codecs/npy.h"

#include <ctype.h>

#include "data/compress/input.h"
#include "ops/base/memory.h"

#define SIGNATURE "\x93NUMPY"

size_t yoco_array_count(const YocoArray *array) {
    size_t count = 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

void yoco_array_free(YocoArray *array) {
    free(array->values);
    *array = (YocoArray){0};
}

// What follows the key, without any opening quote. "" if the key is missing.
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool parse_type(const char *text, YocoArray *array, YocoError *error) {
    if (strspn(text, "<>|") == 1 && text[1] && isdigit((unsigned char)text[2]) &&
        !isdigit((unsigned char)text[3]) &&
        yoco_sample_type_find(text[1], 8 * (text[2] - '0'), &array->type))
        return true;
    return YOCO_FAIL(error, "the type \"%.*s\" is not an integer, float32 or float64",
                     (int)YOCO_MIN(strcspn(text, "'\""), 20), text);
}

static bool parse_shape(const char *text, YocoArray *array, YocoError *error) {
    size_t room = PTRDIFF_MAX / 8; // divided by each size, so that their product cannot overflow
    if (*text++ != '(')
        return YOCO_FAIL(error, "damaged .npy header: no shape");
    while (isdigit((unsigned char)*text)) {
        char *end;
        unsigned long long size = strtoull(text, &end, 10);
        if (array->rank == YOCO_ARRAY_MAX_RANK || size > room)
            return YOCO_FAIL(error, "too large, or more than %d axes", YOCO_ARRAY_MAX_RANK);
        array->shape[array->rank++] = (size_t)size;
        room /= (size_t)YOCO_MAX(size, 1);
        text = end + strspn(end, "L, ");
    }
    return *text == ')' || YOCO_FAIL(error, "damaged .npy header: bad shape");
}

// In Fortran order, the first index changes fastest.
static bool reverse_axes(YocoArray *array, YocoError *error) {
    size_t count = yoco_array_count(array), size = yoco_sample_size(array->type);
    uint8_t *values = yoco_allocate(count, size, error);
    if (!values)
        return false;
    for (size_t from = 0; from < count; from++) {
        size_t to = 0, rest = from;
        for (int axis = 0; axis < array->rank; rest /= array->shape[axis++])
            to = to * array->shape[axis] + rest % array->shape[axis];
        memcpy(values + to * size, (const uint8_t *)array->values + from * size, size);
    }
    free(array->values);
    array->values = values;
    return true;
}

static bool read_array(const YocoInput *input, YocoArray *array, YocoError *error) {
    YocoCursor cursor = {.bytes = input->head, .size = YOCO_INPUT_HEAD, .position = 8};
    if (memcmp(input->head, SIGNATURE, 6) != 0)
        return YOCO_FAIL(error, "not a .npy file");
    uint64_t length = yoco_cursor_little(&cursor, input->head[6] == 1 ? 2 : 4);
    char *header = (char *)yoco_input_load(input, cursor.position, length, error);
    bool ok = header && parse_type(value_of(header, "descr"), array, error) &&
              parse_shape(value_of(header, "shape"), array, error);
    size_t count = yoco_array_count(array), size = yoco_sample_size(array->type);
    if (ok)
        array->values = yoco_input_load(input, cursor.position + length, count * size, error);
    ok = ok && array->values;
    if (ok)
        yoco_samples_reorder(array->values, count, size, *value_of(header, "descr") == '>');
    ok = ok && (*value_of(header, "fortran_order") != 'T' || reverse_axes(array, error));
    free(header);
    return ok;
}

bool yoco_npy_read(const char *path, YocoArray *array, YocoError *error) {
    *array = (YocoArray){0};
    YocoInput input;
    bool ok = yoco_input_open(&input, path, error) && read_array(&input, array, error);
    yoco_input_close(&input);
    if (!ok)
        yoco_array_free(array);
    return ok || YOCO_FAIL_IN(error, "%s", path);
}

void yoco_npy_encode(const YocoArray *array, YocoBuffer *file) {
    size_t count = yoco_array_count(array), size = yoco_sample_size(array->type);
    YocoBuffer header = {0};
    yoco_buffer_print(&header, "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                      size == 1 ? '|' : '<', yoco_sample_kind(array->type), size);
    for (int axis = 0; axis < array->rank; axis++)
        yoco_buffer_print(&header, "%zu, ", array->shape[axis]);
    yoco_buffer_print(&header, "), }%*s\n", (int)(63 - (header.size + 14) % 64), "");
    yoco_buffer_append(file, SIGNATURE "\1\0", 8);
    yoco_buffer_little(file, header.size, 2);
    yoco_buffer_append(file, header.bytes, header.size); // padded so that the values are aligned
    yoco_buffer_append(file, array->values, count * size);
    file->failed |= header.failed;
    if (!file->failed)
        yoco_samples_reorder(file->bytes + file->size - count * size, count, size, false);
    yoco_buffer_free(&header);
}

bool yoco_npy_write(const char *path, const YocoArray *array, YocoError *error) {
    YocoBuffer file = {0};
    yoco_npy_encode(array, &file);
    bool ok = yoco_file_write(path, &file, error);
    yoco_buffer_free(&file);
    return ok;
}
