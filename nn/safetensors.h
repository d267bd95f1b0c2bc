// The safetensors file format: 8 bytes giving the length of a JSON header, the header, then the
// tensors' little-endian bytes. The header also holds metadata, a map from text to text.
#ifndef YOCO_NN_SAFETENSORS_H
#define YOCO_NN_SAFETENSORS_H

#include "data/text/json.h"
#include "ops/base/memory.h"
#include "ops/tensor.h"

// ---- Writing: start from {0}, add things, then finish ----

typedef struct {
    const float *values; // borrowed until the file is finished
    size_t count;
} YocoPendingTensor;

typedef struct {
    bool half;     // store fp16, not fp32
    bool checksum; // add a digest of everything, which yoco_tensor_file_open then checks
    YocoBuffer metadata, entries;
    YocoPendingTensor *tensors;
    size_t count, capacity;
    uint64_t data_size, digest;
} YocoTensorWriter;

void yoco_tensor_writer_note(YocoTensorWriter *writer, const char *key, const char *text);
// Stores "<prefix><name>". A shape of [1,1,1,C] is stored as [C].
void yoco_tensor_writer_add(YocoTensorWriter *writer, const char *prefix, const char *name,
                            YocoShape shape, const float *values);
// Writes the file whole and durably, and frees the writer either way.
bool yoco_tensor_writer_finish(YocoTensorWriter *writer, const char *path, YocoError *error);

// ---- Reading ----

#define YOCO_TENSOR_FILE_MAX_BYTES ((size_t)YOCO_MIN(SIZE_MAX / 2, 8ull << 30))

typedef struct {
    YocoBuffer owned; // the file's bytes, if it was read from a path
    YocoJson header;
    const uint8_t *data;
    size_t data_size;
} YocoTensorFile;

// Errors from open name the path. Parse borrows `bytes`. After either fails, nothing is held.
bool yoco_tensor_file_open(const char *path, YocoTensorFile *file, YocoError *error);
bool yoco_tensor_file_parse(const uint8_t *bytes, size_t size, YocoTensorFile *file,
                            YocoError *error);
void yoco_tensor_file_close(YocoTensorFile *file);

// A metadata entry, or NULL.
const char *yoco_tensor_file_note(const YocoTensorFile *file, const char *key);

// Fills `values` from "<prefix><name>", which must be F32, F16 or BF16 and of this shape, give or
// take leading dimensions of 1.
bool yoco_tensor_file_read(const YocoTensorFile *file, const char *prefix, const char *name,
                           YocoShape shape, float *values, YocoError *error);

#endif
