// What computing runs on: threads, an instruction set and a precision.
#ifndef YOCO_OPS_CPU_H
#define YOCO_OPS_CPU_H

#include <stdint.h>

#include "ops/threads/pool.h"

typedef enum {
    YOCO_ISA_PORTABLE,
    YOCO_ISA_NEON,
    YOCO_ISA_AVX2,
    YOCO_ISA_AVX512,
    YOCO_ISA_COUNT
} YocoIsa;

typedef enum { YOCO_FP32, YOCO_BF16 } YocoPrecision;

// {0} is valid: one thread, plain C, fp32.
typedef struct {
    YocoPool *pool;
    YocoIsa isa;
    YocoPrecision precision;
} YocoCpu;

const char *yoco_isa_name(YocoIsa isa);
bool yoco_isa_supported(YocoIsa isa);
bool yoco_isa_has_bf16(YocoIsa isa);
YocoIsa yoco_isa_best(void);

// The cores and the bytes of memory that this process may use: the machine's, or less under ulimit,
// in a container or in a batch job.
int yoco_core_count(void);
uint64_t yoco_memory_size(int threads);

// What Linux's control groups allow a process, which is how Docker, Kubernetes and Slurm set
// limits. `list` is the file that names its groups, and `mount` the folder that holds them.
// Infinite where there is no limit, as on other systems.
typedef struct {
    double cores, bytes;
} YocoLimits;
YocoLimits yoco_group_limits(const char *list, const char *mount);

// Seconds on a clock that only goes forward.
double yoco_seconds(void);

#endif
