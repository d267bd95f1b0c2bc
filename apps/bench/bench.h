// What the benchmarks share: choosing by name, timing and reporting.
#ifndef YOCO_APPS_BENCH_H
#define YOCO_APPS_BENCH_H

#include "apps/command.h"
#include "ops/simd/dispatch.h"

typedef struct {
    YocoCpu cpu;
    const YocoStrings *filters; // none means all
    double seconds;             // to spend on each; 0 leaves it to the benchmark
    bool quiet;                 // standard output is taken by the JSON
    bool profiles;              // also say where a network's time goes
    double peak, bandwidth;     // of this machine, in operations and bytes a second
    YocoBuffer json;
    size_t reported;
} Bench;

typedef struct {
    const char *name, *algorithm;
    double seconds;
    double operations;      // by the definition; 0 if that means nothing here
    double done_operations; // by the algorithm
    double bytes;           // the least that it must move
} Measurement;

// Whether some filter is part of `name`.
bool bench_wants(const Bench *bench, const char *name);

// The median time of `work`, run for about `seconds` after a run to warm up.
double bench_time(const Bench *bench, double seconds, void (*work)(void *context), void *context);

void bench_report(Bench *bench, Measurement measurement);

// `count` new floats between -1 and 1.
float *bench_floats(size_t count);

// The groups, in the order that they run.
void bench_machine(Bench *bench);
void bench_layers(Bench *bench);
void bench_networks(Bench *bench);
void bench_others(Bench *bench);
void bench_int8(Bench *bench);

// Loops that do nothing but arithmetic, and nothing but read.
typedef struct {
    double (*compute)(bool bf16, float *sink); // returns the operations done
    float (*read)(const float *values, size_t count);
} MachineKernels;
YOCO_SIMD_DECLARE(MachineKernels, machine_kernels);

#endif
