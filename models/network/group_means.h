// The paper's Eq. 1 to 3 as an op: for each image, cluster the channels by how alike their maps
// look, and give each cluster's mean map, the largest cluster first.
#ifndef YOCO_MODELS_GROUP_MEANS_H
#define YOCO_MODELS_GROUP_MEANS_H

#include "autograd/graph.h"

// [N,H,W,C] to [N,H,W,groups]. The gradient flows through the means, not through the clustering.
YocoNode *yoco_group_means(YocoGraph *graph, YocoNode *maps, int groups);

// After a forward pass, from a plan's node: the group of each channel of one image, [C].
const int *yoco_channel_groups(const YocoNode *means, size_t image);

#endif
