// Safetensors files: round trips, every fp16 value, and damage.
#include "nn/safetensors.h"
#include "ops/base/file.h"
#include "tests/check.h"

static const YocoShape KERNEL = {3, 3, 2, 5}, ROW = {1, 1, 1, 5};
static const char NOTE[] = "two \"lines\"\n\\ of text, café";

static YocoBuffer sample_file(const float *values) {
    YocoTensorWriter writer = {.checksum = true};
    yoco_tensor_writer_note(&writer, "note", NOTE);
    yoco_tensor_writer_add(&writer, "layer.", "weight", KERNEL, values);
    yoco_tensor_writer_add(&writer, "", "bias", ROW, values + 7);
    YocoBuffer bytes;
    REQUIRE(yoco_tensor_writer_finish(&writer, "sample", &error));
    REQUIRE(yoco_file_read("sample", 1 << 20, &bytes, &error));
    return bytes;
}

static void tensors_and_notes_come_back(void) {
    float *values = random_floats(&(YocoRandom){1}, 90), read[90];
    YocoBuffer bytes = sample_file(values);
    YocoTensorFile file;
    REQUIRE(yoco_tensor_file_open("sample", &file, &error));
    CHECK(file.data_size == 95 * sizeof(float) && (bytes.size - file.data_size) % 8 == 0);
    CHECK(strcmp(yoco_tensor_file_note(&file, "note"), NOTE) == 0);
    CHECK(!yoco_tensor_file_note(&file, "other"));
    CHECK(yoco_tensor_file_read(&file, "", "layer.weight", KERNEL, read, &error));
    CHECK(relative_error(read, values, 90) == 0);
    CHECK(yoco_tensor_file_read(&file, "", "bias", ROW, read, &error));
    CHECK(relative_error(read, values + 7, 5) == 0);
    CHECK_FAILS(yoco_tensor_file_read(&file, "", "scale", ROW, read, &error), "no tensor scale");
    CHECK_FAILS(
        yoco_tensor_file_read(&file, "layer.", "weight", (YocoShape){3, 3, 5, 2}, read, &error),
        "is not 3 x 3 x 5 x 2");
    yoco_tensor_file_close(&file);
    yoco_buffer_free(&bytes);
    free(values);
}

static bool parses(const uint8_t *bytes, size_t size) {
    YocoTensorFile file;
    bool ok = yoco_tensor_file_parse(bytes, size, &file, &error);
    if (ok)
        yoco_tensor_file_close(&file);
    return ok;
}

static void every_truncation_and_changed_value_is_noticed(void) {
    float *values = random_floats(&(YocoRandom){1}, 90);
    YocoBuffer file = sample_file(values);
    for (size_t size = 0; size < file.size; size++)
        CHECK_FAILS(parses(file.bytes, size), size > 8 ? "truncated" : "not a safetensors file");
    for (size_t i = file.size - 95 * sizeof(float); i < file.size; i++) {
        file.bytes[i] ^= 1 << i % 8;
        CHECK_FAILS(parses(file.bytes, file.size), "checksum");
        file.bytes[i] ^= 1 << i % 8;
    }
    CHECK(parses(file.bytes, file.size));
    *strstr((char *)file.bytes + 8, "lines") = 'L';
    CHECK_FAILS(parses(file.bytes, file.size), "checksum");
    CHECK_FAILS(yoco_tensor_file_open("absent", &(YocoTensorFile){0}, &error), "absent");
    yoco_buffer_free(&file);
    free(values);
}

// IEEE 754's binary16, for the codes of finite numbers from 0 up.
static float half_value(int code) {
    return code < 1024 ? ldexpf(code, -24) : ldexpf(1024 + code % 1024, code / 1024 - 25);
}

// For each code: its value, the negative, and the points at and beside halfway to the next.
static void every_half_is_exact_and_ties_round_to_even(void) {
    enum { CODES = 0x7c00, KINDS = 5 };
    static float values[CODES][KINDS], read[CODES][KINDS];
    for (int code = 0; code < CODES; code++) {
        float value = half_value(code),
              tie = (value + half_value(YOCO_MIN(code + 1, CODES - 1))) / 2;
        float row[] = {value, -value, nextafterf(tie, 0), tie, nextafterf(tie, 65504)};
        memcpy(values[code], row, sizeof row);
    }
    YocoShape shape = {1, 1, CODES, KINDS};
    YocoTensorWriter writer = {.half = true};
    YocoTensorFile file;
    yoco_tensor_writer_add(&writer, "", "all", shape, (float *)values);
    REQUIRE(yoco_tensor_writer_finish(&writer, "halves", &error));
    REQUIRE(yoco_tensor_file_open("halves", &file, &error));
    REQUIRE(yoco_tensor_file_read(&file, "", "all", shape, (float *)read, &error));
    int wrong = 0;
    const uint8_t *stored = file.data;
    for (int code = 0; code < CODES; code++) {
        int next = YOCO_MIN(code + 1, CODES - 1);
        int expected[] = {code, code | 0x8000, code, code % 2 ? next : code, next};
        for (int i = 0; i < KINDS; i++, stored += 2)
            wrong += stored[0] + 256 * stored[1] != expected[i] ||
                     read[code][i] != (i == 1 ? -1 : 1) * half_value(expected[i] & 0x7fff);
    }
    CHECK(wrong == 0);
    yoco_tensor_file_close(&file);
}

static void other_writers_types_are_read_or_refused_by_name(void) {
    static const char header[] =
        "{\"b\": {\"shape\": [1, 2], \"dtype\": \"BF16\", \"data_offsets\": [0, 4]},"
        " \"i\": {\"shape\": [2], \"dtype\": \"I16\", \"data_offsets\": [4, 8]}}";
    YocoBuffer bytes = {0};
    yoco_buffer_little(&bytes, strlen(header), 8);
    yoco_buffer_print(&bytes, "%s", header);
    yoco_buffer_little(&bytes, 0xc0203f80, 8);
    YocoTensorFile file;
    float read[2];
    YocoShape pair = {1, 1, 1, 2};
    REQUIRE(yoco_tensor_file_parse(bytes.bytes, bytes.size, &file, &error));
    CHECK(yoco_tensor_file_read(&file, "", "b", pair, read, &error) && read[0] == 1 &&
          read[1] == -2.5f);
    CHECK_FAILS(yoco_tensor_file_read(&file, "", "i", pair, read, &error), "I16");
    yoco_tensor_file_close(&file);
    yoco_buffer_free(&bytes);
}

int main(void) {
    RUN(tensors_and_notes_come_back);
    RUN(every_truncation_and_changed_value_is_noticed);
    RUN(every_half_is_exact_and_ties_round_to_even);
    RUN(other_writers_types_are_read_or_refused_by_name);
}
