// Average linkage: merge the two closest clusters until few are left, where the distance between
// clusters A and B is the mean over all N_A * N_B pairs of their members.
//
// Searching all pairs for each merge would take O(n^3). The nearest-neighbour chain takes O(n^2)
// (Muellner, "Modern hierarchical, agglomerative clustering algorithms", 2011): walk from a
// cluster to its nearest neighbour until two choose each other, and merge those. A merged cluster
// is never nearer to a third than both its parts were, so the rest of the walk stays valid. Merges
// come out of order, so we make all of them and then undo the highest.
#include "cluster/cluster.h"

#include <string.h>

#include "cluster/distances.h"

// A cluster goes by the index of its highest member.
typedef struct {
    int gone, kept;
    float height; // the distance between the two, or UNDONE
} Merge;

enum { UNDONE = -1 };

typedef struct {
    YocoDistances distances;
    float *scratch; // [YOCO_DISTANCE_CHUNK, padded]
    float *floors;  // [padded]: 0 for a living cluster; FAR hides the others from a search
    int *sizes, *living, *chain; // [padded] each
    Merge *merges;               // [padded]
} Linkage;

size_t yoco_cluster_workspace_size(int count) {
    YocoDistances shape = yoco_distances_shape(count);
    size_t floats = shape.stride + YOCO_DISTANCE_CHUNK + 1;
    return (size_t)shape.padded * (floats * sizeof(float) + 3 * sizeof(int) + sizeof(Merge));
}

static Linkage lay_out(int count, void *workspace) {
    Linkage linkage = {.distances = yoco_distances_shape(count)};
    size_t padded = (size_t)linkage.distances.padded;
    linkage.distances.values = workspace;
    linkage.scratch = linkage.distances.values + padded * linkage.distances.stride;
    linkage.floors = linkage.scratch + padded * YOCO_DISTANCE_CHUNK;
    linkage.sizes = (void *)(linkage.floors + padded);
    linkage.living = linkage.sizes + padded;
    linkage.chain = linkage.living + padded;
    linkage.merges = (void *)(linkage.chain + padded);
    for (int i = 0; i < linkage.distances.padded; i++) {
        linkage.floors[i] = i < count ? 0 : YOCO_DISTANCE_FAR;
        linkage.sizes[i] = 1;
        linkage.living[i] = i;
    }
    return linkage;
}

static float *row_of(const Linkage *linkage, int cluster) {
    return linkage->distances.values + cluster * linkage->distances.stride;
}

// d(A + B, C) is the mean of d(A, C) and d(B, C), weighted by size.
static Merge merge(const YocoDistanceKernels *kernels, Linkage *linkage, int living_count, int gone,
                   int kept) {
    float *row = row_of(linkage, kept), height = row[gone];
    linkage->sizes[kept] += linkage->sizes[gone];
    float share = (float)linkage->sizes[gone] / (float)linkage->sizes[kept];
    kernels->blend(row, row_of(linkage, gone), share, linkage->distances.padded);
    row[kept] = linkage->floors[gone] = YOCO_DISTANCE_FAR;
    for (int from = 0, to = 0; from < living_count; from++) {
        int other = linkage->living[from];
        row_of(linkage, other)[kept] = row[other];
        linkage->living[to] = other;
        to += other != gone;
    }
    return (Merge){gone, kept, height};
}

static void merge_all(const YocoDistanceKernels *kernels, Linkage *linkage) {
    int count = linkage->distances.count, *chain = linkage->chain, length = 0;
    for (int merged = 0; merged < count - 1;) {
        if (length == 0)
            chain[length++] = linkage->living[0];
        int last = chain[length - 1];
        const float *row = row_of(linkage, last);
        int nearest = kernels->nearest(row, linkage->floors, linkage->distances.padded);
        if (length == 1 || row[nearest] < row[chain[length - 2]]) { // a tie must end the walk
            chain[length++] = nearest;
            continue;
        }
        length -= 2;
        linkage->merges[merged] =
            merge(kernels, linkage, count - merged, YOCO_MIN(last, chain[length]),
                  YOCO_MAX(last, chain[length]));
        merged++;
    }
}

// Undoes the highest merges, the later of equal ones first, and labels the groups that are left.
static void cut_tree(Merge *merges, int count, int group_count, int *groups) {
    for (int cut = 1; cut < group_count; cut++) {
        int highest = 0;
        for (int i = 1; i < count - 1; i++)
            if (merges[i].height >= merges[highest].height)
                highest = i;
        merges[highest].height = UNDONE;
    }
    groups[count - 1] = 0;
    for (int i = count - 2, next = 1; i >= 0; i--)
        groups[merges[i].gone] = merges[i].height == UNDONE ? next++ : groups[merges[i].kept];
}

// `sizes` and `numbers` are scratch space of [group_count].
static void number_by_size(int *groups, int count, int group_count, int *sizes, int *numbers) {
    memset(sizes, 0, (size_t)group_count * sizeof(int));
    for (int i = 0; i < count; i++)
        sizes[groups[i]]++;
    for (int number = 0; number < group_count; number++) {
        int largest = groups[0];
        for (int i = 1; i < count; i++)
            if (sizes[groups[i]] > sizes[largest])
                largest = groups[i];
        numbers[largest] = number;
        sizes[largest] = 0;
    }
    for (int i = 0; i < count; i++)
        groups[i] = numbers[groups[i]];
}

void yoco_cluster(YocoIsa isa, const float *vectors, int count, int length, int group_count,
                  int *groups, void *workspace) {
    if (count < 1)
        return;
    const YocoDistanceKernels *kernels = YOCO_SIMD_PICK(isa, yoco_distance_kernels);
    Linkage linkage = lay_out(count, workspace);
    group_count = YOCO_CLAMP(group_count, 1, count);
    kernels->measure(&linkage.distances, vectors, length, linkage.scratch);
    merge_all(kernels, &linkage);
    cut_tree(linkage.merges, count, group_count, groups);
    number_by_size(groups, count, group_count, linkage.sizes, linkage.chain);
}
