// Fits a small classifier with the autograd engine: is a point inside a circle? A network is
// described once, planned once, and then run forward and backward.
#include <stdio.h>

#include <autograd/plan.h>
#include <nn/layers.h>
#include <nn/optimiser.h>
#include <ops/numbers/random.h>

enum { BATCH = 256, STEPS = 300 };

// points [BATCH,2], labels [BATCH].
static void draw_batch(YocoRandom *random, float *points, float *labels) {
    for (int i = 0; i < BATCH; i++, points += 2) {
        points[0] = (float)yoco_random_uniform(random, -1, 1);
        points[1] = (float)yoco_random_uniform(random, -1, 1);
        labels[i] = points[0] * points[0] + points[1] * points[1] < 0.6f;
    }
}

static double accuracy(const float *logits, const float *labels) {
    int right = 0;
    for (int i = 0; i < BATCH; i++, logits += 2)
        right += (logits[1] > logits[0]) == (labels[i] == 1);
    return (double)right / BATCH;
}

int main(void) {
    YocoGraph graph = yoco_graph(1, 1);
    YocoNode *points = yoco_input(&graph, (YocoShape){BATCH, 1, 1, 2});
    YocoNode *labels = yoco_input(&graph, (YocoShape){BATCH, 1, 1, 1});
    YocoNode *hidden = yoco_leaky_relu(&graph, yoco_linear_layer(&graph, "hidden", points, 32), 0);
    YocoNode *logits = yoco_linear_layer(&graph, "output", hidden, 2);
    YocoNode *loss = yoco_softmax_cross_entropy(&graph, logits, labels);
    yoco_initialise(&graph, 0, 1, NULL);

    YocoError error;
    YocoCpu cpu = {.isa = yoco_isa_best()};
    YocoPlanRequest request = {
        .loss = loss, .outputs = (YocoNode *[]){logits, labels}, .output_count = 2};
    YocoPlan *plan = yoco_plan_create(&graph, &cpu, &request, &error);
    YocoOptimiser *adam =
        plan ? yoco_optimiser_create(&graph, (YocoAdamSettings){0}, &error) : NULL;
    if (!adam)
        fprintf(stderr, "%s\n", error.message);

    YocoRandom random = yoco_random(1, 0, 0);
    double right = 0; // of a batch that the network has not seen yet
    for (int step = 1; adam && step <= STEPS; step++) {
        float *truth = yoco_plan_node(plan, labels)->value;
        draw_batch(&random, yoco_plan_node(plan, points)->value, truth);
        yoco_forward(plan);
        right = accuracy(yoco_plan_node(plan, logits)->value, truth);
        if (step % 50 == 0)
            printf("step %d: loss %.3f, %.0f%% right\n", step, plan->loss->value[0], 100 * right);
        yoco_backward(plan);
        yoco_optimiser_step(adam, &cpu, 0.03, 1);
    }
    yoco_optimiser_free(adam);
    yoco_plan_free(plan);
    yoco_graph_free(&graph);
    return right > 0.95 ? 0 : 1;
}
