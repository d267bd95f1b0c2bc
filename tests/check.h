// The test harness. Each tests/*/test_*.c is a program whose main() RUNs its tests, in an empty
// folder of its own where it may write files. tests/run.sh counts the "ok" and "FAIL" lines.
#ifndef YOCO_TESTS_CHECK_H
#define YOCO_TESTS_CHECK_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ops/base/memory.h"
#include "ops/numbers/random.h"
#include "ops/threads/cpu.h"

// For the calls under test. A failed check prints its message.
extern YocoError error;

void check_run(const char *name, void (*test)(void));
void check_failed(const char *file, int line, const char *format, ...) YOCO_PRINTF(3);

#define RUN(test) check_run(#test, test)

// CHECK lets the test go on; REQUIRE ends the program, for what later lines depend on.
#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, "%s", #condition))
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (check_failed(__FILE__, __LINE__, "%s", #condition), _Exit(1)))

#define CHECK_NEAR(actual, expected, tolerance)                                                    \
    check_near(__FILE__, __LINE__, #actual, actual, expected, tolerance)
void check_near(const char *file, int line, const char *what, double actual, double expected,
                double tolerance);

// The call must fail, with `words` in its message.
#define CHECK_FAILS(call, words) CHECK(!(call) && strstr(error.message, words))

void write_text(const char *path, const char *text);

// `count` new floats between -1 and 1.
float *random_floats(YocoRandom *random, size_t count);

// |actual - expected| / |expected| in the L2 norm.
double relative_error(const float *actual, const float *expected, size_t count);

#endif
