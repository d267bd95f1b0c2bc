#include "models/network/objective.h"

#include <stdio.h>

#include "models/network/group_means.h"
#include "nn/layers.h"

// Two small convolutions with dropout, pooling, and one linear logit: [N,H,W,C] to [N,1,1,1].
static YocoNode *discriminator(YocoGraph *graph, int index, YocoNode *x, float dropout) {
    char name[48];
    for (int layer = 0; layer < 2; layer++) {
        snprintf(name, sizeof name, "discriminator%d.conv%d", index, layer);

        x = yoco_convolution_layer(graph, name, x, 32, 3, 2, true);
        x = yoco_dropout(graph, yoco_leaky_relu(graph, x, 0.1f), dropout);
    }
    snprintf(name, sizeof name, "discriminator%d.linear", index);
    return yoco_linear_layer(graph, name, yoco_average_pool(graph, x), 1);
}

YocoObjective yoco_objective(YocoModel *model, YocoTruth *truth, const double *lambdas,
                             float dropout) {
    YocoGraph *graph = &model->graph;
    YocoObjective objective = {.detection = yoco_detection_loss(graph, model->outputs, truth)};
    YocoNode *terms[1 + YOCO_DISCRIMINATORS] = {objective.detection};
    float weights[1 + YOCO_DISCRIMINATORS] = {1};
    if (lambdas) {
        objective.discriminator_count =
            YOCO_MIN(1 + model->description.head_count, YOCO_DISCRIMINATORS);
        objective.domains = yoco_input(graph, (YocoShape){0, 1, 1, 1});
        objective.reversal = yoco_input(graph, (YocoShape){1, 1, 1, 1});
    }
    int groups = (int)model->description.classes.count + 1; // one for the background
    for (int i = 0; lambdas && i < objective.discriminator_count; i++) {
        YocoNode *seen =
            i == 0 ? model->backbone : yoco_group_means(graph, model->hidden[i - 1], groups);
        objective.features[i] = seen;
        // At a λ of 0 a discriminator still learns but passes nothing back, so its accuracy shows
        // how far apart the domains are without adaptation.
        bool only_watches = lambdas[i] == 0;
        YocoNode *strength =
            yoco_weighted_sum(graph, &objective.reversal, (float[]){!only_watches}, 1);
        objective.logits[i] =
            discriminator(graph, i, yoco_reverse_gradient(graph, seen, strength), dropout);
        objective.losses[i] =
            yoco_binary_cross_entropy(graph, objective.logits[i], objective.domains);
        terms[1 + i] = objective.losses[i];
        weights[1 + i] = only_watches ? 1 : (float)lambdas[i];
    }
    objective.total = yoco_weighted_sum(graph, terms, weights, 1 + objective.discriminator_count);
    return objective;
}
