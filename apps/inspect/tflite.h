// `yoco inspect` for a .tflite: each op as the Edge TPU's compiler would take it, and the memory.
#ifndef YOCO_APPS_INSPECT_TFLITE_H
#define YOCO_APPS_INSPECT_TFLITE_H

#include "tpu/rules.h"

// Exits on failure.
void inspect_tflite(const char *path);

// All of that but the list of ops.
void print_tflite_summary(const YocoTflite *model, const YocoTpuReport *report);

#endif
