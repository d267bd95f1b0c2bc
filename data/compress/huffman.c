// Huffman codes: short words for common symbols.
#include <stdlib.h>
#include <string.h>

#include "data/compress/deflate.h"

enum { MOST_SYMBOLS = 288, SYMBOL_BITS = 9 };

static int compare_keys(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

// Joins the two lightest trees until one is left, and gives each leaf's depth. The leaves come
// sorted and the joined trees arise sorted, so the lightest is at the front of one of two queues.
static void find_depths(uint64_t *weights, int leaves, int *depths) {
    int parents[2 * MOST_SYMBOLS], leaf = 0, tree = leaves, root = 2 * leaves - 2;
    for (int node = leaves; node <= root; node++) {
        weights[node] = 0;
        for (int child = 0; child < 2; child++) {
            bool take_leaf = leaf < leaves && (tree == node || weights[leaf] <= weights[tree]);
            int taken = take_leaf ? leaf++ : tree++;
            weights[node] += weights[taken];
            parents[taken] = node;
        }
    }
    depths[root] = 0;
    for (int node = root - 1; node >= 0; node--)
        depths[node] = depths[parents[node]] + 1;
}

void yoco_huffman_lengths(const uint32_t *counts, int symbols, int longest, uint8_t *lengths) {
    uint64_t keys[MOST_SYMBOLS], weights[2 * MOST_SYMBOLS];
    int depths[2 * MOST_SYMBOLS] = {0}, leaves = 0;
    for (int symbol = 0; symbol < symbols; symbol++)
        if (counts[symbol] || symbol < 2) // a code needs two words
            keys[leaves++] = (uint64_t)counts[symbol] << SYMBOL_BITS | (uint64_t)symbol;
    qsort(keys, (size_t)leaves, sizeof *keys, compare_keys);
    // Treating the rarest symbols as less rare makes the tree shallower.
    for (uint64_t least = 1;; least *= 2) {
        for (int i = 0; i < leaves; i++)
            weights[i] = keys[i] >> SYMBOL_BITS > least ? keys[i] >> SYMBOL_BITS : least;
        find_depths(weights, leaves, depths);
        if (depths[0] <= longest)
            break;
    }
    memset(lengths, 0, (size_t)symbols);
    for (int i = 0; i < leaves; i++)
        lengths[keys[i] % (1 << SYMBOL_BITS)] = (uint8_t)depths[i];
}

static uint16_t reverse_bits(unsigned word, int length) {
    word = (word & 0x5555) << 1 | (word >> 1 & 0x5555);
    word = (word & 0x3333) << 2 | (word >> 2 & 0x3333);
    word = (word & 0x0f0f) << 4 | (word >> 4 & 0x0f0f);
    return (uint16_t)(((word & 0xff) << 8 | word >> 8) >> (16 - length));
}

bool yoco_huffman_words(const uint8_t *lengths, int symbols, uint16_t *words) {
    unsigned counts[16] = {0}, next[16] = {0}, word = 0;
    for (int symbol = 0; symbol < symbols; symbol++)
        counts[lengths[symbol]]++;
    for (int length = 1; length < 16; length++) {
        next[length] = word;
        word = (word + counts[length]) * 2;
    }
    for (int symbol = 0; symbol < symbols; symbol++)
        words[symbol] = reverse_bits(next[lengths[symbol]]++, lengths[symbol]);
    return word <= 1u << 16;
}
