#include "apps/bench/bench.h"
void bench_others(Bench *bench) {
    (void)bench;
}
