// A loss is a sum over slots, and each slot's term depends only on its own few raw outputs. So the
// forward pass works out each term's gradient along with it, and the backward pass only scales.
#include "models/network/detection_loss.h"

#include <string.h>

#include "models/network/assignment.h"
#include "ops/layers.h"
#include "ops/numbers/maths.h"

// One prediction and what it should be.
typedef struct {
    const YocoTruth *truth;
    const YocoHead *head;
    int anchor, row, column;
    double image_width, image_height;
    const YocoLabel *label; // NULL if there is nothing there
    const float *raw;       // [5 + classes]
    float *gradient;        // [5 + classes]
} Slot;

// ---- The paper's Eq. 4 ----

static const double LAMBDA_COORD = 5, LAMBDA_NOOBJ = 0.5;

// weight * (predicted - target)^2, where `slope` is d predicted / d raw.
static double squared_error(double weight, double predicted, double slope, double target,
                            float *gradient) {
    *gradient = (float)(2 * weight * (predicted - target) * slope);
    return weight * (predicted - target) * (predicted - target);
}

static double squared_probability(const Slot *slot, int field, double weight, double target) {
    double p = yoco_sigmoid(slot->raw[field]);
    return squared_error(weight, p, p * (1 - p), target, &slot->gradient[field]);
}

// d centre / d raw, in cells.
static double centre_slope(const Slot *slot, int field) {
    double p = yoco_sigmoid(slot->raw[field]);
    return slot->head->reach * p * (1 - p);
}

// As in the first YOLO paper, centres are measured in cells and sizes as shares of the image.
static double equation_4(const Slot *slot) {
    if (!slot->label)
        return squared_probability(slot, YOCO_OBJECTNESS, LAMBDA_NOOBJ, 0);
    YocoBox box = yoco_decode_box(slot->head, slot->anchor, slot->row, slot->column, slot->raw);
    YocoBox truth = slot->label->box;
    double stride = slot->head->stride;
    double root_width = sqrt(box.width / slot->image_width),
           root_height = sqrt(box.height / slot->image_height);
    double loss = squared_probability(slot, YOCO_OBJECTNESS, 1, 1 - slot->label->doubt);
    loss +=
        squared_error(LAMBDA_COORD, (box.x + box.width / 2) / stride, centre_slope(slot, YOCO_X),
                      (truth.x + truth.width / 2) / stride, &slot->gradient[YOCO_X]);
    loss +=
        squared_error(LAMBDA_COORD, (box.y + box.height / 2) / stride, centre_slope(slot, YOCO_Y),
                      (truth.y + truth.height / 2) / stride, &slot->gradient[YOCO_Y]);
    loss += squared_error(LAMBDA_COORD, root_width, root_width / 2,
                          sqrt(truth.width / slot->image_width), &slot->gradient[YOCO_WIDTH]);
    loss += squared_error(LAMBDA_COORD, root_height, root_height / 2,
                          sqrt(truth.height / slot->image_height), &slot->gradient[YOCO_HEIGHT]);
    for (int c = 0; c < (int)slot->truth->description->classes.count; c++)
        loss += squared_probability(slot, YOCO_FIRST_CLASS + c, 1, c == slot->label->class_index);
    return loss;
}

// ---- Overlap and cross-entropy ----

static const double OVERLAP_WEIGHT = 2, CLASS_WEIGHT = 0.5, FIELD_WEIGHT = 1.5;

static double cross_entropy(const Slot *slot, int field, double weight, double target) {
    slot->gradient[field] = (float)(weight * (yoco_sigmoid(slot->raw[field]) - target));
    return weight * (yoco_softplus(slot->raw[field]) - target * slot->raw[field]);
}

// Along one axis: the length that two boxes share and the length that encloses both, each with its
// derivatives by the predicted centre and by the predicted size.
typedef struct {
    double shared, shared_by[2], hull, hull_by[2];
} Span;

static Span span(double start, double size, double true_start, double true_size) {
    double starts_inside = start > true_start, ends_inside = start + size < true_start + true_size;
    double shared = fmin(start + size, true_start + true_size) - fmax(start, true_start),
           meet = shared > 0;
    return (Span){meet * shared,
                  {meet * (ends_inside - starts_inside), meet * (ends_inside + starts_inside) / 2},
                  size + true_size - shared,
                  {starts_inside - ends_inside, 1 - (ends_inside + starts_inside) / 2}};
}

// 1 - GIoU (Rezatofighi et al.) = 2 - shared / union - union / hull. Unlike 1 - IoU, it still has
// a gradient when the boxes do not touch.
static double overlap_loss(const Slot *slot, double weight, double *iou) {
    YocoBox box = yoco_decode_box(slot->head, slot->anchor, slot->row, slot->column, slot->raw);
    YocoBox truth = slot->label->box;
    Span spans[2] = {span(box.x, box.width, truth.x, truth.width),
                     span(box.y, box.height, truth.y, truth.height)};
    double sizes[2] = {box.width, box.height};
    double shared = spans[0].shared * spans[1].shared, hull = spans[0].hull * spans[1].hull;
    double united = box.width * box.height + truth.width * truth.height - shared;
    for (int field = YOCO_X; field <= YOCO_HEIGHT; field++) {
        int axis = field % 2, is_size = field / 2;
        double d_shared = spans[axis].shared_by[is_size] * spans[!axis].shared;
        double d_hull = spans[axis].hull_by[is_size] * spans[!axis].hull;
        double d_united = is_size * sizes[!axis] - d_shared;
        double d_loss = -(d_shared - shared / united * d_united) / united -
                        (d_united - united / hull * d_hull) / hull;
        double slope = is_size ? sizes[axis] : centre_slope(slot, field) * slot->head->stride;
        slot->gradient[field] = (float)(weight * d_loss * slope);
    }
    *iou = shared / united;
    return weight * (2 - shared / united - united / hull);
}

static double overlap_and_entropy(const Slot *slot) {
    // Small objects far outnumber large ones, so a coarser head weighs more.
    double weight = slot->head->stride / 8.0;
    if (!slot->label)
        return cross_entropy(slot, YOCO_OBJECTNESS, weight, 0);
    double iou, sure = 1 - slot->label->doubt;
    double loss = overlap_loss(slot, weight * sure * OVERLAP_WEIGHT, &iou);
    // A dune field's box is vague. A poor overlap says little against it, and its evidence is
    // spread over more slots than a crater's.
    bool is_field = slot->label->is_field;
    double quality = is_field ? 0 : slot->truth->quality;
    loss += cross_entropy(slot, YOCO_OBJECTNESS, weight * (is_field ? FIELD_WEIGHT : 1),
                          sure * (1 + quality * (iou - 1)));
    for (int c = 0; c < (int)slot->truth->description->classes.count; c++)
        loss += cross_entropy(slot, YOCO_FIRST_CLASS + c, weight * sure * CLASS_WEIGHT,
                              c == slot->label->class_index);
    return loss;
}

// ---- The op ----

typedef struct {
    double loss, taken;
} Tally;

// Saved: the factor that normalises the sum, then each head's gradient.
// Scratch: a Tally for each image, then each image's slots.
enum { FIRST_GRADIENT = 16 };

static size_t slots_in(const YocoNode *node, int head) {
    const YocoTruth *truth = node->settings.context;
    YocoShape shape = node->inputs[head]->shape;
    return (size_t)shape.height * shape.width * truth->description->heads[head].anchor_count;
}

static bool prepare(YocoNode *node, const YocoRun *run, YocoError *error) {
    (void)run;
    (void)error;
    size_t batch = (size_t)node->inputs[0]->shape.batch;
    node->shape = (YocoShape){1, 1, 1, 1};
    node->saved_size = FIRST_GRADIENT;
    node->scratch_size = batch * sizeof(Tally) / sizeof(float);
    for (int head = 0; head < node->input_count; head++) {
        node->saved_size += yoco_element_count(node->inputs[head]->shape);
        node->scratch_size += batch * slots_in(node, head);
    }
    return true;
}

typedef struct {
    const YocoNode *node;
    Tally *tallies;
} Job;

static double head_loss(const YocoNode *output, size_t image, const YocoSlots *slots, int head,
                        Slot slot, float *gradient) {
    size_t fields = (size_t)(output->shape.channels / slot.head->anchor_count);
    size_t offset = yoco_offset(output->shape, (int)image, 0, 0);
    slot.raw = output->value + offset;
    slot.gradient =
        memset(gradient + offset, 0, yoco_offset(output->shape, 1, 0, 0) * sizeof(float));
    slot.image_width = output->shape.width * slot.head->stride;
    slot.image_height = output->shape.height * slot.head->stride;
    const int32_t *owner = slots->owners[head];
    double loss = 0;
    for (slot.row = 0; slot.row < output->shape.height; slot.row++)
        for (slot.column = 0; slot.column < output->shape.width; slot.column++)
            for (slot.anchor = 0; slot.anchor < slot.head->anchor_count; slot.anchor++, owner++) {
                slot.label = *owner >= 0 ? &slot.truth->examples[image].labels[*owner] : NULL;
                if (*owner != YOCO_SLOT_IGNORED)
                    loss += slot.truth->kind == YOCO_LOSS_PAPER ? equation_4(&slot)
                                                                : overlap_and_entropy(&slot);
                slot.raw += fields;
                slot.gradient += fields;
            }
    return loss;
}

static void image_loss(void *context, size_t image, int worker) {
    (void)worker;
    const Job *job = context;
    const YocoNode *node = job->node;
    const YocoTruth *truth = node->settings.context;
    size_t batch = (size_t)node->inputs[0]->shape.batch;
    YocoSlots slots = {.description = truth->description};
    int32_t *owners = (void *)(job->tallies + batch);
    for (int head = 0; head < node->input_count; owners += batch * slots_in(node, head++)) {
        slots.rows[head] = node->inputs[head]->shape.height;
        slots.columns[head] = node->inputs[head]->shape.width;
        slots.owners[head] = owners + image * slots_in(node, head);
    }
    Tally tally = {
        0, (double)yoco_assign(&slots, &truth->examples[image], truth->kind == YOCO_LOSS_IOU)};
    float *gradient = node->saved + FIRST_GRADIENT;
    for (int head = 0; head < node->input_count; head++) {
        Slot slot = {.truth = truth, .head = &truth->description->heads[head]};
        tally.loss += head_loss(node->inputs[head], image, &slots, head, slot, gradient);
        gradient += yoco_element_count(node->inputs[head]->shape);
    }
    job->tallies[image] = tally;
}

// Eq. 4 is averaged over the images, and the other loss over the slots that hold a box.
static void forward(YocoNode *node, const YocoRun *run) {
    const YocoTruth *truth = node->settings.context;
    Job job = {node, (void *)run->scratch};
    yoco_parallel_for(run->cpu.pool, (size_t)truth->count + (size_t)truth->guessed, image_loss,
                      &job);
    Tally total = {0, 0};
    for (int image = 0; image < truth->count; image++) {
        total.loss += job.tallies[image].loss;
        total.taken += job.tallies[image].taken;
    }
    for (int image = truth->count; image < truth->count + truth->guessed; image++)
        total.loss += truth->guess_weight * job.tallies[image].loss;
    double divisor =
        truth->kind == YOCO_LOSS_PAPER ? truth->count : fmax(total.taken, truth->count);
    node->saved[0] = (float)(1 / divisor);
    node->value[0] = (float)(total.loss / divisor);
}

static void backward(YocoNode *node, const YocoRun *run) {
    const YocoTruth *truth = node->settings.context;
    const float *gradient = node->saved + FIRST_GRADIENT;
    for (int head = 0; head < node->input_count; head++) {
        YocoNode *output = node->inputs[head];
        size_t labelled = yoco_offset(output->shape, truth->count, 0, 0);
        float scale = node->gradient[0] * node->saved[0];
        if (output->needs_gradient) {
            float *sum = yoco_gradient(output, run);
            yoco_add_scaled(&run->cpu, labelled, scale, 0, 0, gradient, sum);
            yoco_add_scaled(&run->cpu, yoco_offset(output->shape, truth->guessed, 0, 0),
                            scale * (float)truth->guess_weight, 0, 0, gradient + labelled,
                            sum + labelled);
        }
        gradient += yoco_element_count(output->shape);
    }
}

static const YocoOp detection_loss_op = {"detection loss", prepare, forward, backward,
                                         .unread_inputs = ~0u};

YocoNode *yoco_detection_loss(YocoGraph *graph, YocoNode *const *outputs, YocoTruth *truth) {
    return yoco_apply(graph, &detection_loss_op, outputs, truth->description->head_count,
                      (YocoSettings){.context = truth});
}
