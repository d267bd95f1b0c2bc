#include "models/network/group_means.h"

#include "cluster/cluster.h"
#include "ops/base/memory.h"

// Saved for each image: each channel's group, then each group's size.
static int *saved_groups(const YocoNode *node, size_t image) {
    return (int *)(void *)node->saved +
           image * (node->inputs[0]->shape.channels + node->shape.channels);
}

const int *yoco_channel_groups(const YocoNode *means, size_t image) {
    return saved_groups(means, image);
}

static size_t workspace_floats(YocoShape maps) {
    size_t bytes = yoco_cluster_workspace_size(maps.channels);
    return YOCO_ROUND_UP(bytes, YOCO_CACHE_LINE) / sizeof(float);
}

static bool prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    YocoShape maps = node->inputs[0]->shape;
    if (node->settings.groups > maps.channels)
        return YOCO_FAIL(error, "cannot make %d groups of %d channels", node->settings.groups,
                         maps.channels);
    node->shape = (YocoShape){maps.batch, maps.height, maps.width, node->settings.groups};
    node->saved_size = (size_t)maps.batch * (maps.channels + node->settings.groups);
    node->scratch_size = workspace_floats(maps) * yoco_pool_threads(run->cpu.pool);
    return true;
}

typedef struct {
    const YocoNode *node;
    const YocoRun *run;
} Job;

static void image_forward(void *context, size_t image, int worker) {
    const Job *job = context;
    const YocoNode *node = job->node, *maps = node->inputs[0];
    int channels = maps->shape.channels, group_count = node->shape.channels;
    size_t area = (size_t)node->shape.height * node->shape.width;
    const float *pixels = maps->value + image * area * channels;
    float *means = node->value + image * area * group_count;
    int *groups = saved_groups(node, image), *sizes = groups + channels;
    yoco_cluster(job->run->cpu.isa, pixels, channels, (int)area, group_count, groups,
                 job->run->scratch + worker * workspace_floats(maps->shape));

    for (int g = 0; g < group_count; g++)
        sizes[g] = 0;
    for (int c = 0; c < channels; c++)
        sizes[groups[c]]++;
    enum { BLOCK = 16 }; // pixels at a time, so that one sum does not wait for the last
    for (size_t first = 0; first < area; first += BLOCK) {
        size_t end = YOCO_MIN(first + BLOCK, area);
        for (size_t i = first * group_count; i < end * group_count; i++)
            means[i] = 0;
        for (int c = 0; c < channels; c++) {
            float share = 1.0f / sizes[groups[c]];
            for (size_t pixel = first; pixel < end; pixel++)
                means[pixel * group_count + groups[c]] += share * pixels[pixel * channels + c];
        }
    }
}

static void forward(YocoNode *node, const YocoRun *run) {
    yoco_parallel_for(run->cpu.pool, (size_t)node->shape.batch, image_forward, &(Job){node, run});
}

static void image_backward(void *context, size_t image, int worker) {
    const Job *job = context;
    const YocoNode *node = job->node, *maps = node->inputs[0];
    int channels = maps->shape.channels, group_count = node->shape.channels;
    size_t area = (size_t)node->shape.height * node->shape.width;
    const int *groups = saved_groups(node, image), *sizes = groups + channels;
    float *each = job->run->scratch + worker * workspace_floats(maps->shape); // [groups]
    for (size_t pixel = image * area; pixel < (image + 1) * area; pixel++) {
        for (int g = 0; g < group_count; g++)
            each[g] = node->gradient[pixel * group_count + g] / sizes[g];
        float *gradient = maps->gradient + pixel * channels;
        for (int c = 0; c < channels; c++)
            gradient[c] += each[groups[c]];
    }
}

static void backward(YocoNode *node, const YocoRun *run) {
    yoco_gradient(node->inputs[0], run);
    yoco_parallel_for(run->cpu.pool, (size_t)node->shape.batch, image_backward, &(Job){node, run});
}

static const YocoOp group_means_op = {"cluster", prepare, forward, backward, .unread_inputs = ~0u};

YocoNode *yoco_group_means(YocoGraph *graph, YocoNode *maps, int groups) {
    return yoco_apply(graph, &group_means_op, &maps, 1, (YocoSettings){.groups = groups});
}
