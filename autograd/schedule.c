// The memory plan. This walks through a run without computing anything, listing the steps and
// noting the first and the last step that touches each tensor. arena.c then overlaps the tensors
// whose lives do not.
#include "autograd/arena.h"
#include "autograd/planning.h"
#include "ops/base/memory.h"

// A node's blocks. A value that is recomputed has a second life, in a second block.
typedef struct {
    YocoBlock *value, *second_value, *gradient, *saved;
} Blocks;

typedef struct {
    YocoPlan *plan;
    Blocks *of; // each node, by its index
    YocoBlock *blocks;
    size_t block_count;
    bool recomputes;
} Walk;

static YocoBlock *new_block(Walk *walk, size_t floats, bool forever) {
    size_t now = walk->plan->step_count;
    YocoBlock *block = &walk->blocks[walk->block_count++];
    *block = (YocoBlock){(uint64_t)floats * sizeof(float), forever ? 0 : now,
                         forever ? SIZE_MAX : now, 0};
    return block;
}

// The block is used by the step that is about to be added.
static void touch(const Walk *walk, YocoBlock *block) {
    if (block)
        block->last = YOCO_MAX(block->last, walk->plan->step_count);
}

static void touch_value(const Walk *walk, const YocoNode *node) {
    if (node && node->fusion.is_virtual)
        node = node->inputs[0];
    if (node) {
        const Blocks *blocks = &walk->of[node->index];
        touch(walk, blocks->second_value ? blocks->second_value : blocks->value);
    }
}

static void add_step(const Walk *walk, YocoNode *node, YocoPass pass) {
    walk->plan->steps[walk->plan->step_count++] = (YocoStep){.node = node, .pass = pass};
}

static void add_value_step(Walk *walk, YocoNode *node, YocoPass pass) {
    for (int i = 0; i < node->input_count; i++)
        touch_value(walk, node->inputs[i]);
    touch_value(walk, node->fusion.shortcut);
    Blocks *blocks = &walk->of[node->index];
    if (!node->fusion.is_virtual)
        *(pass == YOCO_FORWARD ? &blocks->value : &blocks->second_value) = new_block(
            walk, yoco_element_count(node->shape), walk->plan->roles[node->index].is_output);
    add_step(walk, node, pass);
}

// Makes a value available to the backward pass again. In a stage of residual blocks each value
// needs the one before, so asking for the last brings back them all.
static void bring_back(Walk *walk, YocoNode *node) {
    if (node && node->fusion.is_virtual)
        node = node->inputs[0];
    if (!walk->recomputes || !node || !node->op->recompute || walk->of[node->index].second_value ||
        walk->plan->roles[node->index].is_output)
        return;
    for (int i = 0; i < node->input_count; i++)
        bring_back(walk, node->inputs[i]);
    bring_back(walk, node->fusion.shortcut);
    add_value_step(walk, node, YOCO_RECOMPUTE);
}

static void touch_gradient(Walk *walk, const YocoNode *node) {
    if (!node || !node->needs_gradient || node->parameter || node->fusion.norm)
        return;
    Blocks *blocks = &walk->of[node->index];
    if (!blocks->gradient)
        blocks->gradient = new_block(walk, yoco_element_count(node->shape), false);
    touch(walk, blocks->gradient);
}

// A shortcut's gradient starts as a copy of the sum's, so it can simply take over that memory,
// unless the convolution that still has to read it would also be writing it.
static void pass_gradient_to_shortcut(const Walk *walk, YocoNode *node) {
    const YocoNode *shortcut = node->fusion.shortcut, *x = node->inputs[0];
    if (!shortcut || !shortcut->needs_gradient || shortcut->parameter || shortcut == x ||
        walk->of[shortcut->index].gradient)
        return;
    for (int i = 0; i < x->input_count; i++)
        if (x->inputs[i] == shortcut)
            return;
    walk->of[shortcut->index].gradient = walk->of[node->index].gradient;
    node->fusion.passes_gradient = true;
}

static void add_backward_step(Walk *walk, YocoNode *node) {
    for (int i = 0; i < node->input_count; i++)
        if (!(node->op->unread_inputs >> i & 1))
            bring_back(walk, node->inputs[i]);
    if (node->fusion.sums_input_gradient)
        bring_back(walk, node->inputs[0]->inputs[0]);

    touch_gradient(walk, node);
    if (node->fusion.norm) { // its gradient is worked out from the batch norm's as it is read
        touch_gradient(walk, node->fusion.norm);
        touch_value(walk, node);
    }
    pass_gradient_to_shortcut(walk, node);
    touch_gradient(walk, node->fusion.shortcut);
    for (int i = 0; i < node->input_count; i++) {
        touch_gradient(walk, node->inputs[i]);
        if (!(node->op->unread_inputs >> i & 1))
            touch_value(walk, node->inputs[i]);
    }
    add_step(walk, node, YOCO_BACKWARD);
}

// Returns the block of scratch space, which all steps share.
static YocoBlock *walk_through(Walk *walk) {
    YocoPlan *plan = walk->plan;
    size_t scratch = 0;
    for (size_t i = 0; i < plan->count; i++) {
        YocoNode *node = &plan->nodes[i];
        if (!plan->roles[i].is_needed)
            continue;
        scratch = YOCO_MAX(scratch, node->scratch_size);
        if (node->saved_size)
            walk->of[i].saved = new_block(walk, node->saved_size, true);
        if (node->op == &yoco_input_op)
            walk->of[i].value = new_block(walk, yoco_element_count(node->shape), true);
        if (yoco_node_runs(plan, node))
            add_value_step(walk, node, YOCO_FORWARD);
    }
    plan->forward_count = plan->step_count;
    uint64_t bytes = 0;
    for (size_t i = 0; i < walk->block_count; i++)
        bytes += walk->blocks[i].size;
    walk->recomputes = bytes > plan->bytes_to_keep;
    touch_gradient(walk, plan->loss);
    for (size_t i = plan->count; i-- > 0;)
        if (yoco_node_runs(plan, &plan->nodes[i]) && plan->nodes[i].needs_gradient)
            add_backward_step(walk, &plan->nodes[i]);
    return new_block(walk, scratch, true);
}

static float *address(const YocoPlan *plan, const YocoBlock *block) {
    return block ? plan->memory + block->offset / sizeof(float) : NULL;
}

static void bind(const Walk *walk) {
    YocoPlan *plan = walk->plan;
    for (size_t i = 0; i < plan->count; i++) {
        YocoNode *node = &plan->nodes[i];
        if (node->parameter)
            continue;
        node->value = address(plan, walk->of[i].value);
        node->gradient = address(plan, walk->of[i].gradient);
        node->saved = address(plan, walk->of[i].saved);
    }
    for (YocoStep *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        const Blocks *blocks = &walk->of[step->node->index];
        step->value =
            address(plan, step->pass == YOCO_FORWARD ? blocks->value : blocks->second_value);
    }
}

bool yoco_plan_schedule(YocoPlan *plan, bool allocate, double *bytes, YocoError *error) {
    Walk walk = {.plan = plan};
    plan->steps = yoco_allocate(3 * plan->count, sizeof(YocoStep), error);
    walk.of = yoco_allocate(plan->count, sizeof(Blocks), error);
    walk.blocks = yoco_allocate(4 * plan->count + 1, sizeof(YocoBlock), error);
    uint64_t total = 0;
    YocoBlock *scratch = plan->steps && walk.of && walk.blocks ? walk_through(&walk) : NULL;
    bool ok = scratch && yoco_arena_place(walk.blocks, walk.block_count, &total, error);
    *bytes = (double)total;
    if (ok && allocate) {
        plan->memory_size = (size_t)YOCO_MIN(total, SIZE_MAX);
        plan->memory = yoco_allocate_aligned(plan->memory_size, 1, error);
        ok = plan->memory != NULL;
    }
    if (ok && allocate) {
        bind(&walk);
        plan->run.scratch = address(plan, scratch);
    }
    free(walk.of);
    free(walk.blocks);
    return ok;
}
