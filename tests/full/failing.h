// An allocator that fails once, on request. full.mk compiles ops/base/memory.c against it.
#ifndef YOCO_TESTS_FAILING_H
#define YOCO_TESTS_FAILING_H

#include <stdbool.h>
#include <stdlib.h>

// Makes the `number`-th allocation from now fail; 0 makes none. A program that never calls this
// takes the number from FAIL_ALLOCATION in its environment, and says so when it gets there.
void fail_allocation(long number);
bool allocation_has_failed(void);

void *failing_calloc(size_t count, size_t size);
void *failing_realloc(void *memory, size_t size);
int failing_memalign(void **memory, size_t alignment, size_t size);

#ifdef REPLACE_ALLOCATOR
#define calloc failing_calloc
#define realloc failing_realloc
#define posix_memalign failing_memalign
#endif

#endif
