#include "tests/check.h"

#include <stdarg.h>
#include <stdio.h>

YocoError error;
static int failures;

void check_run(const char *name, void (*test)(void)) {
    int before = failures;
    error.message[0] = '\0';
    test();
    printf("%s %s\n", failures == before ? "ok" : "FAIL", name);
    fflush(stdout);
}

void check_failed(const char *file, int line, const char *format, ...) {
    if (++failures > 20)
        return;
    va_list arguments;
    va_start(arguments, format);
    printf("  %s:%d: ", file, line);
    vprintf(format, arguments);
    va_end(arguments);
    printf(error.message[0] ? " (last error: %s)\n" : "%s\n", error.message);
    fflush(stdout);
}

void check_near(const char *file, int line, const char *what, double actual, double expected,
                double tolerance) {
    if (!(fabs(actual - expected) <= tolerance))
        check_failed(file, line, "%s is %.12g, not %.12g within %g", what, actual, expected,
                     tolerance);
}

void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

float *random_floats(YocoRandom *random, size_t count) {
    float *values = yoco_allocate(count, sizeof(float), &error);
    REQUIRE(values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)yoco_random_uniform(random, -1, 1);
    return values;
}

double relative_error(const float *actual, const float *expected, size_t count) {
    double difference = 0, size = 1e-30;
    for (size_t i = 0; i < count; i++) {
        difference += ((double)actual[i] - expected[i]) * ((double)actual[i] - expected[i]);
        size += (double)expected[i] * expected[i];
    }
    return sqrt(difference / size);
}
