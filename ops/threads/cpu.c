// Counting cores and memory is beyond strict POSIX, so ask each system for its own names.
#undef _XOPEN_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include "ops/threads/cpu.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "ops/base/memory.h"

enum { LONGEST_PATH = 4096 };

// ---- Instruction sets ----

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

// ---- Cores and memory ----

// The `index`-th word of a small file. "max", -1 and a missing file all mean no limit.
static double read_limit(const char *folder, const char *name, int index) {
    char path[LONGEST_PATH + 32], line[64] = "", *next = line;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return INFINITY;
    double value = 0;
    for (int i = fgets(line, sizeof line, file) ? 0 : index + 1; i <= index; i++)
        value = strtod(next, &next);
    fclose(file);
    return value > 0 ? value : INFINITY;
}

// Each limit has one name in version 2 of control groups and another in version 1. A CPU limit is
// a time that may be used in each period.
static void narrow_to_group(YocoLimits *limits, const char *folder) {
    limits->bytes = fmin(limits->bytes, read_limit(folder, "memory.max", 0));
    limits->bytes = fmin(limits->bytes, read_limit(folder, "memory.limit_in_bytes", 0));
    double time = read_limit(folder, "cpu.max", 0);
    if (isfinite(time))
        limits->cores = fmin(limits->cores, time / read_limit(folder, "cpu.max", 1));
    time = read_limit(folder, "cpu.cfs_quota_us", 0);
    if (isfinite(time))
        limits->cores = fmin(limits->cores, time / read_limit(folder, "cpu.cfs_period_us", 0));
}

// Each line of the list is "number:controllers:path". The limits of a group's parents hold too.
YocoLimits yoco_group_limits(const char *list, const char *mount) {
    YocoLimits limits = {INFINITY, INFINITY};
    FILE *file = fopen(list, "r");
    if (!file)
        return limits;
    for (char line[LONGEST_PATH], folder[LONGEST_PATH]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':'),
             *path = controllers ? strchr(++controllers, ':') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        if (*controllers && !strstr(controllers, "memory") && !strstr(controllers, "cpu"))
            continue;
        if (snprintf(folder, sizeof folder, "%s/%s%s/", mount, controllers, path) >= LONGEST_PATH)
            continue;
        for (char *slash; (slash = strrchr(folder + strlen(mount) + 1, '/'));) {
            *slash = '\0';
            narrow_to_group(&limits, folder);
        }
    }
    fclose(file);
    return limits;
}

static YocoLimits own_group_limits(void) {
    return yoco_group_limits("/proc/self/cgroup", "/sys/fs/cgroup");
}

int yoco_core_count(void) {
    double cores = (double)sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed; // taskset and Slurm narrow this
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = CPU_COUNT(&allowed);
#endif
    cores = fmin(cores, ceil(own_group_limits().cores));
    return (int)YOCO_CLAMP(cores, 1, YOCO_MAX_THREADS);
}

static double resource_limit(int resource) {
    struct rlimit limit;
    bool limited = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return limited ? (double)limit.rlim_cur : INFINITY;
}

// ulimit counts addresses, used or not. Each further thread takes 8 MB of them for its stack, and
// glibc sets aside 64 MB for its allocations.
uint64_t yoco_memory_size(int threads) {
    double addresses = resource_limit(RLIMIT_DATA);
#ifdef RLIMIT_AS // OpenBSD has none
    addresses = fmin(addresses, resource_limit(RLIMIT_AS));
#endif
    addresses -= (threads - 1) * (double)(72 << 20);
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    bytes = fmin(fmin(bytes, own_group_limits().bytes), addresses);
    return (uint64_t)YOCO_CLAMP(bytes, 0, (double)PTRDIFF_MAX);
}

double yoco_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
