// The machine's own limits: arithmetic from registers, and reading from memory.
#include <stdio.h>

#include "apps/bench/bench.h"
#include "ops/base/memory.h"

enum { ITEMS = 256, FLOATS_AN_ITEM = 1 << 18 }; // 256 MB in all: beyond the cache

typedef struct {
    const YocoCpu *cpu;
    const float *values; // NULL for arithmetic
    size_t items;
    double operations[ITEMS];
} Probe;

static void probe_item(void *context, size_t item, int worker) {
    (void)worker;
    Probe *probe = context;
    const MachineKernels *kernels = YOCO_SIMD_PICK(probe->cpu->isa, machine_kernels);
    float sink = 0.5f;
    probe->operations[item] =
        probe->values ? kernels->read(probe->values + item * FLOATS_AN_ITEM, FLOATS_AN_ITEM)
                      : kernels->compute(probe->cpu->precision == YOCO_BF16, &sink);
}

static void run_probe(void *context) {
    Probe *probe = context;
    yoco_parallel_for(probe->cpu->pool, probe->items, probe_item, probe);
}

void bench_machine(Bench *bench) {
    const Bench briefly = {0};
    int threads = yoco_pool_threads(bench->cpu.pool);
    Probe probe = {&bench->cpu, .items = YOCO_MIN(16 * (size_t)threads, ITEMS)};
    double seconds = bench_time(&briefly, 0.1, run_probe, &probe);
    bench->peak = probe.operations[0] * (double)probe.items / seconds;

    float *values = bench_floats((size_t)ITEMS * FLOATS_AN_ITEM);
    probe = (Probe){&bench->cpu, values, .items = ITEMS};
    bench->bandwidth = (double)ITEMS * FLOATS_AN_ITEM * sizeof(float) /
                       bench_time(&briefly, 0.1, run_probe, &probe);
    free(values);

    const char *isa = yoco_isa_name(bench->cpu.isa),
               *precision = bench->cpu.precision == YOCO_BF16 ? "bf16" : "fp32";
    if (!bench->quiet)
        printf("%s, %s, %d threads: peak %.0f GFLOP/s, memory %.1f GB/s\n\n", isa, precision,
               threads, bench->peak / 1e9, bench->bandwidth / 1e9);
    yoco_buffer_print(&bench->json,
                      "{\"isa\": \"%s\", \"precision\": \"%s\", \"threads\": %d, \"peak_gflops\": "
                      "%.5g, \"memory_gb_per_second\": %.4g, \"results\": [",
                      isa, precision, threads, bench->peak / 1e9, bench->bandwidth / 1e9);
}
