// Packs blocks with known lifetimes into one stretch of memory. Blocks that are never alive at the
// same time share addresses.
#ifndef YOCO_AUTOGRAD_ARENA_H
#define YOCO_AUTOGRAD_ARENA_H

#include <stddef.h>
#include <stdint.h>

#include "ops/base/error.h"

typedef struct {
    uint64_t size;      // in bytes
    size_t first, last; // the steps at which it is alive, both included
    uint64_t offset;    // the result, on a cache line's edge
} YocoBlock;

bool yoco_arena_place(YocoBlock *blocks, size_t count, uint64_t *total, YocoError *error);

#endif
