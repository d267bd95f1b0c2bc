// What YOCO minimises, the paper's Eq. 6, added to a detector's graph:
//
//     loss = detection + λ1 image + λ2 instance1 + λ3 instance2 + λ4 instance3
//
// The last four are discriminators that try to tell simulated images from real ones: one from the
// backbone's last map, and one from each head's cluster means. Each sits behind a gradient
// reversal, so the step that improves it teaches the detector to fool it.
#ifndef YOCO_MODELS_OBJECTIVE_H
#define YOCO_MODELS_OBJECTIVE_H

#include "models/network/detection_loss.h"

enum { YOCO_DISCRIMINATORS = 4 };

typedef struct {
    YocoNode *total, *detection;
    int discriminator_count; // 0 without adaptation; 3 for a network with two heads
    YocoNode *domains;       // input [N,1,1,1]: 0 for a source image, 1 for a target image
    YocoNode *reversal;      // input [1,1,1,1]: the strength of the reversal
    YocoNode *features[YOCO_DISCRIMINATORS]; // what each discriminator sees
    YocoNode *logits[YOCO_DISCRIMINATORS], *losses[YOCO_DISCRIMINATORS];
} YocoObjective;

// `lambdas` is NULL for the detection loss alone. Failures are left in the model's graph.
YocoObjective yoco_objective(YocoModel *model, YocoTruth *truth, const double *lambdas,
                             float dropout);

#endif
