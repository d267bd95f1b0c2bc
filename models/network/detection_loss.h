// The supervised loss, as an op on the heads' raw outputs.
#ifndef YOCO_MODELS_DETECTION_LOSS_H
#define YOCO_MODELS_DETECTION_LOSS_H

#include "data/loader/loader.h"
#include "models/model.h"

typedef enum {
    YOCO_LOSS_PAPER, // the paper's Eq. 4: squared errors, one anchor for each box
    YOCO_LOSS_IOU    // overlap and cross-entropy, several anchors and cells for each box
} YocoLossKind;

// What the loss compares the outputs with. It is read at each forward pass.
typedef struct {
    YocoLossKind kind;
    const YocoDescription *description;
    const YocoExample *examples; // for the first `count` images, then for `guessed` more
    int count, guessed;
    double guess_weight; // of those further images, whose labels are a model's guesses
    // YOCO_LOSS_IOU: how far the objectness target follows the box's overlap rather than being 1.
    // No gradient flows through the target.
    double quality;
} YocoTruth;

// `outputs` has a node for each of the description's heads. Borrows `truth`. Gives [1,1,1,1].
YocoNode *yoco_detection_loss(YocoGraph *graph, YocoNode *const *outputs, YocoTruth *truth);

#endif
