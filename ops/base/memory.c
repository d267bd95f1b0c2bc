#undef _XOPEN_SOURCE    // for madvise
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier)
#include "ops/base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static void *checked(void *memory, size_t count, size_t size, YocoError *error) {
    if (!memory)
        yoco_error_set(error, "out of memory (asked for %.1f MB)", (double)count * size / 1e6);
    return memory;
}

static bool fits(size_t count, size_t size) {
    return size == 0 || count <= PTRDIFF_MAX / size;
}

// Large blocks ask for huge pages: kernels stride through more memory than the TLB covers in 4 KB.
void *yoco_allocate_aligned(size_t count, size_t size, YocoError *error) {
    const size_t huge_page = 2 << 20, bytes = YOCO_MAX(count * size, 1);
    void *memory = NULL;
    if (!fits(count, size) ||
        posix_memalign(&memory, bytes < 2 * huge_page ? YOCO_CACHE_LINE : huge_page, bytes))
        memory = NULL;
#ifdef MADV_HUGEPAGE
    if (memory && bytes >= 2 * huge_page)
        madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return checked(memory, count, size, error);
}

void *yoco_allocate(size_t count, size_t size, YocoError *error) {
    void *memory = fits(count, size) ? calloc(YOCO_MAX(count * size, 1), 1) : NULL;
    return checked(memory, count, size, error);
}

float *yoco_allocate_floats(size_t count, YocoError *error) {
    float *floats = yoco_allocate_aligned(count, sizeof(float), error);
    return floats ? memset(floats, 0, count * sizeof(float)) : NULL;
}

bool yoco_reserve(void *array, size_t *capacity, size_t needed, size_t size, YocoError *error) {
    if (needed <= *capacity)
        return true;
    size_t larger = YOCO_MAX(needed, *capacity + *capacity / 2 + 8);
    char *items;
    memcpy(&items, array, sizeof items);
    items = checked(fits(larger, size) ? realloc(items, larger * size) : NULL, larger, size, error);
    if (!items)
        return false;
    memset(items + *capacity * size, 0, (larger - *capacity) * size);
    memcpy(array, &items, sizeof items);
    *capacity = larger;
    return true;
}

char *yoco_format(YocoError *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = yoco_allocate(size, 1, error);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}
