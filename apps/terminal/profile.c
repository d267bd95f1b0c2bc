#include "apps/terminal/profile.h"

#include <stdio.h>
#include <string.h>

#include "apps/command.h"
#include "autograd/operations.h"
#include "ops/base/memory.h"

void describe_convolution(const YocoConvolution *layer, char *text, size_t size) {
    snprintf(text, size, "%dx%d%s-%dx%d-%d-%d", layer->size, layer->size,
             layer->stride == 2 ? "s2" : "", layer->input.width, layer->input.height,
             layer->input.channels, layer->filters);
}

void profile_add(Profile *profile, const char *name, double seconds) {
    size_t row = 0;
    while (row < profile->count && strcmp(profile->rows[row].name, name) != 0)
        row++;
    YocoError error;
    require(yoco_reserve(&profile->rows, &profile->capacity, row + 1, sizeof(ProfileRow), &error),
            &error);
    profile->count = YOCO_MAX(profile->count, row + 1);
    snprintf(profile->rows[row].name, sizeof profile->rows[row].name, "%s", name);
    profile->rows[row].seconds += seconds;
}

// Whatever lies behind a gradient reversal is a discriminator.
static bool is_in_discriminator(const YocoNode *node) {
    for (; node->input_count; node = node->inputs[0])
        if (node->op == &yoco_reversal_op)
            return true;
    return false;
}

void profile_add_plan(Profile *profile, const YocoPlan *plan) {
    static const char *const passes[] = {"", ", recomputed", ", backward"};
    for (const YocoStep *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        char name[80], shape[48] = " ";
        if (step->node->op == &yoco_convolution_op) {
            YocoConvolution layer = yoco_convolution_of(step->node);
            describe_convolution(&layer, shape + 1, sizeof shape - 1);
        }
        snprintf(name, sizeof name, "%s%s%s", step->node->op->name, shape[1] ? shape : "",
                 passes[step->pass]);
        profile_add(profile, is_in_discriminator(step->node) ? "discriminators" : name,
                    step->seconds);
    }
}

static int longer_first(const void *first, const void *second) {
    const ProfileRow *a = first, *b = second;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

void profile_print(Profile *profile, double total) {
    double sum = 0;
    for (size_t i = 0; i < profile->count; i++)
        sum += profile->rows[i].seconds;
    if (total > sum)
        profile_add(profile, "everything else", total - sum);
    total = YOCO_MAX(total, sum);
    if (profile->count)
        qsort(profile->rows, profile->count, sizeof(ProfileRow), longer_first);
    fprintf(stderr, "%-48s %10s %6s\n", "where the time went", "seconds", "share");
    for (const ProfileRow *row = profile->rows; row < profile->rows + profile->count; row++)
        fprintf(stderr, "%-48s %10.4f %5.1f%%\n", row->name, row->seconds,
                100 * row->seconds / total);
    free(profile->rows);
    *profile = (Profile){0};
}
