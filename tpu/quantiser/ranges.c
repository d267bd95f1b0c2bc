// Chooses the range that each tensor's 256 values cover. A wide range rounds coarsely, and a narrow
// one clips the tails; we take the range with the least squared error on the values that were seen.
#include "ops/numbers/random.h"
#include "tpu/quantiser/statistics.h"

// The heads give logits. Below the first, a score is under any threshold in use; above the second,
// it is 1 to three places; and no box's size is that many powers of e from its anchor's.
static const double LEAST_LOGIT = -8, MOST_LOGIT = 6;

// The largest values are rare, but they are where the objects are. Against a weight of 1, any from
// 10 to 100 about halves the error of the logits there; with no clipping at all it grows again.
static const double CLIPPING_WEIGHT = 20;

// A side's limit is the top of a bin. Candidates go down from the largest value to 1/64 of it.
enum {
    SIDE_BINS = YOCO_BINS / 2,
    CANDIDATES = 6 * 32,
    FIRST_INFINITE = 0x7f800000 >> YOCO_BIN_SHIFT
};

// What lies on one side of zero, in all the tensors that share a grid.
typedef struct {
    double weights[SIDE_BINS]; // how much a squared error in each bin counts
    double limits[CANDIDATES], clipping_errors[CANDIDATES];
} Side;

typedef struct {
    Side positive, negative;
    double count; // of the values that are not exactly 0
} Spread;

static double bin_edge(int bin) {
    return yoco_float_from_bits((uint32_t)bin << YOCO_BIN_SHIFT);
}

static double bin_middle(int bin) {
    return (bin_edge(bin) + bin_edge(bin + 1)) / 2;
}

// A leaky ReLU's grid must also hold its input. There a negative value is 1/slope times as far out,
// and an error in it counts only slope times as much.
static bool add_node(Spread *spread, const YocoNode *node, const uint64_t *counts) {
    double slope = node->op == &yoco_leaky_relu_op ? node->settings.slope : 1;
    for (int bin = 1; bin < SIDE_BINS; bin++) {
        double positive = (double)counts[bin], negative = (double)counts[SIDE_BINS + bin];
        if (positive + negative > 0 && bin >= FIRST_INFINITE - 1)
            return false;
        spread->count += positive + negative;
        spread->positive.weights[bin] += positive;
        if (negative > 0) {
            float before = (float)fmin(bin_middle(bin) / slope, 1e38);
            spread->negative.weights[yoco_float_bits(before) >> YOCO_BIN_SHIFT] +=
                negative * slope * slope;
        }
    }
    return true;
}

static void list_candidates(Side *side) {
    int end = SIDE_BINS;
    while (end > 0 && side->weights[end - 1] == 0)
        end--;
    for (int i = 0; i < CANDIDATES; i++) {
        int first = YOCO_MAX(end - i, 0);
        side->limits[i] = bin_edge(first);
        for (int bin = first; bin < end; bin++) {
            double excess = bin_middle(bin) - side->limits[i];
            side->clipping_errors[i] += side->weights[bin] * excess * excess;
        }
    }
}

// Zero must be one of the values, as padding uses it.
static YocoGrid grid_between(double low, double high) {
    double scale = YOCO_CLAMP((high - low) / 255, 1e-9, 1e30);
    return (YocoGrid){(float)scale, (int)fmin(round(-low / scale), 255) + INT8_MIN};
}

// Rounding to a step s errs by s^2 / 12 on average.
static YocoGrid best_grid(Spread *spread) {
    list_candidates(&spread->positive);
    list_candidates(&spread->negative);
    double least = INFINITY, low = 0, high = 0;
    for (int i = 0; i < CANDIDATES; i++)
        for (int j = 0; j < CANDIDATES; j++) {
            double step = (spread->positive.limits[i] + spread->negative.limits[j]) / 255;
            double clipping =
                spread->positive.clipping_errors[i] + spread->negative.clipping_errors[j];
            double error = spread->count * step * step / 12 + CLIPPING_WEIGHT * clipping;
            if (error < least) {
                least = error;
                high = spread->positive.limits[i];
                low = -spread->negative.limits[j];
            }
        }
    return grid_between(low, high);
}

// Ops that only move or compare values need one grid on all sides. Each node's group is named
// after the earliest node in it.
static void find_groups(const YocoQuantiser *quantiser, int *groups) {
    const YocoGraph *graph = &quantiser->model->graph;
    for (int i = 0; i < (int)graph->count; i++) {
        const YocoNode *node = graph->nodes[i];
        bool shares = node->op == &yoco_concatenate_op || node->op == &yoco_upsample_op ||
                      node->op == &yoco_max_pool_op || node->op == &yoco_leaky_relu_op;
        groups[i] = i;
        for (int j = 0; shares && quantiser->nodes[i].is_stored && j < node->input_count; j++) {
            int other = groups[node->inputs[j]->index];
            int earlier = YOCO_MIN(groups[i], other), later = YOCO_MAX(groups[i], other);
            for (int k = later; k <= i; k++)
                groups[k] = groups[k] == later ? earlier : groups[k];
        }
    }
}

static bool choose_for_group(const YocoQuantiser *quantiser, const int *groups, int group,
                             Spread *spread, YocoGrid *grid) {
    const YocoModel *model = quantiser->model;
    memset(spread, 0, sizeof *spread);
    size_t members = 0;
    for (size_t i = (size_t)group; i < model->graph.count; i++)
        if (groups[i] == group && quantiser->nodes[i].is_stored) {
            members++;
            if (!add_node(spread, model->graph.nodes[i], quantiser->nodes[i].counts))
                return false;
        }
    // The bins' edges are simple fractions of each other. Such scales would have an ADD meet exact
    // ties, which each runtime breaks in its own way, so each grid is stretched a little.
    YocoRandom random = yoco_random(0, (uint64_t)group, 0);
    if (members)
        *grid = best_grid(spread);
    grid->scale *= (float)yoco_random_uniform(&random, 1, 1.01);
    if (group == model->image->index && model->description.normalisation == YOCO_NORMALISE_NONE &&
        members == 1)
        *grid = grid_between(0, 1); // so that the input is each 8-bit pixel, less 128
    for (int head = 0; head < model->description.head_count; head++)
        if (group == model->outputs[head]->index && members == 1)
            *grid = grid_between(LEAST_LOGIT, MOST_LOGIT);
    return true;
}

bool yoco_choose_grids(const YocoQuantiser *quantiser, YocoGrid *grids, YocoError *error) {
    size_t count = quantiser->model->graph.count;
    int *groups = yoco_allocate(count, sizeof(int), error);
    Spread *spread = yoco_allocate(1, sizeof *spread, error);
    bool ok = groups && spread;
    if (ok)
        find_groups(quantiser, groups);
    for (int i = 0; ok && i < (int)count; i++) {
        if (groups[i] != i)
            grids[i] = grids[groups[i]];
        else if (!choose_for_group(quantiser, groups, i, spread, &grids[i]))
            ok = YOCO_FAIL(error, "the model gives values that are not finite");
    }
    free(groups);
    free(spread);
    return ok;
}
