// What the reader and the writer must agree on: the slots of the tables in TFLite's schema.fbs.
#ifndef YOCO_TPU_SCHEMA_H
#define YOCO_TPU_SCHEMA_H

#include "tpu/tflite.h"

#define TFLITE_IDENTIFIER "TFL3"
#define DESCRIPTION_KEY "yoco"
enum { SCHEMA_VERSION = 3 };

enum {
    MODEL_VERSION,
    MODEL_CODES,
    MODEL_SUBGRAPHS,
    MODEL_AUTHOR,
    MODEL_BUFFERS,
    MODEL_METADATA = 6
};
enum { CODE_OLD_NUMBER, CODE_CUSTOM_NAME, CODE_VERSION, CODE_NUMBER };
enum { SUBGRAPH_TENSORS, SUBGRAPH_INPUTS, SUBGRAPH_OUTPUTS, SUBGRAPH_OPS, SUBGRAPH_NAME };
enum {
    TENSOR_SHAPE,
    TENSOR_TYPE,
    TENSOR_BUFFER,
    TENSOR_NAME,
    TENSOR_QUANTISATION,
    TENSOR_SPARSITY = 6,
    TENSOR_OPEN_SHAPE
};
enum { QUANTISATION_SCALES = 2, QUANTISATION_ZERO_POINTS, QUANTISATION_AXIS = 6 };
enum { OP_CODE, OP_INPUTS, OP_OUTPUTS, OP_OPTIONS_TYPE, OP_OPTIONS };
enum { BUFFER_DATA };
enum { METADATA_NAME, METADATA_BUFFER };

// An op's table of options: its number in the schema's union, and what each slot holds.
typedef struct {
    int code, type, count;
    YocoTfliteOption slots[YOCO_FLAT_SLOTS];
} YocoOptionsTable;

// NULL for an op whose options we do not know.
const YocoOptionsTable *yoco_tflite_options_table(int code);

#endif
