// Usage: cluster FILE COUNT LENGTH GROUPS. Reads [length, count] floats, and writes the groups as
// ints and then the distances as [count, count] floats.
#include <stdio.h>

#include "cluster/cluster.h"
#include "cluster/distances.h"
#include "ops/base/file.h"
#include "tests/check.h"

int main(int word_count, char **words) {
    REQUIRE(word_count == 5);
    int count = (int)strtol(words[2], NULL, 10), length = (int)strtol(words[3], NULL, 10);
    YocoBuffer file;
    REQUIRE(yoco_file_read(words[1], SIZE_MAX / 2, &file, &error));
    REQUIRE(file.size == sizeof(float) * count * length);
    const float *vectors = (const void *)file.bytes;
    int *groups = yoco_allocate((size_t)count, sizeof(int), &error);
    YocoDistances distances = yoco_distances_shape(count);
    distances.values = yoco_allocate_aligned(yoco_cluster_workspace_size(count), 1, &error);
    REQUIRE(groups && distances.values);

    YocoIsa isa = yoco_isa_best();
    yoco_cluster(isa, vectors, count, length, (int)strtol(words[4], NULL, 10), groups,
                 distances.values);
    fwrite(groups, sizeof(int), (size_t)count, stdout);
    YOCO_SIMD_PICK(isa, yoco_distance_kernels)
        ->measure(&distances, vectors, length,
                  distances.values + distances.padded * distances.stride);
    for (int i = 0; i < count; i++)
        fwrite(distances.values + i * distances.stride, sizeof(float), (size_t)count, stdout);
    free(distances.values);
    free(groups);
    yoco_buffer_free(&file);
}
