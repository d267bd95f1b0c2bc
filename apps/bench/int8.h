#ifndef YOCO_APPS_BENCH_INT8_H
#define YOCO_APPS_BENCH_INT8_H

#include "apps/bench/bench.h"

// Times each name of the form int8/FILE.tflite.
void bench_int8(Bench *bench);

#endif
