// Errors, files, random numbers, our own maths against libm's, and the pool.
#include "ops/base/cursor.h"
#include "ops/base/file.h"
#include "ops/numbers/maths.h"
#include "tests/check.h"

static void maths_agrees_with_libm(void) {
    YocoRandom random = yoco_random(1, 0, 0);
    for (int i = 0; i < 5000; i++) {
        double x = yoco_random_uniform(&random, -30, 30), y = yoco_random_normal(&random);
        CHECK_NEAR(yoco_exp(x) / exp(x), 1, 1e-14);
        CHECK_NEAR(yoco_log(exp(x)), x, 1e-14);
        CHECK_NEAR(yoco_sin(x), sin(x), 1e-14);
        CHECK_NEAR(yoco_cos(x), cos(x), 1e-14);
        CHECK_NEAR(yoco_atan2(y, x / 10), atan2(y, x / 10), 1e-14);
        CHECK_NEAR(yoco_softplus(x), log1p(exp(x)), 1e-14);
    }
    CHECK(yoco_exp(-1e9) == 0 && isinf(yoco_exp(1e9)) && isnan(yoco_exp(NAN)));
    CHECK(yoco_pow(0, 2) == 0 && yoco_sigmoid(-1e9) == 0 && isnan(yoco_log(-1)));
}

static void keyed_streams_are_normal_and_unrelated(void) {
    double sum = 0, squares = 0, products = 0, previous = 0, count = 20000;
    for (int key = 0; key < count; key++) {
        YocoRandom random = yoco_random(7, key / 100, key % 100);
        double value = yoco_random_normal(&random);
        sum += value;
        squares += value * value;
        products += value * previous;
        previous = value;
    }
    CHECK_NEAR(sum / count, 0, 0.03);
    CHECK_NEAR(squares / count, 1, 0.04);
    CHECK_NEAR(products / count, 0, 0.03);
}

static void files_round_trip_and_errors_name_them(void) {
    YocoBuffer written = {0}, read;
    yoco_buffer_big(&written, 0x010203, 3);
    yoco_buffer_print(&written, "%d", 45);
    REQUIRE(yoco_folder_create("a/b", &error) && yoco_file_write("a/b/c", &written, &error));
    REQUIRE(yoco_file_read("a/b/c", 5, &read, &error));
    YocoCursor cursor = {.bytes = read.bytes, .size = read.size};
    CHECK(yoco_cursor_little(&cursor, 4) == 0x34030201 && !cursor.overrun);
    CHECK(yoco_cursor_little(&cursor, 2) == 0 && cursor.overrun);
    yoco_buffer_free(&read);
    CHECK_FAILS(yoco_file_read("a/b/c", 4, &read, &error), "a/b/c: larger than");
    CHECK_FAILS(yoco_file_read("odd\rname", 4, &read, &error), "odd\\x0dname: No such");
    CHECK_FAILS(yoco_file_write("missing/c", &written, &error), "missing/c: No such");
    CHECK_FAILS(yoco_allocate(SIZE_MAX / 2, 4, &error), "out of memory");
    yoco_buffer_free(&written);
}

static void count_visit(void *context, size_t item, int worker) {
    ((int *)context)[item] += worker >= 0 && worker < 7;
}

static void pool_runs_each_item_once(void) {
    YocoPool *pool = yoco_pool_create(7, &error);
    REQUIRE(pool);
    int visits[300] = {0};
    for (size_t count = 0; count <= YOCO_COUNT(visits); count++)
        yoco_parallel_for(pool, count, count_visit, visits);
    for (int item = 0; item < 300; item++)
        CHECK(visits[item] == 300 - item);
    yoco_pool_free(pool);
}

int main(void) {
    RUN(maths_agrees_with_libm);
    RUN(keyed_streams_are_normal_and_unrelated);
    RUN(files_round_trip_and_errors_name_them);
    RUN(pool_runs_each_item_once);
}
