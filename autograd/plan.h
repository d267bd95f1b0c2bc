// A graph made ready to run at one size: shapes fixed, ops fused, memory laid out. Plan once, then
// run as often as you like with no allocation.
//
// A plan borrows the graph's parameters and the CPU's pool, so both must outlive it. Inference
// plans only read the graph: several may run at once, each with a pool of its own.
#ifndef YOCO_AUTOGRAD_PLAN_H
#define YOCO_AUTOGRAD_PLAN_H

#include "autograd/graph.h"

typedef struct {
    int batch, height, width; // for the inputs that leave them open
    YocoNode *loss;           // one number to differentiate; NULL for inference
    YocoNode *const *outputs; // other nodes whose values you will read
    int output_count;
    bool frugal;  // recompute values even if the plan is small; the result is the same
    bool unfused; // run each op as it was written: slower, and the tests' check on fusion
} YocoPlanRequest;

typedef enum { YOCO_FORWARD, YOCO_RECOMPUTE, YOCO_BACKWARD } YocoPass;

typedef struct {
    YocoNode *node;
    YocoPass pass;
    float *value;   // where the step puts the node's value
    double seconds; // spent in this step so far
} YocoStep;

// What the planner works out about a node.
typedef struct {
    bool is_needed, is_output;
    bool is_absorbed; // fusion has given its work to `stand_in`
    YocoNode *stand_in;
    int users;            // how many inputs of other nodes it is
    YocoNode *first_user; // and so the last to add to its gradient
} YocoNodeRole;

typedef struct {
    YocoRun run;
    YocoNode *nodes; // copies of the graph's, at the same indices
    YocoNodeRole *roles;
    size_t count;
    YocoNode *loss;
    uint64_t bytes_to_keep; // past this, values are recomputed rather than kept
    YocoStep *steps;        // the forward steps, then the others
    size_t step_count, forward_count;
    float *memory;
    size_t memory_size; // in bytes
} YocoPlan;

YocoPlan *yoco_plan_create(const YocoGraph *graph, const YocoCpu *cpu,
                           const YocoPlanRequest *request, YocoError *error);
void yoco_plan_free(YocoPlan *plan);

// The bytes that such a plan would take, without taking them.
bool yoco_plan_measure(const YocoGraph *graph, const YocoCpu *cpu, const YocoPlanRequest *request,
                       double *bytes, YocoError *error);

// The plan's copy of one of the graph's nodes: fill an input's value, or read an output's.
// An input that nothing needs has no value.
YocoNode *yoco_plan_node(const YocoPlan *plan, const YocoNode *node);

// An inference plan holds the weights as they were. Call this after changing them.
void yoco_plan_load_weights(YocoPlan *plan);

void yoco_forward(YocoPlan *plan);

// After yoco_forward: adds the loss's gradient to each parameter that is not frozen. Running both
// several times before the optimiser's step accumulates a larger batch.
void yoco_backward(YocoPlan *plan);

#endif
