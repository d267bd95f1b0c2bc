// A network as a graph: each node is one op applied to earlier nodes.
//
// A graph only describes, and owns the parameters. To compute, make a plan of it (plan.h): the
// same graph serves for training and for inference, at any batch and image size.
//
// Building never stops to report. After a failure every builder returns NULL, and accepts NULL
// inputs, so a whole network is written down and then checked once with yoco_graph_check().
#ifndef YOCO_AUTOGRAD_GRAPH_H
#define YOCO_AUTOGRAD_GRAPH_H

#include "ops/pixels.h"

enum { YOCO_MAX_INPUTS = 8, YOCO_MAX_NODES = 10000, YOCO_MAX_ELEMENTS = 1 << 30 };

typedef struct YocoNode YocoNode;

// What an op may know of the run that it is part of.
typedef struct {
    YocoCpu cpu;
    bool training;
    bool keeps_statistics; // batch norm leaves its running averages alone
    uint64_t key;          // for dropout: change it each step
    float *scratch;        // node->scratch_size floats, gone after the call
} YocoRun;

typedef struct {
    const char *name;
    // The shape rule: checks the inputs, and sets the node's shape, saved_size and scratch_size.
    bool (*prepare)(YocoNode *node, const YocoRun *run, YocoError *error);
    // Writes node->value.
    void (*forward)(YocoNode *node, const YocoRun *run);
    // Given node->gradient, adds to yoco_gradient() of each input. It may read the inputs' values
    // and node->saved, but node->value is gone by then.
    void (*backward)(YocoNode *node, const YocoRun *run);

    // The rest is optional, and saves time or memory.
    unsigned unread_inputs; // bit i: backward does not read input i's value
    // Work on the weights that inference does once, into node->saved.
    void (*load_weights)(YocoNode *node, const YocoRun *run);
    // Writes node->value again, so that it need not be kept for the backward pass.
    void (*recompute)(YocoNode *node, const YocoRun *run);
} YocoOp;

// An op's constants. Each op says which it uses.
typedef struct {
    int size, stride, groups;
    float slope, epsilon, rate;
    float weights[YOCO_MAX_INPUTS];
    void *context; // for an op of your own; borrowed
} YocoSettings;

// A tensor that lasts: weights, or a batch norm's running statistics.
typedef struct {
    char name[64];
    YocoShape shape;
    float *values;
    float *gradient; // NULL until a plan trains it; sums over backward passes until it is zeroed
    bool is_statistic, frozen;
    bool decays;                         // weight decay is for weights, not for biases and scales
    float initial_value, initial_spread; // starts uniform within value ± spread
} YocoParameter;

// What fusion.c decides for a node of a plan. Only convolution and batch norm look at it.
typedef struct {
    YocoNode *norm;           // convolution: the batch norm that follows it directly
    YocoNode *shortcut;       // added after the activation
    float slope;              // of the activation that the node has absorbed; 1 for none
    bool is_virtual;          // batch norm: never stored; its users apply it as they read
    bool passes_gradient;     // batch norm: the shortcut's gradient takes over this node's memory
    bool sums_input_gradient; // convolution: also takes the sums that the batch norm before needs
    bool has_sums, has_gradient_sums; // batch norm: a convolution has taken them
} YocoFusion;

struct YocoNode {
    const YocoOp *op;
    int index, input_count;
    YocoNode *inputs[YOCO_MAX_INPUTS];
    YocoSettings settings;
    YocoParameter *parameter; // a parameter node's; the graph owns it
    YocoShape declared;       // an input node's

    YocoShape shape;
    size_t saved_size, scratch_size; // in floats

    // Only in a plan's copy of the node. The plan owns the memory.
    float *value, *gradient;
    float *saved; // the op's own, for as long as the plan lasts
    bool needs_gradient, has_gradient;
    YocoFusion fusion;
};

typedef struct {
    YocoNode **nodes; // inputs come before their users
    size_t count, capacity;
    YocoParameter **parameters;
    size_t parameter_count, parameter_capacity;
    YocoShape usual; // the batch and image size at which shapes are checked while building
    size_t value_count, most_values; // in all parameters together
    bool failed;
    YocoError error;
} YocoGraph;

// These have no forward pass: the caller and the graph provide their values.
extern const YocoOp yoco_input_op, yoco_parameter_op;

YocoGraph yoco_graph(int usual_height, int usual_width);
bool yoco_graph_check(const YocoGraph *graph, YocoError *error);
void yoco_graph_free(YocoGraph *graph);

// A tensor that the caller fills. A batch, height or width of 0 follows the plan's.
YocoNode *yoco_input(YocoGraph *graph, YocoShape shape);

// Copies the description, and allocates the values as zeros.
YocoNode *yoco_parameter(YocoGraph *graph, const YocoParameter *description);
YocoParameter *yoco_find_parameter(const YocoGraph *graph, const char *name);

// Applies any op. operations.h has a shorter way to call each of ours.
YocoNode *yoco_apply(YocoGraph *graph, const YocoOp *op, YocoNode *const *inputs, int input_count,
                     YocoSettings settings);

// Runs a node's shape rule, and checks the result against the limits.
bool yoco_node_prepare(YocoNode *node, const YocoRun *run, YocoShape size, YocoError *error);

// For a backward pass: the gradient to add to, or NULL if `input` needs none.
float *yoco_gradient(YocoNode *input, const YocoRun *run);

// The same as a writer, which spares zeroing the gradient first. `input` must need a gradient.
YocoWriter yoco_gradient_writer(YocoNode *input);

#endif
