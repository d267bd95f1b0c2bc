// A pool of threads with one operation: a parallel loop.
//
// Results stay the same for any number of threads because the loop's items are fixed by the
// problem's shape, and each item writes only its own outputs.
#ifndef YOCO_OPS_POOL_H
#define YOCO_OPS_POOL_H

#include <stddef.h>

#include "ops/base/error.h"

enum { YOCO_MAX_THREADS = 1024 };

typedef struct YocoPool YocoPool;

// One item of a loop. `worker` is below yoco_pool_threads(), and picks that thread's scratch space.
typedef void YocoTask(void *context, size_t item, int worker);

// `threads` counts the caller, who works too.
YocoPool *yoco_pool_create(int threads, YocoError *error);
void yoco_pool_free(YocoPool *pool);
int yoco_pool_threads(const YocoPool *pool);

// Runs items 0 to count - 1 and returns when all are done. Neighbouring items tend to share a
// thread. A NULL pool runs them in order as worker 0, which is how a task runs an inner loop.
void yoco_parallel_for(YocoPool *pool, size_t count, YocoTask *task, void *context);

typedef struct {
    size_t first, count;
} YocoRange;

// Part `part` of `total` things cut into `parts` nearly equal runs.
static inline YocoRange yoco_share(size_t total, size_t parts, size_t part) {
    size_t first = (size_t)((unsigned long long)total * part / parts);
    return (YocoRange){first, (size_t)((unsigned long long)total * (part + 1) / parts) - first};
}

#endif
