// For programs that run on one thread, where allocations come in a fixed order.
#include "tests/full/failing.h"

#include <errno.h>
#include <stdio.h>

static long seen, doomed = -1;
static bool announces;

void fail_allocation(long number) {
    seen = 0;
    doomed = number;
}

bool allocation_has_failed(void) {
    return doomed > 0 && seen >= doomed;
}

static bool fails_now(void) {
    if (doomed < 0) {
        const char *number = getenv("FAIL_ALLOCATION");
        doomed = number ? strtol(number, NULL, 10) : 0;
        announces = true;
    }
    if (++seen == doomed && announces)
        fputs("failing on purpose\n", stderr);
    return seen == doomed;
}

void *failing_calloc(size_t count, size_t size) {
    return fails_now() ? NULL : calloc(count, size);
}

void *failing_realloc(void *memory, size_t size) {
    return fails_now() ? NULL : realloc(memory, size);
}

int failing_memalign(void **memory, size_t alignment, size_t size) {
    return fails_now() ? ENOMEM : posix_memalign(memory, alignment, size);
}
