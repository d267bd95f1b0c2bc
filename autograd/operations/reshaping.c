// Ops that change a tensor's shape: concatenation, upsampling and average pooling.
#include "autograd/operations.h"
#include "ops/layers.h"

// ---- Concatenation ----

static bool concatenate_prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    (void)run;
    YocoShape *shape = &node->shape;
    *shape = node->inputs[0]->shape;
    for (int i = 1; i < node->input_count; i++) {
        YocoShape part = node->inputs[i]->shape;
        if (part.batch != shape->batch || part.height != shape->height ||
            part.width != shape->width)
            return YOCO_FAIL(error, "maps of %d x %d and %d x %d do not match", shape->height,
                             shape->width, part.height, part.width);
        if (part.channels > YOCO_MAX_ELEMENTS - shape->channels)
            return YOCO_FAIL(error, "too many channels");
        shape->channels += part.channels;
    }
    return true;
}

static void concatenate_forward(YocoNode *node, const YocoRun *run) {
    YocoWriter slice = yoco_writer(node->value, node->shape.channels);
    for (int i = 0; i < node->input_count; i++) {
        const YocoNode *part = node->inputs[i];
        YocoReader reader = yoco_reader(part->value, part->shape.channels);
        yoco_copy(&run->cpu, part->shape, &reader, &slice, NULL);
        slice.data += part->shape.channels;
    }
}

static void concatenate_backward(YocoNode *node, const YocoRun *run) {
    YocoReader slice = yoco_reader(node->gradient, node->shape.channels);
    for (int i = 0; i < node->input_count; i++) {
        YocoNode *part = node->inputs[i];
        if (part->needs_gradient) {
            YocoWriter writer = yoco_gradient_writer(part);
            yoco_copy(&run->cpu, part->shape, &slice, &writer, NULL);
        }
        slice.data += part->shape.channels;
    }
}

const YocoOp yoco_concatenate_op = {"concatenate", concatenate_prepare, concatenate_forward,
                                    concatenate_backward, .unread_inputs = ~0u};

YocoNode *yoco_concatenate(YocoGraph *graph, YocoNode *const *parts, int count) {
    return yoco_apply(graph, &yoco_concatenate_op, parts, count, (YocoSettings){0});
}

// ---- Upsampling ----

static bool upsample_prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    (void)run;
    YocoShape in = node->inputs[0]->shape;
    int stride = node->settings.stride;
    if (stride < 1 || in.height > YOCO_MAX_ELEMENTS / stride ||
        in.width > YOCO_MAX_ELEMENTS / stride)
        return YOCO_FAIL(error, "cannot enlarge %d x %d by %d", in.height, in.width, stride);
    node->shape = (YocoShape){in.batch, in.height * stride, in.width * stride, in.channels};
    return true;
}

static void upsample_forward(YocoNode *node, const YocoRun *run) {
    const YocoNode *x = node->inputs[0];
    yoco_upsample_forward(&run->cpu, x->shape, node->settings.stride, x->value, node->value);
}

static void upsample_backward(YocoNode *node, const YocoRun *run) {
    YocoNode *x = node->inputs[0];
    yoco_upsample_backward(&run->cpu, x->shape, node->settings.stride, node->gradient,
                           yoco_gradient(x, run));
}

const YocoOp yoco_upsample_op = {"upsample", upsample_prepare, upsample_forward, upsample_backward,
                                 .unread_inputs = ~0u};

YocoNode *yoco_upsample(YocoGraph *graph, YocoNode *x, int stride) {
    return yoco_apply(graph, &yoco_upsample_op, &x, 1, (YocoSettings){.stride = stride});
}

// ---- Average pooling ----

static bool pool_prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    (void)run;
    (void)error;
    node->shape = (YocoShape){node->inputs[0]->shape.batch, 1, 1, node->inputs[0]->shape.channels};
    return true;
}

static void pool_forward(YocoNode *node, const YocoRun *run) {
    const YocoNode *x = node->inputs[0];
    yoco_average_pool_forward(&run->cpu, x->shape, x->value, node->value);
}

static void pool_backward(YocoNode *node, const YocoRun *run) {
    YocoNode *x = node->inputs[0];
    yoco_average_pool_backward(&run->cpu, x->shape, node->gradient, yoco_gradient(x, run));
}

static const YocoOp average_pool_op = {"average pool", pool_prepare, pool_forward, pool_backward,
                                       .unread_inputs = ~0u};

YocoNode *yoco_average_pool(YocoGraph *graph, YocoNode *x) {
    return yoco_apply(graph, &average_pool_op, &x, 1, (YocoSettings){0});
}
