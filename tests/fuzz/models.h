// What the fuzzers of networks share.
#ifndef YOCO_TESTS_FUZZ_MODELS_H
#define YOCO_TESTS_FUZZ_MODELS_H

#include "autograd/plan.h"
#include "tests/check.h"
#include "tests/import/networks.h"

static inline void write_and_free(const char *path, YocoBuffer contents) {
    REQUIRE(yoco_file_write(path, &contents, &error));
    yoco_buffer_free(&contents);
}

// `class_count` is 1 to 3.
static inline YocoDescription small_description(size_t class_count) {
    static char *names[] = {"a", "b", "c"};
    return (YocoDescription){{names, class_count, class_count}, .width = 32, .height = 32};
}

static inline YocoModel *small_model(size_t class_count) {
    YocoDescription description = small_description(class_count);
    YocoModel *model = model_of_cfg(SMALL_CFG, strlen(SMALL_CFG), &description, 1000, &error);
    REQUIRE(model);
    return model;
}

// Whatever was accepted must run, if it is small enough to try. With a `loss`, backward too.
static inline void run_model(YocoModel *model, YocoNode *loss) {
    YocoCpu cpu = {.isa = yoco_isa_best()};
    YocoPlanRequest request = {1,
                               32,
                               32,
                               .loss = loss,
                               .outputs = model->outputs,
                               .output_count = model->description.head_count};
    double bytes;
    if (!yoco_plan_measure(&model->graph, &cpu, &request, &bytes, &error) || bytes > 4e6)
        return;
    YocoPlan *plan = yoco_plan_create(&model->graph, &cpu, &request, &error);
    REQUIRE(plan);
    YocoNode *image = yoco_plan_node(plan, model->image);
    memset(image->value, 0, yoco_element_count(image->shape) * sizeof(float));
    yoco_forward(plan);
    if (loss)
        yoco_backward(plan);
    yoco_plan_free(plan);
}

#endif
