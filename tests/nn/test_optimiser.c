// The optimiser on a linear classifier, and the schedules.
#include "autograd/plan.h"
#include "nn/layers.h"
#include "nn/optimiser.h"
#include "nn/schedule.h"
#include "tests/check.h"

enum { FEATURES = 5, SAMPLES = 8 };

typedef struct {
    YocoGraph graph;
    YocoNode *input, *target;
    YocoParameter *weights, *bias;
    YocoPlan *plan;
    YocoOptimiser *optimiser;
} Classifier;

static void create(Classifier *c, int batch, YocoAdamSettings settings) {
    c->graph = yoco_graph(1, 1);
    c->input = yoco_input(&c->graph, (YocoShape){0, 1, 1, FEATURES});
    c->target = yoco_input(&c->graph, (YocoShape){0, 1, 1, 1});
    YocoNode *logit = yoco_linear_layer(&c->graph, "linear", c->input, 1);
    YocoPlanRequest request = {batch,
                               .loss = yoco_binary_cross_entropy(&c->graph, logit, c->target)};
    yoco_initialise(&c->graph, 0, 1, NULL);
    c->weights = yoco_find_parameter(&c->graph, "linear.weight");
    c->bias = yoco_find_parameter(&c->graph, "linear.bias");
    c->plan = yoco_plan_create(&c->graph, &(YocoCpu){0}, &request, &error);
    c->optimiser = yoco_optimiser_create(&c->graph, settings, &error);
    REQUIRE(c->weights && c->bias && c->plan && c->optimiser);
}

static void destroy(Classifier *c) {
    yoco_optimiser_free(c->optimiser);
    yoco_plan_free(c->plan);
    yoco_graph_free(&c->graph);
}

// Over all the samples, in as many parts as the plan needs. The label is the first feature's sign.
static double step(Classifier *c, double rate) {
    YocoRandom random = yoco_random(2, 0, 0);
    YocoNode *input = yoco_plan_node(c->plan, c->input);
    int batch = input->shape.batch;
    for (int first = 0; first < SAMPLES; first += batch) {
        for (int i = 0; i < batch * FEATURES; i++)
            input->value[i] = (float)yoco_random_uniform(&random, -1, 1);
        for (size_t i = 0; i < (size_t)batch; i++)
            yoco_plan_node(c->plan, c->target)->value[i] = input->value[i * FEATURES] > 0;
        yoco_forward(c->plan);
        yoco_backward(c->plan);
    }
    yoco_optimiser_step(c->optimiser, &c->plan->run.cpu, rate, SAMPLES / batch);
    return c->plan->loss->value[0];
}

// Bias correction makes the first step the rate itself, whatever the gradient's size.
static void first_steps_are_one_rate_long_and_later_ones_learn(void) {
    Classifier c;
    create(&c, SAMPLES, (YocoAdamSettings){0});
    for (int restart = 0; restart < 2; restart++) {
        float before = c.weights->values[0];
        step(&c, 0.01);
        CHECK_NEAR(c.weights->values[0] - before, 0.01, 1e-6);
        CHECK(c.weights->gradient[0] == 0);
        for (int i = 0; i < 100; i++)
            step(&c, 0.1);
        yoco_optimiser_restart(c.optimiser);
    }
    CHECK(step(&c, 0) < 0.05);
    destroy(&c);
}

// With an L2 term, a wrong scale of the summed gradient would not cancel.
static void parts_add_up_to_the_whole_batch(void) {
    Classifier whole, parts;
    create(&whole, SAMPLES, (YocoAdamSettings){.l2 = 0.5});
    create(&parts, SAMPLES / 4, (YocoAdamSettings){.l2 = 0.5});
    for (int i = 0; i < 20; i++) {
        step(&whole, 0.05);
        step(&parts, 0.05);
    }
    CHECK_NEAR(relative_error(parts.weights->values, whole.weights->values, FEATURES), 0, 1e-5);
    destroy(&whole);
    destroy(&parts);
}

static void decay_shrinks_weights_but_no_bias_and_nothing_frozen(void) {
    Classifier c;
    create(&c, SAMPLES, (YocoAdamSettings){.weight_decay = 2});
    c.weights->values[0] = c.bias->values[0] = 1;
    yoco_optimiser_step(c.optimiser, &(YocoCpu){0}, 0.1, 1);
    CHECK(c.weights->values[0] == 0.8f && c.bias->values[0] == 1);
    c.weights->frozen = true;
    step(&c, 0.1);
    CHECK(c.weights->values[0] == 0.8f && c.bias->values[0] != 1);
    destroy(&c);
}

static void the_average_trails_the_weights_and_swaps_back(void) {
    Classifier c;
    create(&c, SAMPLES, (YocoAdamSettings){.average_steps = 4});
    double average = c.weights->values[0];
    for (int i = 1; i <= 50; i++) {
        step(&c, 0.1);
        average += (c.weights->values[0] - average) / fmin(4, 1 + i / 10.0);
    }
    float latest = c.weights->values[0];
    yoco_optimiser_swap_average(c.optimiser);
    CHECK_NEAR(c.weights->values[0], average, 1e-5);
    CHECK(c.weights->values[0] < latest - 0.01);
    yoco_optimiser_swap_average(c.optimiser);
    CHECK(c.weights->values[0] == latest);
    destroy(&c);
}

static void schedules_pass_through_known_points(void) {
    static const double cosine[][2] = {{0, 0},     {0.1, 0.5},        {0.2, 1},
                                       {0.6, 0.5}, {0.4, 0.85355339}, {1, 0}};
    for (size_t i = 0; i < YOCO_COUNT(cosine); i++)
        CHECK_NEAR(yoco_cosine_schedule(cosine[i][0], 0.2), cosine[i][1], 1e-8);
    for (int i = 0; i <= 10; i++)
        CHECK_NEAR(yoco_reversal_schedule(i / 10.0), tanh(i / 2.0), 1e-12);
}

static void a_plateau_decays_after_each_run_of_patience(void) {
    static const double losses[] = {5, 4, 4, 6, 3, 3, 3, 3, 3, 3, 3, 2, 9};
    static const double factors[] = {1, 1, 1, 1, 1, 1, 1, 0.1, 0.1, 0.1, 0.01, 0.01, 0.01};
    YocoPlateau plateau = {0};
    for (size_t i = 0; i < YOCO_COUNT(losses); i++) {
        yoco_plateau_update(&plateau, losses[i], 3);
        CHECK_NEAR(yoco_plateau_factor(&plateau), factors[i], 1e-12);
    }
    CHECK(plateau.best == 2 && plateau.since_best == 1);
}

int main(void) {
    RUN(first_steps_are_one_rate_long_and_later_ones_learn);
    RUN(parts_add_up_to_the_whole_batch);
    RUN(decay_shrinks_weights_but_no_bias_and_nothing_frozen);
    RUN(the_average_trails_the_weights_and_swaps_back);
    RUN(schedules_pass_through_known_points);
    RUN(a_plateau_decays_after_each_run_of_patience);
}
