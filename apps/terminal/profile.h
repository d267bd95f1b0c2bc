// --profile: where a run's time went. Start from {0}.
#ifndef YOCO_APPS_TERMINAL_PROFILE_H
#define YOCO_APPS_TERMINAL_PROFILE_H

#include "autograd/plan.h"
#include "ops/convolution.h"

typedef struct {
    char name[80];
    double seconds;
} ProfileRow;

typedef struct {
    ProfileRow *rows;
    size_t count, capacity;
} Profile;

// Rows of one name are added up.
void profile_add(Profile *profile, const char *name, double seconds);
// Each step of the plan, by op, shape and pass.
void profile_add_plan(Profile *profile, const YocoPlan *plan);
// Prints to standard error, the longest first, and frees the rows. What `total` seconds has beyond
// the rows is shown as "everything else".
void profile_print(Profile *profile, double total);

// Such as "3x3s2-52x52-128-256": size, stride, the input's map and channels, and the filters.
void describe_convolution(const YocoConvolution *layer, char *text, size_t size);

#endif
