// The stages of planning, for plan.c alone.
#ifndef YOCO_AUTOGRAD_PLANNING_H
#define YOCO_AUTOGRAD_PLANNING_H

#include "autograd/plan.h"

// Whether the node gets a step of its own.
static inline bool yoco_node_runs(const YocoPlan *plan, const YocoNode *node) {
    const YocoNodeRole *role = &plan->roles[node->index];
    return role->is_needed && !role->is_absorbed && node->op->forward;
}

// fusion.c
void yoco_plan_fuse(YocoPlan *plan);

// schedule.c: lists the steps and sets `bytes`. If `allocate`, also gives every tensor its memory.
bool yoco_plan_schedule(YocoPlan *plan, bool allocate, double *bytes, YocoError *error);

#endif
