// NumPy's .npy files: one array of any shape.
#ifndef YOCO_DATA_NPY_H
#define YOCO_DATA_NPY_H

#include "data/image/sample.h"

enum { YOCO_ARRAY_MAX_RANK = 8 };

// The last index changes fastest, and the values are in this machine's byte order.
typedef struct {
    YocoSampleType type;
    int rank;
    size_t shape[YOCO_ARRAY_MAX_RANK];
    void *values;
} YocoArray;

size_t yoco_array_count(const YocoArray *array);

// Takes either byte order, and Fortran order too. Release the result with yoco_array_free.
bool yoco_npy_read(const char *path, YocoArray *array, YocoError *error);
void yoco_array_free(YocoArray *array);

// Appends a file to `file`, or writes one. It is little-endian on every machine.
void yoco_npy_encode(const YocoArray *array, YocoBuffer *file);
bool yoco_npy_write(const char *path, const YocoArray *array, YocoError *error);

#endif
