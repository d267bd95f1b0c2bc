// Greedy, largest first: each block takes the lowest gap among the blocks that it lives beside.
#include "autograd/arena.h"

#include <string.h>

#include "ops/base/memory.h"

static int larger_first(const void *first, const void *second) {
    const YocoBlock *a = *(YocoBlock *const *)first, *b = *(YocoBlock *const *)second;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size) : (a > b) - (a < b);
}

bool yoco_arena_place(YocoBlock *blocks, size_t count, uint64_t *total, YocoError *error) {
    YocoBlock **order = yoco_allocate(count, sizeof(YocoBlock *), error);
    if (!order)
        return false;
    for (size_t i = 0; i < count; i++)
        order[i] = &blocks[i];
    qsort(order, count, sizeof(YocoBlock *), larger_first);

    *total = 0;
    for (size_t placed = 0; placed < count; placed++) { // order[0..placed) is sorted by offset
        YocoBlock *block = order[placed];
        block->offset = 0;
        for (size_t i = 0; i < placed && order[i]->offset < block->offset + block->size; i++) {
            const YocoBlock *other = order[i];
            uint64_t end = YOCO_ROUND_UP(other->offset + other->size, YOCO_CACHE_LINE);
            if (other->first <= block->last && block->first <= other->last)
                block->offset = YOCO_MAX(block->offset, end);
        }
        *total = YOCO_MAX(*total, block->offset + block->size);
        size_t position = placed;
        for (; position > 0 && order[position - 1]->offset > block->offset; position--)
            order[position] = order[position - 1];
        order[position] = block;
    }
    free(order);
    return true;
}
