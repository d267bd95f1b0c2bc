// Counting cores and memory is beyond strict POSIX, so ask each system for its own names.
#undef _XOPEN_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include "ops/base/cpu.h"

#include <sched.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "ops/base/memory.h"

const char *yoco_isa_name(YocoIsa isa) {
    static const char *const names[] = {"portable", "neon", "avx2", "avx512"};
    return names[isa];
}

bool yoco_isa_supported(YocoIsa isa) {
#if defined(__x86_64__)
    if (isa == YOCO_ISA_AVX2)
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == YOCO_ISA_AVX512)
        return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl");
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
    if (isa == YOCO_ISA_NEON)
        return true;
#endif
    return isa == YOCO_ISA_PORTABLE;
}

bool yoco_isa_has_bf16(YocoIsa isa) {
#if defined(__x86_64__)
    return isa == YOCO_ISA_AVX512 && __builtin_cpu_supports("avx512bf16");
#else
    (void)isa;
    return false;
#endif
}

YocoIsa yoco_isa_best(void) {
    int isa = YOCO_ISA_COUNT - 1;
    while (!yoco_isa_supported((YocoIsa)isa))
        isa--;
    return (YocoIsa)isa;
}

int yoco_core_count(void) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed; // taskset and Slurm narrow this
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = CPU_COUNT(&allowed);
#endif
    return (int)YOCO_CLAMP(cores, 1, YOCO_MAX_THREADS);
}

uint64_t yoco_memory_size(void) {
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < bytes)
        bytes = limit.rlim_cur;
    return YOCO_MIN(bytes, SIZE_MAX);
}

double yoco_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
