// Counts every allocation in the program, the C library's own included. A sanitizer has a hook for
// that. Otherwise this file takes the place of malloc, and can also make one allocation fail.
#ifndef YOCO_TESTS_ALLOCATOR_H
#define YOCO_TESTS_ALLOCATOR_H

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static atomic_size_t allocations;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) ||                         \
    __has_feature(memory_sanitizer)
#define SANITIZED
#endif
#endif

#ifdef SANITIZED
// Called by the sanitizer's allocator.
void __sanitizer_malloc_hook(const volatile void *memory, size_t size) {
    (void)memory;
    (void)size;
    allocations++;
}
#else
static atomic_size_t live_blocks, used;
static size_t failing_allocation = SIZE_MAX;
static unsigned char arena[1 << 29]; // never reused, so always zero

// Each block follows its size.
static void *take(size_t alignment, size_t size) {
    if (allocations++ == failing_allocation || size > sizeof arena)
        return NULL;
    size_t room = sizeof size + alignment + size, start = atomic_fetch_add(&used, room);
    if (start + room > sizeof arena)
        return NULL;
    unsigned char *block = arena + start + sizeof size;
    block += -(uintptr_t)block % alignment;
    memcpy(block - sizeof size, &size, sizeof size);
    live_blocks++;
    return block;
}

void *malloc(size_t size) {
    return take(16, size);
}

void *calloc(size_t nmemb, size_t size) {
    return take(16, nmemb * size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size) {
    *memptr = take(alignment, size);
    return *memptr ? 0 : ENOMEM;
}

void free(void *ptr) {
    live_blocks -= ptr != NULL;
}

void *realloc(void *ptr, size_t size) {
    void *larger = take(16, size);
    if (larger && ptr) {
        size_t old_size;
        memcpy(&old_size, (unsigned char *)ptr - sizeof size, sizeof size);
        memcpy(larger, ptr, old_size < size ? old_size : size);
        live_blocks--;
    }
    return larger;
}
#endif

#endif
