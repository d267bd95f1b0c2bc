#include "ops/numbers/random.h"

#include "ops/base/cursor.h"
#include "ops/numbers/maths.h"

YocoRandom yoco_random(uint64_t seed, uint64_t first_key, uint64_t second_key) {
    YocoRandom random = {seed};
    random.state = yoco_random_bits(&random) ^ first_key;
    random.state = yoco_random_bits(&random) ^ second_key;
    random.state = yoco_random_bits(&random);
    return random;
}

double yoco_random_uniform(YocoRandom *random, double low, double high) {
    return low + (high - low) * ((double)(yoco_random_bits(random) >> 11) * 0x1p-53);
}

double yoco_random_log_uniform(YocoRandom *random, double low, double high) {
    return low * yoco_pow(high / low, yoco_random_uniform(random, 0, 1));
}

// Box and Muller's transform.
double yoco_random_normal(YocoRandom *random) {
    double radius = sqrt(-2 * yoco_log(1 - yoco_random_uniform(random, 0, 1)));
    return radius * yoco_cos(yoco_random_uniform(random, 0, 2 * YOCO_PI));
}

size_t yoco_random_below(YocoRandom *random, size_t count) {
    return (size_t)(yoco_random_bits(random) % count);
}

bool yoco_random_chance(YocoRandom *random, double probability) {
    return yoco_random_uniform(random, 0, 1) < probability;
}

uint64_t yoco_hash(uint64_t digest, const void *bytes, size_t size) {
    YocoCursor cursor = {.bytes = bytes, .size = size};
    digest = yoco_mix(digest + size + 1);
    while (yoco_cursor_left(&cursor) >= 8)
        digest = yoco_mix(digest ^ yoco_cursor_little(&cursor, 8));
    return size % 8 ? yoco_mix(digest ^ yoco_cursor_little(&cursor, (int)(size % 8))) : digest;
}
