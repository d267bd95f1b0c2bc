#include "models/network/assignment.h"

#include <math.h>

// An anchor is about a box's size if neither side differs by more than this factor.
static const double SIZE_RATIO = 2;

// The slot at the cell that holds the point (x, y), or NULL outside the image.
static int32_t *slot_at(const YocoSlots *slots, int head, int anchor, double x, double y) {
    const YocoHead *description = &slots->description->heads[head];
    double row = floor(y / description->stride), column = floor(x / description->stride);
    if (row < 0 || row >= slots->rows[head] || column < 0 || column >= slots->columns[head])
        return NULL;
    return slots->owners[head] +
           (size_t)(row * slots->columns[head] + column) * description->anchor_count + anchor;
}

static size_t take(int32_t *slot, size_t label) {
    if (!slot || *slot >= 0)
        return 0;
    *slot = (int32_t)label;
    return 1;
}

static size_t take_nearest_anchor(const YocoSlots *slots, YocoBox box, size_t label) {
    int32_t *best = NULL;
    double best_overlap = -1;
    for (int head = 0; head < slots->description->head_count; head++)
        for (int anchor = 0; anchor < slots->description->heads[head].anchor_count; anchor++) {
            const double *size = slots->description->heads[head].anchors[anchor];
            double overlap = yoco_box_iou((YocoBox){0, 0, size[0], size[1]},
                                          (YocoBox){0, 0, box.width, box.height});
            int32_t *slot =
                slot_at(slots, head, anchor, box.x + box.width / 2, box.y + box.height / 2);
            if (slot && *slot < 0 && overlap > best_overlap) {
                best = slot;
                best_overlap = overlap;
            }
        }
    return take(best, label);
}

// A neighbouring cell can only point at the centre if the head's reach is 2.
static size_t take_similar_anchors(const YocoSlots *slots, YocoBox box, size_t label,
                                   bool neighbours) {
    double x = box.x + box.width / 2, y = box.y + box.height / 2;
    size_t taken = 0;
    for (int head = 0; head < slots->description->head_count; head++) {
        const YocoHead *description = &slots->description->heads[head];
        double half = neighbours && description->reach >= 2 ? description->stride / 2.0 : 0;
        for (int anchor = 0; anchor < description->anchor_count; anchor++) {
            double wider = box.width / description->anchors[anchor][0],
                   taller = box.height / description->anchors[anchor][1];
            if (fmax(wider, taller) > SIZE_RATIO || fmin(wider, taller) < 1 / SIZE_RATIO)
                continue;
            for (int side = -1; side <= 1; side += 2) {
                taken += take(slot_at(slots, head, anchor, x + side * half, y), label);
                taken += take(slot_at(slots, head, anchor, x, y + side * half), label);
            }
        }
    }
    return taken;
}

static void ignore_inside(const YocoSlots *slots, YocoBox crowd) {
    for (int head = 0; head < slots->description->head_count; head++) {
        const YocoHead *description = &slots->description->heads[head];
        for (int row = 0; row * description->stride < crowd.height; row++)
            for (int column = 0; column * description->stride < crowd.width; column++) {
                int32_t *cell = slot_at(slots, head, 0, crowd.x + column * description->stride,
                                        crowd.y + row * description->stride);
                for (int anchor = 0; cell && anchor < description->anchor_count; anchor++)
                    cell[anchor] = YOCO_SLOT_IGNORED;
            }
    }
}

size_t yoco_assign(const YocoSlots *slots, const YocoExample *example, bool generously) {
    for (int head = 0; head < slots->description->head_count; head++) {
        size_t count = (size_t)slots->rows[head] * slots->columns[head] *
                       slots->description->heads[head].anchor_count;
        for (size_t i = 0; i < count; i++)
            slots->owners[head][i] = YOCO_SLOT_EMPTY;
    }
    for (size_t i = 0; i < example->count; i++)
        if (example->labels[i].is_crowd)
            ignore_inside(slots, example->labels[i].box);

    // In rounds, so that no box loses its best slot to another's third choice.
    size_t taken = 0;
    for (int round = 0; round < (generously ? 3 : 1); round++)
        for (size_t i = 0; i < example->count; i++) {
            YocoBox box = example->labels[i].box;
            if (!example->labels[i].is_crowd)
                taken += round == 0 ? take_nearest_anchor(slots, box, i)
                                    : take_similar_anchors(slots, box, i, round == 2);
        }
    return taken;
}
