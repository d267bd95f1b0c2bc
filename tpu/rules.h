// What the Edge TPU's compiler would make of a model, by Coral's published requirements and by
// people's compiler logs. The compiler is closed, so this is a forecast: it also turns down some
// large tensors, by rules that are not public.
#ifndef YOCO_TPU_RULES_H
#define YOCO_TPU_RULES_H

#include "tpu/tflite.h"

enum { YOCO_TPU_CACHE_BYTES = 7 << 20 }; // what is left for weights, of the chip's 8 MB

typedef struct {
    bool is_mapped;
    const char *reason; // why not; or, if it is mapped, a condition that we cannot check, or ""
    uint64_t constant_bytes;
    bool is_cached; // else its constants travel to the chip for each image
} YocoTpuVerdict;

typedef struct {
    YocoTpuVerdict *ops; // one for each of the model's; release with free()
    size_t mapped;
    bool is_compiled;
    uint64_t cached_bytes, streamed_bytes;
} YocoTpuReport;

bool yoco_tpu_check(const YocoTflite *model, YocoTpuReport *report, YocoError *error);

#endif
