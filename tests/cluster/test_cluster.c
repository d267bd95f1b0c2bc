// Distances and groups against their definitions, with the same result on every instruction set.
#include "cluster/cluster.h"
#include "cluster/distances.h"
#include "tests/check.h"

enum { MOST = 70 };

static double naive_distance(const float *vectors, int count, int length, int i, int j) {
    double dot = 0, first = 0, second = 0;
    for (const float *pixel = vectors; pixel < vectors + length * count; pixel += count) {
        dot += (double)pixel[i] * pixel[j];
        first += (double)pixel[i] * pixel[i];
        second += (double)pixel[j] * pixel[j];
    }
    return first * second > 0 ? 1 - dot / sqrt(first * second) : 1;
}

// The definition: merge the two groups whose mean distance over all pairs is least.
static void naive_merge(double distances[MOST][MOST], int count, int *groups) {
    double sums[MOST][MOST] = {{0}}, sizes[MOST] = {0}, least = INFINITY;
    for (int i = 0; i < count; i++) {
        sizes[groups[i]]++;
        for (int j = 0; j < count; j++)
            sums[groups[i]][groups[j]] += distances[i][j];
    }
    int kept = 0, gone = 0;
    for (int a = 0; a < count; a++)
        for (int b = 0; b < a; b++)
            if (sizes[a] * sizes[b] > 0 && sums[a][b] / (sizes[a] * sizes[b]) < least) {
                least = sums[a][b] / (sizes[a] * sizes[b]);
                kept = a, gone = b;
            }
    for (int i = 0; i < count; i++)
        groups[i] = groups[i] == gone ? kept : groups[i];
}

// Full of NaN, so that reading what was never written shows.
static void *dirty_memory(size_t size) {
    void *memory = yoco_allocate_aligned(size, 1, &error);
    REQUIRE(memory);
    return memset(memory, 0xff, size);
}

// Clusters on every instruction set, which must agree.
static void cluster(const float *vectors, int count, int length, int group_count, int *groups) {
    for (YocoIsa isa = 0; isa < YOCO_ISA_COUNT; isa++) {
        if (!yoco_isa_supported(isa))
            continue;
        int again[MOST];
        void *workspace = dirty_memory(yoco_cluster_workspace_size(count));
        yoco_cluster(isa, vectors, count, length, group_count, isa ? again : groups, workspace);
        CHECK(!isa || memcmp(again, groups, (size_t)count * sizeof(int)) == 0);
        free(workspace);
    }
}

static YocoDistances measure(YocoIsa isa, const float *vectors, int count, int length) {
    YocoDistances distances = yoco_distances_shape(count);
    distances.values = dirty_memory(yoco_cluster_workspace_size(count));
    YOCO_SIMD_PICK(isa, yoco_distance_kernels)
        ->measure(&distances, vectors, length,
                  distances.values + distances.padded * distances.stride);
    return distances;
}

static void distances_match_a_naive_loop(void) {
    const int shapes[][2] = {{1, 1}, {3, 2}, {17, 193}, {32, 7}, {33, 400}, {70, 45}};
    YocoRandom random = yoco_random(1, 0, 0);
    for (size_t shape = 0; shape < YOCO_COUNT(shapes); shape++) {
        int count = shapes[shape][0], length = shapes[shape][1];
        float *vectors = random_floats(&random, (size_t)count * length);
        YocoDistances plain = measure(YOCO_ISA_PORTABLE, vectors, count, length);
        for (int i = 0; i < count; i++)
            for (int j = 0; j < count; j++)
                CHECK_NEAR(plain.values[i * plain.stride + j],
                           i == j ? YOCO_DISTANCE_FAR
                                  : naive_distance(vectors, count, length, i, j),
                           1e-6); // a few roundings of a float near 1
        for (YocoIsa isa = 1; isa < YOCO_ISA_COUNT; isa++) {
            if (!yoco_isa_supported(isa))
                continue;
            YocoDistances fast = measure(isa, vectors, count, length);
            for (int i = 0; i < count; i++)
                for (int j = 0; j < count; j++)
                    CHECK(fast.values[i * fast.stride + j] == plain.values[j * plain.stride + i]);
            free(fast.values);
        }
        free(plain.values);
        free(vectors);
    }
}

static void groups_match_the_definition(void) {
    for (int seed = 0; seed < 40; seed++) {
        YocoRandom random = yoco_random(2, seed, 0);
        int count = 1 + (int)yoco_random_below(&random, MOST), length = 3 + seed;
        int group_count = 1 + seed % 7, groups[MOST], expected[MOST];
        float *vectors = random_floats(&random, (size_t)count * length);
        double distances[MOST][MOST];
        for (int i = 0; i < count; i++) {
            expected[i] = i;
            for (int j = 0; j < count; j++)
                distances[i][j] = naive_distance(vectors, count, length, i, j);
        }
        for (int left = count; left > group_count; left--)
            naive_merge(distances, count, expected);
        cluster(vectors, count, length, group_count, groups);
        for (int i = 0; i < count; i++)
            for (int j = 0; j < i; j++)
                CHECK((groups[i] == groups[j]) == (expected[i] == expected[j]));
        free(vectors);
    }
}

static void largest_group_is_first_and_ties_go_by_lowest_member(void) {
    const float vectors[2][7] = {{0, 1, -1, 2, -2, 0, -3}, {1, 0, 0, 0, 0, 5, 0}};
    int groups[7];
    cluster((const float *)vectors, 7, 2, 3, groups);
    CHECK(memcmp(groups, (int[]){1, 2, 0, 2, 0, 1, 0}, sizeof groups) == 0);
}

static void odd_values_act_as_zero_vectors(void) {
    const float odd[] = {0, NAN, INFINITY, -INFINITY, 3e38f, 1e-30f};
    for (size_t i = 0; i < YOCO_COUNT(odd); i++) {
        float x = odd[i], mixed[] = {1, x, 2, -1, 1, 0, 2, -1}, all[] = {x, x, x, x};
        int groups[4];
        cluster(mixed, 4, 2, 2, groups);
        CHECK(memcmp(groups, (int[]){0, 0, 0, 1}, sizeof groups) == 0);
        cluster(all, 4, 1, 3, groups);
        CHECK(memcmp(groups, (int[]){0, 0, 1, 2}, sizeof groups) == 0);
    }
}

int main(void) {
    RUN(distances_match_a_naive_loop);
    RUN(groups_match_the_definition);
    RUN(largest_group_is_first_and_ties_go_by_lowest_member);
    RUN(odd_values_act_as_zero_vectors);
}
