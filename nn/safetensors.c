#include "nn/safetensors.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "ops/base/cursor.h"
#include "ops/base/file.h"
#include "ops/base/memory.h"
#include "ops/numbers/random.h"

enum { LONGEST_HEADER = 8 << 20, LONGEST_NAME = 256 };

// ---- fp16: a sign, 5 bits of exponent and 10 of fraction ----

// Scaling by 2^-112 moves the exponent to fp16's bias, where the top bits are the answer. Adding
// just under half of the dropped bits, plus the last kept bit, rounds ties to even.
static uint16_t to_half(float value) {
    float size = fminf(fabsf(value), 65504);
    uint32_t bits = yoco_float_bits(size * 0x1p-112f);
    uint32_t half =
        size < 0x1p-14f ? (uint32_t)rintf(size * 0x1p24f) : (bits + 0xfff + (bits >> 13 & 1)) >> 13;
    return (uint16_t)((yoco_float_bits(value) >> 16 & 0x8000) | half);
}

static float from_half(uint32_t half) {
    uint32_t bits = (half & 0x7fff) << 13;
    bits = bits >= 0x7c00u << 13 ? bits | 0x7f800000
                                 : yoco_float_bits(yoco_float_from_bits(bits) * 0x1p112f);
    return yoco_float_from_bits(bits | (half & 0x8000) << 16);
}

// ---- Writing ----

static uint64_t hash_note(uint64_t digest, const char *key, const char *text) {
    return digest + yoco_hash(yoco_hash(0, key, strlen(key)), text, strlen(text)); // in any order
}

void yoco_tensor_writer_note(YocoTensorWriter *writer, const char *key, const char *text) {
    writer->metadata.failed |= !text; // a buffer that failed has no text
    if (!text)
        return;
    yoco_buffer_print(&writer->metadata, "%s\"%s\":", writer->metadata.size ? "," : "", key);
    yoco_json_write_string(&writer->metadata, text);
    writer->digest = hash_note(writer->digest, key, text);
}

void yoco_tensor_writer_add(YocoTensorWriter *writer, const char *prefix, const char *name,
                            YocoShape shape, const float *values) {
    YocoError unused;
    YocoBuffer *out = &writer->entries;
    out->failed |= !yoco_reserve(&writer->tensors, &writer->capacity, writer->count + 1,
                                 sizeof(YocoPendingTensor), &unused);
    if (out->failed)
        return;
    size_t count = yoco_element_count(shape);
    writer->tensors[writer->count++] = (YocoPendingTensor){values, count};
    yoco_buffer_print(out, ",\"%s%s\":{\"dtype\":\"F%d\",\"shape\":[", prefix, name,
                      writer->half ? 16 : 32);
    if (yoco_pixel_count(shape) > 1)
        yoco_buffer_print(out, "%d,%d,%d,", shape.batch, shape.height, shape.width);
    uint64_t start = writer->data_size;
    writer->data_size += (uint64_t)count * (writer->half ? 2 : 4);
    yoco_buffer_print(out, "%d],\"data_offsets\":[%" PRIu64 ",%" PRIu64 "]}", shape.channels, start,
                      writer->data_size);
}

static void encode_tensors(const YocoTensorWriter *writer, uint8_t *to) {
    for (const YocoPendingTensor *tensor = writer->tensors;
         tensor < writer->tensors + writer->count; tensor++)
        for (size_t i = 0; i < tensor->count; i++) {
            uint32_t bits =
                writer->half ? to_half(tensor->values[i]) : yoco_float_bits(tensor->values[i]);
            *to++ = (uint8_t)bits;
            *to++ = (uint8_t)(bits >> 8);
            if (!writer->half) {
                *to++ = (uint8_t)(bits >> 16);
                *to++ = (uint8_t)(bits >> 24);
            }
        }
}

static void format_checksum(uint64_t digest, const uint8_t *data, size_t size, char text[17]) {
    snprintf(text, 17, "%016" PRIx64, yoco_hash(digest, data, size));
}

static void assemble(const YocoTensorWriter *writer, YocoBuffer *file) {
    yoco_buffer_extend(file, 8);
    yoco_buffer_print(file, "{\"__metadata__\":{");
    yoco_buffer_append(file, writer->metadata.bytes, writer->metadata.size);
    if (writer->checksum)
        yoco_buffer_print(file, "%s\"checksum\":\"%16s\"", writer->metadata.size ? "," : "", "");
    size_t checksum_end = file->size - 1;
    yoco_buffer_print(file, "}");
    yoco_buffer_append(file, writer->entries.bytes, writer->entries.size);
    yoco_buffer_print(file, "}%*s", (int)(7 - file->size % 8), ""); // the data starts aligned
    uint64_t header_size = file->size - 8;

    file->failed |=
        writer->metadata.failed || writer->entries.failed || writer->data_size > SIZE_MAX;
    uint8_t *data = yoco_buffer_extend(file, (size_t)writer->data_size);
    if (!data)
        return;
    for (int i = 0; i < 8; i++)
        file->bytes[i] = (uint8_t)(header_size >> 8 * i);
    encode_tensors(writer, data);
    if (writer->checksum) {
        char checksum[17];
        format_checksum(writer->digest, data, (size_t)writer->data_size, checksum);
        memcpy(file->bytes + checksum_end - 16, checksum, 16);
    }
}

bool yoco_tensor_writer_finish(YocoTensorWriter *writer, const char *path, YocoError *error) {
    YocoBuffer file = {0};
    assemble(writer, &file);
    bool ok = yoco_file_write_durably(path, &file, error);
    yoco_buffer_free(&file);
    yoco_buffer_free(&writer->metadata);
    yoco_buffer_free(&writer->entries);
    free(writer->tensors);
    *writer = (YocoTensorWriter){0};
    return ok;
}

// ---- Reading ----

static bool check_contents(const YocoTensorFile *file, YocoError *error) {
    const YocoJsonValue *root = file->header.root, *notes = yoco_json_get(root, "__metadata__");
    for (const YocoJsonValue *entry = NULL; (entry = yoco_json_next(root, entry));) {
        double range[2];
        if (entry == notes)
            continue;
        if (!yoco_json_numbers(yoco_json_get(entry, "data_offsets"), range, 2) ||
            !(range[0] >= 0 && range[0] <= range[1]))
            return YOCO_FAIL(error, "tensor %s has no valid data_offsets", entry->key);
        if (range[1] > (double)file->data_size)
            return YOCO_FAIL(error, "truncated: tensor %s ends past the end of the file",
                             entry->key);
    }
    const char *recorded = yoco_tensor_file_note(file, "checksum");
    if (!recorded)
        return true;
    uint64_t digest = 0;
    for (const YocoJsonValue *note = NULL; (note = yoco_json_next(notes, note));)
        if (yoco_json_string(note) && strcmp(note->key, "checksum") != 0)
            digest = hash_note(digest, note->key, note->string);
    char actual[17];
    format_checksum(digest, file->data, file->data_size, actual);
    return strcmp(actual, recorded) == 0 ||
           YOCO_FAIL(error, "damaged: its checksum does not match");
}

bool yoco_tensor_file_parse(const uint8_t *bytes, size_t size, YocoTensorFile *file,
                            YocoError *error) {
    *file = (YocoTensorFile){0};
    YocoCursor cursor = {.bytes = bytes, .size = size};
    uint64_t header_size = yoco_cursor_little(&cursor, 8);
    if (size <= 8 || bytes[8] != '{' || header_size > LONGEST_HEADER)
        return YOCO_FAIL(error, "not a safetensors file, or its header is over %d MB",
                         LONGEST_HEADER >> 20);
    const uint8_t *header = yoco_cursor_take(&cursor, header_size);
    if (!header)
        return YOCO_FAIL(error, "truncated inside its header");
    if (!yoco_json_parse(header, (size_t)header_size, &file->header, error))
        return YOCO_FAIL_IN(error, "header");
    file->data = bytes + cursor.position;
    file->data_size = yoco_cursor_left(&cursor);
    if (check_contents(file, error))
        return true;
    yoco_tensor_file_close(file);
    return false;
}

bool yoco_tensor_file_open(const char *path, YocoTensorFile *file, YocoError *error) {
    YocoBuffer bytes;
    if (!yoco_file_read(path, YOCO_TENSOR_FILE_MAX_BYTES, &bytes, error))
        return false;
    if (!yoco_tensor_file_parse(bytes.bytes, bytes.size, file, error)) {
        yoco_buffer_free(&bytes);
        return YOCO_FAIL_IN(error, "%s", path);
    }
    file->owned = bytes;
    return true;
}

void yoco_tensor_file_close(YocoTensorFile *file) {
    yoco_json_free(&file->header);
    yoco_buffer_free(&file->owned);
}

const char *yoco_tensor_file_note(const YocoTensorFile *file, const char *key) {
    return yoco_json_string(yoco_json_get(yoco_json_get(file->header.root, "__metadata__"), key));
}

static bool has_shape(const YocoJsonValue *stored, YocoShape shape) {
    double sizes[4] = {1, 1, 1, 1};
    return yoco_json_is(stored, YOCO_JSON_ARRAY) && stored->count <= 4 &&
           yoco_json_numbers(stored, sizes + 4 - stored->count, stored->count) &&
           sizes[0] == shape.batch && sizes[1] == shape.height && sizes[2] == shape.width &&
           sizes[3] == shape.channels;
}

bool yoco_tensor_file_read(const YocoTensorFile *file, const char *prefix, const char *name,
                           YocoShape shape, float *values, YocoError *error) {
    char key[LONGEST_NAME];
    snprintf(key, sizeof key, "%s%s", prefix, name);
    const YocoJsonValue *entry = yoco_json_get(file->header.root, key);
    const char *type = yoco_json_string(yoco_json_get(entry, "dtype"));
    double range[2];
    if (!type || !yoco_json_numbers(yoco_json_get(entry, "data_offsets"), range, 2))
        return YOCO_FAIL(error, "no tensor %s", key);
    bool single = strcmp(type, "F32") == 0, half = strcmp(type, "F16") == 0;
    if (!single && !half && strcmp(type, "BF16") != 0)
        return YOCO_FAIL(error, "tensor %s is %s, not F32, F16 or BF16", key, type);
    size_t count = yoco_element_count(shape);
    if (!has_shape(yoco_json_get(entry, "shape"), shape) ||
        range[1] - range[0] != (double)count * (single ? 4 : 2))
        return YOCO_FAIL(error, "tensor %s is not %d x %d x %d x %d", key, shape.batch,
                         shape.height, shape.width, shape.channels);

    const uint8_t *from = file->data + (size_t)range[0];
    for (size_t i = 0; single && i < count; i++, from += 4)
        values[i] =
            yoco_float_from_bits(from[0] | from[1] << 8 | from[2] << 16 | (uint32_t)from[3] << 24);
    for (size_t i = 0; !single && i < count; i++, from += 2) {
        uint32_t bits = from[0] | (uint32_t)from[1] << 8;
        values[i] = half ? from_half(bits) : yoco_float_from_bits(bits << 16);
    }
    return true;
}
