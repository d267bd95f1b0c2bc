// Fusion: finds chains of convolution, batch norm, activation and shortcut, and has one or two
// nodes do the work of all, so that the tensors between them never travel to memory.
//
//     inference   [convolution + batch norm + activation + shortcut]
//     training    [convolution]  [batch norm + activation + shortcut]
//
// In training the batch norm needs the whole batch before it can give its first value, so the
// convolution's output is stored. It is the only tensor of the chain that the backward pass keeps.
#include "autograd/operations.h"
#include "autograd/planning.h"

static YocoNodeRole *role_of(const YocoPlan *plan, const YocoNode *node) {
    return &plan->roles[node->index];
}

static void count_users(YocoPlan *plan) {
    for (size_t i = 0; i < plan->count; i++)
        plan->roles[i].users = 0;
    for (size_t i = plan->count; i-- > 0;) {
        YocoNode *node = &plan->nodes[i];
        for (int j = 0; yoco_node_runs(plan, node) && j <= node->input_count; j++) {
            YocoNode *input = j < node->input_count ? node->inputs[j] : node->fusion.shortcut;
            if (input) {
                role_of(plan, input)->users++;
                role_of(plan, input)->first_user = node;
            }
        }
    }
}

// The node's only user, if that is an `op` and the very next node to run.
static YocoNode *next_in_chain(const YocoPlan *plan, YocoNode *node, const YocoOp *op) {
    const YocoNodeRole *role = role_of(plan, node);
    if (role->users != 1 || role->is_output || role->first_user->op != op)
        return NULL;
    for (const YocoNode *between = node + 1; between < role->first_user; between++)
        if (yoco_node_runs(plan, between))
            return NULL;
    return role->first_user;
}

static YocoNode *absorb(YocoPlan *plan, YocoNode *host, YocoNode *node) {
    role_of(plan, node)->is_absorbed = true;
    role_of(plan, node)->stand_in = host;
    role_of(plan, host)->is_output |= role_of(plan, node)->is_output;
    host->needs_gradient |= node->needs_gradient;
    return node;
}

// Gives `host` the activation and the shortcut that follow `last`.
static void absorb_tail(YocoPlan *plan, YocoNode *host, YocoNode *last) {
    YocoNode *next = next_in_chain(plan, last, &yoco_leaky_relu_op);
    if (next) {
        host->fusion.slope = next->settings.slope;
        last = absorb(plan, host, next);
    }
    next = next_in_chain(plan, last, &yoco_add_op);
    if (next) {
        host->fusion.shortcut = yoco_plan_node(plan, next->inputs[next->inputs[0] == last]);
        absorb(plan, host, next);
    }
}

static void fuse_chain(YocoPlan *plan, YocoNode *node) {
    bool training = plan->run.training;
    if (node->op == &yoco_convolution_op) {
        bool has_bias = node->input_count > 2;
        YocoNode *norm = has_bias ? NULL : next_in_chain(plan, node, &yoco_batch_norm_op);
        node->fusion.norm = norm;
        if (!training)
            absorb_tail(plan, node, norm ? absorb(plan, node, norm) : node);
        else if (norm)
            norm->fusion.has_sums = true;
    } else if (node->op == &yoco_batch_norm_op) {
        absorb_tail(plan, node, node);
    }
}

// A batch norm whose only user is a convolution need not be stored: the convolution applies it as
// it reads. And the convolution that completes its gradient can take that gradient's sums.
static void fuse_into_user(const YocoPlan *plan, YocoNode *norm) {
    const YocoNodeRole *role = role_of(plan, norm);
    YocoNode *user = role->users ? role->first_user : NULL;
    if (!user || user->op != &yoco_convolution_op || user->inputs[0] != norm)
        return;
    norm->fusion.is_virtual = role->users == 1 && !role->is_output && !norm->fusion.shortcut;
    if (norm->needs_gradient && user->needs_gradient)
        user->fusion.sums_input_gradient = norm->fusion.has_gradient_sums = true;
}

void yoco_plan_fuse(YocoPlan *plan) {
    YocoNode *end = plan->nodes + plan->count;
    count_users(plan);
    for (YocoNode *node = plan->nodes; node < end; node++)
        if (yoco_node_runs(plan, node))
            fuse_chain(plan, node);

    for (YocoNode *node = plan->nodes; node < end; node++)
        for (int j = 0; j < node->input_count; j++)
            node->inputs[j] = yoco_plan_node(plan, node->inputs[j]);
    if (plan->loss)
        plan->loss = yoco_plan_node(plan, plan->loss);

    count_users(plan);
    for (YocoNode *node = plan->nodes; plan->run.training && node < end; node++)
        if (yoco_node_runs(plan, node) && node->op == &yoco_batch_norm_op)
            fuse_into_user(plan, node);
}
