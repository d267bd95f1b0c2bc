// Darknet's .weights file. Three 32-bit numbers give its version, and a fourth the images seen in
// training, in 64 bits from version 0.2 on. Then come floats, for each convolution in turn: the
// bias or shift; scale, mean and variance if it has batch norm; and the weights. All of these
// numbers are little-endian.
//
// Nothing in the file says which network it is for, so its length is the only check there is.
#ifndef YOCO_MODELS_WEIGHTS_H
#define YOCO_MODELS_WEIGHTS_H

#include "models/darknet/cfg.h"
#include "models/model.h"

enum { YOCO_WEIGHTS_MAX_BYTES = 4 * YOCO_CFG_MAX_VALUES + 20 };

// Borrows the path and the bytes.
typedef struct {
    const char *path;
    int version[3];
    uint64_t images_seen;
    const uint8_t *data; // after the header
    size_t header_size, size;
} YocoDarknetWeights;

// Errors here name the path.
bool yoco_weights_parse(const char *path, const uint8_t *bytes, size_t size,
                        YocoDarknetWeights *weights, YocoError *error);

// Fills the model from a file of one of three lengths: the whole network; the whole network with
// another number of classes, whose heads are left out; or whole layers that end before the first
// head. Sets loaded[n], unless that is NULL, for each convolution that it fills.
bool yoco_weights_load(const YocoDarknetWeights *weights, YocoModel *model, bool *loaded,
                       YocoError *error);

// Says that `network`, which has `value_count` floats, needs a file of another length.
void yoco_weights_wrong_length(const YocoDarknetWeights *weights, const char *network,
                               size_t value_count, YocoError *error);

#endif
