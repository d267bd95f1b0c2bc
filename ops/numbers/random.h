// Random numbers keyed by what they are for. A stream is made from a seed and keys such as the
// step and the sample, so it does not matter which thread draws it, or whether a run was resumed.
//
// C leaves the order of a call's arguments, of most operands and of initialisers to the compiler:
// draw at most once in a statement, or two compilers will give different results.
#ifndef YOCO_OPS_RANDOM_H
#define YOCO_OPS_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} YocoRandom;

// SplitMix64's finaliser: each input bit flips about half of the output bits.
static inline uint64_t yoco_mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

static inline uint64_t yoco_random_bits(YocoRandom *random) {
    return yoco_mix(random->state += 0x9e3779b97f4a7c15u);
}

YocoRandom yoco_random(uint64_t seed, uint64_t first_key, uint64_t second_key);

double yoco_random_uniform(YocoRandom *random, double low, double high); // [low, high)
double yoco_random_log_uniform(YocoRandom *random, double low, double high);
double yoco_random_normal(YocoRandom *random); // mean 0, variance 1
size_t yoco_random_below(YocoRandom *random, size_t count);
bool yoco_random_chance(YocoRandom *random, double probability);

// A 64-bit digest that continues from `digest`. It catches accidents, not forgery.
uint64_t yoco_hash(uint64_t digest, const void *bytes, size_t size);

#endif
