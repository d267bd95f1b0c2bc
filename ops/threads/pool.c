// Each thread drains its own share of a loop, then helps with the others'. Between loops a thread
// spins briefly, because a network's layers follow each other within microseconds, then sleeps.
// The caller waits only for threads that joined the loop, so one that the system has put aside
// (more threads than cores) holds nobody up.
#include "ops/threads/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "ops/base/memory.h"
#include "ops/threads/cpu.h"

typedef struct {
    _Alignas(YOCO_CACHE_LINE) atomic_size_t next; // this thread's share of the items
    size_t end;
    YocoPool *pool;
    pthread_t thread;
} Worker;

struct YocoPool {
    int threads, started;
    int spin; // polls before a waiting thread yields its core
    Worker *workers;
    YocoTask *task;
    void *context;
    atomic_uint phase; // odd while a loop is open to join
    atomic_int joined, sleeping;
    atomic_bool stopping;
    pthread_mutex_t lock;
    pthread_cond_t wake;
};

static void drain(YocoPool *pool, int self) {
    for (int i = 0; i < pool->threads; i++) {
        Worker *owner = &pool->workers[(self + i) % pool->threads];
        for (size_t item; owner->next < owner->end && (item = owner->next++) < owner->end;)
            pool->task(pool->context, item, self);
    }
}

#ifdef _OPENMP
#include <omp.h>

static bool start_threads(YocoPool *pool, YocoError *error) {
    (void)error;
    return pool != NULL;
}

static void run_loop(YocoPool *pool) {
#pragma omp parallel num_threads(pool->threads)
    drain(pool, omp_get_thread_num());
}
#else
// Yielding to another process costs a whole time slice, so threads that have a core each spin for
// about a millisecond first. Threads that share cores are in each other's way, and yield at once.
enum { LONG_SPIN = 1 << 21, SHORT_SPIN = 100, YIELDS = 100 };

static bool has_news(YocoPool *pool, unsigned last_phase) {
    unsigned phase = pool->phase;
    return (phase % 2 && phase != last_phase) || pool->stopping;
}

static void wait_for_news(YocoPool *pool, unsigned last_phase) {
    for (int poll = 0; poll < pool->spin + YIELDS; poll++) {
        if (has_news(pool, last_phase))
            return;
        if (poll >= pool->spin)
            sched_yield();
    }
    pthread_mutex_lock(&pool->lock);
    pool->sleeping++;
    if (!has_news(pool, last_phase))
        pthread_cond_wait(&pool->wake, &pool->lock);
    pool->sleeping--;
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *argument) {
    Worker *worker = argument;
    YocoPool *pool = worker->pool;
    for (unsigned phase = 0; !pool->stopping;) {
        wait_for_news(pool, phase);
        pool->joined++; // first, so that the loop we see open cannot end under us
        phase = pool->phase;
        if (phase % 2)
            drain(pool, (int)(worker - pool->workers));
        pool->joined--;
    }
    return NULL;
}

static bool start_threads(YocoPool *pool, YocoError *error) {
    pool->spin = pool->threads <= yoco_core_count() ? LONG_SPIN : SHORT_SPIN;
    for (; pool->started + 1 < pool->threads; pool->started++) {
        Worker *worker = &pool->workers[pool->started + 1];
        worker->pool = pool;
        int cause = pthread_create(&worker->thread, NULL, work, worker);
        if (cause)
            return YOCO_FAIL(error, "cannot start %d threads: %s", pool->threads, strerror(cause));
    }
    return true;
}

static void run_loop(YocoPool *pool) {
    pool->phase++;
    if (pool->sleeping) {
        pthread_mutex_lock(&pool->lock);
        pthread_cond_broadcast(&pool->wake);
        pthread_mutex_unlock(&pool->lock);
    }
    drain(pool, 0);
    pool->phase++;
    for (long poll = 0; pool->joined; poll++)
        if (poll >= pool->spin)
            sched_yield();
}
#endif

YocoPool *yoco_pool_create(int threads, YocoError *error) {
    if (threads < 1 || threads > YOCO_MAX_THREADS) {
        yoco_error_set(error, "%d threads: the limit is 1 to %d", threads, YOCO_MAX_THREADS);
        return NULL;
    }
    YocoPool *pool = yoco_allocate(1, sizeof *pool, error);
    if (!pool)
        return NULL;
    pool->threads = threads;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
    pool->workers = yoco_allocate_aligned((size_t)threads, sizeof(Worker), error);
    if (pool->workers && start_threads(pool, error))
        return pool;
    yoco_pool_free(pool);
    return NULL;
}

void yoco_pool_free(YocoPool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 1; i <= pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
    free(pool->workers);
    free(pool);
}

int yoco_pool_threads(const YocoPool *pool) {
    return pool ? pool->threads : 1;
}

void yoco_parallel_for(YocoPool *pool, size_t count, YocoTask *task, void *context) {
    if (yoco_pool_threads(pool) == 1 || count <= 1) {
        for (size_t item = 0; item < count; item++)
            task(context, item, 0);
        return;
    }
    pool->task = task;
    pool->context = context;
    for (int i = 0; i < pool->threads; i++) {
        YocoRange share = yoco_share(count, (size_t)pool->threads, (size_t)i);
        pool->workers[i].next = share.first;
        pool->workers[i].end = share.first + share.count;
    }
    run_loop(pool);
}
