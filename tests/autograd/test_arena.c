// The arena against a check of every pair of blocks.
#include "autograd/arena.h"
#include "tests/check.h"

enum { COUNT = 60, STEPS = 40 };

static bool collide(const YocoBlock *a, const YocoBlock *b) {
    return a->first <= b->last && b->first <= a->last &&
           YOCO_MAX(a->offset, b->offset) < YOCO_MIN(a->offset + a->size, b->offset + b->size);
}

// No placing can take less than what is alive at the busiest step.
static uint64_t most_alive(const YocoBlock *blocks) {
    uint64_t most = 0;
    for (size_t step = 0; step < STEPS; step++) {
        uint64_t alive = 0;
        for (const YocoBlock *block = blocks; block < blocks + COUNT; block++)
            alive += block->first <= step && step <= block->last ? block->size : 0;
        most = YOCO_MAX(most, alive);
    }
    return most;
}

static void live_blocks_never_overlap_and_little_is_wasted(void) {
    for (int seed = 0; seed < 200; seed++) {
        YocoRandom random = yoco_random((uint64_t)seed, 0, 0);
        YocoBlock blocks[COUNT];
        for (YocoBlock *block = blocks; block < blocks + COUNT; block++) {
            block->size = (uint64_t)yoco_random_log_uniform(&random, 0.5, seed % 2 ? 1e5 : 1e10);
            block->first = yoco_random_below(&random, STEPS);
            block->last = block->first + yoco_random_below(&random, 12);
        }
        uint64_t total;
        REQUIRE(yoco_arena_place(blocks, COUNT, &total, &error));
        for (const YocoBlock *block = blocks; block < blocks + COUNT; block++) {
            CHECK(block->offset % YOCO_CACHE_LINE == 0 && block->offset + block->size <= total);
            for (const YocoBlock *other = blocks; other < block; other++)
                CHECK(!collide(block, other));
        }
        CHECK(total < most_alive(blocks) / 2 * 3);
    }
}

static void a_chain_takes_turns_between_two_places(void) {
    YocoBlock blocks[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = (YocoBlock){1024, i, i + 1, 0};
    uint64_t total;
    CHECK(yoco_arena_place(blocks, COUNT, &total, &error) && total == 2048);
}

int main(void) {
    RUN(live_blocks_never_overlap_and_little_is_wasted);
    RUN(a_chain_takes_turns_between_two_places);
}
