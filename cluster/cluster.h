// Visual similarity clustering (the paper's Eq. 1 and 2): groups a feature map's channels by cosine
// distance and average linkage, in O(count^2) time and memory after the distances.
#ifndef YOCO_CLUSTER_H
#define YOCO_CLUSTER_H

#include <stddef.h>

#include "ops/threads/cpu.h"

// In bytes.
size_t yoco_cluster_workspace_size(int count);

// `vectors` is [length, count]: each of `count` channels is a vector of `length` pixels. `groups`
// is [count], and gets numbers below `group_count`: the largest group is 0, and of two equal ones
// that with the lowest member comes first. A vector that is zero or not finite is at distance 1
// from all others. Runs on the calling thread, in a `workspace` that is 64-byte aligned.
void yoco_cluster(YocoIsa isa, const float *vectors, int count, int length, int group_count,
                  int *groups, void *workspace);

#endif
