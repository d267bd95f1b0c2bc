// A .tflite that yoco exported, as a network to detect with.
#ifndef YOCO_TPU_NETWORK_H
#define YOCO_TPU_NETWORK_H

#include "models/detection/network.h"
#include "tpu/tflite.h"

// Borrows the CPU's pool, but needs nothing of the model afterwards.
YocoNetwork *yoco_tflite_network(const YocoTflite *model, const YocoCpu *cpu, YocoError *error);
// The same from a file.
YocoNetwork *yoco_tflite_network_open(const char *path, const YocoCpu *cpu, YocoError *error);

#endif
