// --model: opening whatever the user names as a network to detect with.
#ifndef YOCO_APPS_FILES_NETWORKS_H
#define YOCO_APPS_FILES_NETWORKS_H

#include "apps/command.h"
#include "models/detection/detector.h"
#include "tpu/runner.h"

// Rows for a command's table of flags.
// clang-format off
#define MODEL_FLAG(path)                                                                           \
    {"--model", "FILE", "a .safetensors or .tflite model (default: the shipped one)",              \
     .text = &(path)}
#define SUN_FLAG(degrees)                                                                          \
    {"--sun", "DEG", "towards the sun, clockwise from the top (default: estimated)",               \
     .number = &(degrees), .minimum = -360, .maximum = 360}
#define TILE_FLAG(side)                                                                            \
    {"--tile", "PX", "the longest side seen in one pass (default 1024)", .integer = &(side),       \
     .minimum = 96, .maximum = YOCO_MAX_SIZE}
#define OVERLAP_FLAG(share)                                                                        \
    {"--iou", "P", "boxes of a class that overlap more are one object (default 0.45)",             \
     .number = &(share), .minimum = 0.01, .maximum = 1}
// clang-format on

typedef struct {
    YocoNetwork *network;
    YocoModel *model; // NULL for a .tflite
} OpenNetwork;

// `path` is NULL for the shipped model. Opening exits on failure.
YocoModel *open_model(const char *path);
OpenNetwork open_network(const char *path, const YocoCpu *cpu);
void close_network(OpenNetwork *open);

// Whether `path`, which may be NULL, names an int8 model.
bool is_tflite(const char *path);
// Any .tflite of the ops that we run, for its raw outputs. Exits on failure.
YocoRunner *open_runner(const char *path, const YocoCpu *cpu);

#endif
