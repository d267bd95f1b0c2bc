// The networks' sizes, the assignment of boxes, and the losses by signed finite differences.
#include <stdio.h>

#include "autograd/gradient_check.h"
#include "models/network/assignment.h"
#include "models/network/group_means.h"
#include "models/network/objective.h"
#include "models/network/yolov3.h"
#include "nn/layers.h"
#include "tests/check.h"

enum { CLASSES = 3, FIELDS = YOCO_FIRST_CLASS + CLASSES };

static YocoDescription describe(YocoLossKind kind) {
    static char *names[] = {"crater", "sand", "mountain"};
    YocoDescription description = {.classes = {names, CLASSES, CLASSES}};
    (kind == YOCO_LOSS_IOU ? yoco_use_square_anchors : yoco_use_coco_anchors)(&description);
    return description;
}

static size_t weights_of(const char *architecture) {
    YocoDescription description = describe(YOCO_LOSS_PAPER);
    YocoModel *model = yoco_model_create(architecture, &description, &error);
    REQUIRE(model);
    size_t count = yoco_count_weights(&model->graph);
    yoco_model_free(model);
    return count;
}

static void the_networks_have_their_stated_sizes(void) {
    CHECK(weights_of("yolov3") == 61534504);
    CHECK_NEAR(weights_of("nano"), 2e6, 0.7e6);
    CHECK(weights_of("small") <= 6000000);
}

// ---- Assignment, in an image of 128 px ----

enum { SLOTS = 3 * (16 + 64 + 256) };
static int32_t owners[SLOTS];

static YocoSlots slots_for(const YocoDescription *description) {
    return (YocoSlots){description, {4, 8, 16}, {4, 8, 16}, {owners, owners + 48, owners + 240}};
}

static size_t slots_owned_by(int32_t owner) {
    size_t count = 0;
    for (int i = 0; i < SLOTS; i++)
        count += owners[i] == owner;
    return count;
}

static void a_box_takes_the_nearest_anchor_at_its_centre(void) {
    YocoDescription description = describe(YOCO_LOSS_PAPER);
    YocoSlots slots = slots_for(&description);
    for (int i = 0; i < 9; i++) {
        const YocoHead *head = &description.heads[i / 3];
        const double *size = head->anchors[i % 3];
        YocoLabel label = {.box = yoco_box_around(100, 41, size[0] * 1.05, size[1] * 0.95)};
        CHECK(yoco_assign(&slots, &(YocoExample){.labels = &label, .count = 1}, false) == 1);
        int cell = 41 / head->stride * slots.columns[i / 3] + 100 / head->stride;
        CHECK(slots.owners[i / 3][cell * 3 + i % 3] == 0);
    }
}

// Several boxes want the same slot, and generous neighbours want everything.
static void dense_scenes_lose_no_box(void) {
    enum { COUNT = 200 };
    for (int seed = 0; seed < 20; seed++) {
        YocoRandom random = yoco_random((uint64_t)seed, 0, 0);
        YocoDescription description = describe((YocoLossKind)(seed % 2));
        YocoSlots slots = slots_for(&description);
        YocoLabel labels[COUNT];
        for (int i = 0; i < COUNT; i++) {
            double side = yoco_random_log_uniform(&random, 4, 20);
            labels[i] = (YocoLabel){.box = {0, 0, side, side}};
            labels[i].box.x = yoco_random_uniform(&random, 0, 128 - side);
            labels[i].box.y = yoco_random_uniform(&random, 0, 128 - side);
        }
        size_t taken =
            yoco_assign(&slots, &(YocoExample){.labels = labels, .count = COUNT}, seed % 2);
        CHECK(taken == SLOTS - slots_owned_by(YOCO_SLOT_EMPTY) && (taken > COUNT) == seed % 2);
        for (int i = 0; i < COUNT; i++)
            CHECK(slots_owned_by(i) > 0);
    }
}

static void a_crowd_is_neither_object_nor_background(void) {
    YocoDescription description = describe(YOCO_LOSS_IOU);
    YocoSlots slots = slots_for(&description);
    YocoLabel crowd = {{32, 64, 64, 32}, .is_crowd = true};
    CHECK(yoco_assign(&slots, &(YocoExample){.labels = &crowd, .count = 1}, true) == 0);
    CHECK(slots_owned_by(YOCO_SLOT_IGNORED) == (size_t)3 * (2 + 8 + 32));
}

// ---- Gradients ----

static YocoNode *variable(YocoGraph *graph, YocoShape shape) {
    YocoParameter parameter = {.shape = shape, .initial_spread = 1};
    snprintf(parameter.name, sizeof parameter.name, "variable%d", (int)graph->count);
    return yoco_parameter(graph, &parameter);
}

static YocoPlan *plan_for(YocoGraph *graph, YocoNode *loss) {
    REQUIRE(yoco_graph_check(graph, &error));
    yoco_initialise(graph, 0, 1, NULL);
    YocoPlan *plan =
        yoco_plan_create(graph, &(YocoCpu){0}, &(YocoPlanRequest){.loss = loss}, &error);
    REQUIRE(plan);
    return plan;
}

// Two labelled images of 64 x 32 px, one of them empty, and an unlabelled third.
static void detection_losses_match_finite_differences(void) {
    for (YocoLossKind kind = YOCO_LOSS_PAPER; kind <= YOCO_LOSS_IOU; kind++) {
        YocoDescription description = describe(kind);
        YocoLabel labels[] = {{{3, 5, 11, 13}, .class_index = 1},
                              {{22, 1, 37, 30}, .class_index = 2},
                              {{-21, -40, 120, 101}, .class_index = 0},
                              {{51, 26, 3, 4}, .class_index = 0}};
        YocoLabel guess = {{9, 3, 30, 26}, .class_index = 1, .is_field = true, .doubt = 0.3f};
        YocoExample examples[] = {{.count = 0},
                                  {.labels = labels, .count = YOCO_COUNT(labels)},
                                  {.labels = &guess, .count = 1}};
        YocoTruth truth = {kind, &description, examples, 2, .guessed = 1, .guess_weight = 0.4};
        YocoGraph graph = yoco_graph(1, 1);
        YocoNode *outputs[3];
        for (int head = 0; head < 3; head++)
            outputs[head] = variable(&graph, (YocoShape){4, 1 << head, 2 << head, 3 * FIELDS});
        YocoPlan *plan = plan_for(&graph, yoco_detection_loss(&graph, outputs, &truth));
        for (int head = 0; head < 3; head++)
            CHECK_NEAR(yoco_gradient_error(plan, graph.parameters[head], 4e-3f), 0, 1e-2);
        yoco_plan_free(plan);
        yoco_graph_free(&graph);
    }
}

// With raw outputs of 0, each probability is a half, and the box is the anchor in its cell's
// middle.
static void equation_4_equals_a_sum_by_hand(void) {
    YocoDescription description = describe(YOCO_LOSS_PAPER);
    description.head_count = 1;
    description.heads[0] = (YocoHead){32, 1, {{16, 8}}, 1};
    YocoLabel label = {yoco_box_around(56, 16, 36, 18), .class_index = 1};
    YocoTruth truth = {YOCO_LOSS_PAPER, &description, &(YocoExample){.labels = &label, .count = 1},
                       .count = 1};
    YocoGraph graph = yoco_graph(1, 1);
    YocoNode *output = variable(&graph, (YocoShape){1, 1, 2, FIELDS});
    REQUIRE(output);
    output->parameter->initial_spread = 0;
    YocoPlan *plan = plan_for(&graph, yoco_detection_loss(&graph, &output, &truth));
    yoco_forward(plan);
    double centre = 0.25 * 0.25, side = (0.75 - 0.5) * (0.75 - 0.5), half = 0.5 * 0.5;
    CHECK_NEAR(plan->loss->value[0], 5 * (centre + 2 * side) + half + 0.5 * half + 3 * half, 1e-6);
    yoco_plan_free(plan);
    yoco_graph_free(&graph);
}

// Each channel is one of three patterns, brighter or darker, and the images differ in which.
static void group_means_find_the_patterns_and_pass_the_gradient(void) {
    enum { AREA = 12, CHANNELS = 9 };
    static const int groups[2][CHANNELS] = {{2, 0, 1, 0, 0, 1, 2, 1, 0},
                                            {1, 1, 0, 0, 2, 0, 0, 0, 1}};
    YocoGraph graph = yoco_graph(1, 1);
    YocoNode *maps = variable(&graph, (YocoShape){2, 3, 4, CHANNELS});
    YocoNode *means = yoco_group_means(&graph, maps, 3);
    YocoNode *targets = variable(&graph, (YocoShape){2, 3, 4, 3});
    YocoPlan *plan = plan_for(&graph, yoco_binary_cross_entropy(&graph, means, targets));
    float *values = maps->parameter->values, expected[2 * AREA * 3] = {0};
    static const float sizes[2][3] = {{4, 3, 2}, {5, 3, 1}};
    for (int i = 0; i < 2 * AREA * CHANNELS; i++) {
        int pixel = i / CHANNELS, image = pixel / AREA, group = groups[image][i % CHANNELS];
        values[i] = values[i] / 10 + (float)(pixel % 3 == group) * (float)(1 + i % CHANNELS) / 2;
        expected[pixel * 3 + group] += values[i] / sizes[image][group];
    }
    yoco_forward(plan);
    const YocoNode *result = yoco_plan_node(plan, means);
    CHECK_NEAR(relative_error(result->value, expected, YOCO_COUNT(expected)), 0, 1e-6);
    CHECK(memcmp(yoco_channel_groups(result, 1), groups[1], sizeof groups[1]) == 0);
    CHECK_NEAR(yoco_gradient_error(plan, maps->parameter, 2e-2f), 0, 3e-3);
    yoco_plan_free(plan);
    yoco_graph_free(&graph);
}

int main(void) {
    RUN(the_networks_have_their_stated_sizes);
    RUN(a_box_takes_the_nearest_anchor_at_its_centre);
    RUN(dense_scenes_lose_no_box);
    RUN(a_crowd_is_neither_object_nor_background);
    RUN(detection_losses_match_finite_differences);
    RUN(equation_4_equals_a_sum_by_hand);
    RUN(group_means_find_the_patterns_and_pass_the_gradient);
}
