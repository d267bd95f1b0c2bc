// What the detector needs from a network, whether it is a float model or an int8 .tflite.
#ifndef YOCO_MODELS_NETWORK_H
#define YOCO_MODELS_NETWORK_H

#include "autograd/plan.h"
#include "models/model.h"

typedef struct YocoNetwork YocoNetwork;

// An implementation puts this first in a struct of its own.
struct YocoNetwork {
    const YocoDescription *description;
    int fixed_width, fixed_height; // the only input size that it takes, or 0 for any
    // Gets ready for one size, and returns the input [height, width, channels] to fill.
    float *(*prepare)(YocoNetwork *network, int height, int width, YocoError *error);
    // Runs on that input, and gives each head's raw output, valid until the next call.
    void (*run)(YocoNetwork *network, const float *outputs[YOCO_MAX_HEADS]);
    void (*free)(YocoNetwork *network);
};

// Borrows the model and the CPU's pool. It uses the weights as they are when it first meets a
// size, so make a new one after training further.
YocoNetwork *yoco_model_network(const YocoModel *model, const YocoCpu *cpu, YocoError *error);

// For profiling such a network: the plans that it holds, then NULL.
const YocoPlan *yoco_model_network_plan(const YocoNetwork *network, int index);

#endif
