// Greedy matching: from the best detection down, each takes the free object that it overlaps most.
// An object that does not count (a crowd, or one outside the range of area) is taken only if there
// is no other, and its detection is then ignored.
#include "data/metrics/match.h"

#include <math.h>

#define NONE SIZE_MAX

unsigned yoco_area_ranges(double area, double min_size) {
    if (area < min_size * min_size)
        return 0;
    return 1u | (area <= 32 * 32) << 1 | (area >= 32 * 32 && area <= 96 * 96) << 2 |
           (area >= 96 * 96) << 3;
}

// Rounded as numpy.linspace rounds it, for an IoU that lies exactly on a threshold.
static double threshold_value(int threshold) {
    return threshold == YOCO_THRESHOLDS - 1 ? 0.95 : threshold * ((0.95 - 0.5) / 9) + 0.5;
}

int yoco_outcome_compare(const void *first, const void *second) {
    const YocoOutcome *a = first, *b = second;
    if (a->class_index != b->class_index)
        return YOCO_COMPARE(a->class_index, b->class_index);
    return a->score != b->score ? YOCO_COMPARE(b->score, a->score)
                                : YOCO_COMPARE(a->order, b->order);
}

// By class, crowds first, then from left to right.
static int compare_labels(const YocoLabel *a, const YocoLabel *b) {
    if (a->class_index != b->class_index)
        return YOCO_COMPARE(a->class_index, b->class_index);
    return a->is_crowd != b->is_crowd ? b->is_crowd - a->is_crowd
                                      : YOCO_COMPARE(a->box.x, b->box.x);
}

static int compare_objects(const void *first, const void *second) {
    const YocoObject *a = first, *b = second;
    int by_label = compare_labels(&a->label, &b->label);
    return by_label ? by_label : YOCO_COMPARE(a->order, b->order);
}

// Chains the objects from `low` to `high` that `box` overlaps by half or more before `chain`.
static size_t chain_overlaps(YocoObject *objects, size_t count, YocoBox box, YocoLabel low,
                             YocoLabel high, size_t chain) {
    size_t first = 0;
    for (size_t end = count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare_labels(&objects[middle].label, &low) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < count && compare_labels(&objects[i].label, &high) <= 0; i++) {
        YocoObject *object = &objects[i];
        object->iou = low.is_crowd // any part of a crowd will do
                          ? yoco_box_intersection(box, object->label.box) / (box.width * box.height)
                          : yoco_box_iou(box, object->label.box);
        if (object->iou >= 0.5) {
            object->next = chain;
            chain = i;
        }
    }
    return chain;
}

// At an IoU of 0.5 an object is at most twice as wide as the box, so it starts nearby. Looking only
// there keeps an image with thousands of craters fast.
static size_t find_overlaps(YocoObject *objects, size_t count, const YocoDetection *detection) {
    YocoBox box = detection->box;
    YocoLabel low = {{.x = -INFINITY}, detection->class_index, .is_crowd = true}, high = low;
    high.box.x = INFINITY;
    size_t chain = chain_overlaps(objects, count, box, low, high, NONE);
    low.is_crowd = high.is_crowd = false;
    low.box.x = box.x - 2 * box.width;
    high.box.x = box.x + box.width;
    return chain_overlaps(objects, count, box, low, high, chain);
}

static bool is_better(const YocoObject *a, const YocoObject *b, int range) {
    unsigned a_counts = a->ranges >> range & 1, b_counts = b->ranges >> range & 1;
    if (a_counts != b_counts)
        return a_counts;
    return a->iou != b->iou ? a->iou > b->iou : a->order > b->order;
}

static void match_in_range(YocoObject *objects, size_t chain, int range, YocoOutcome *outcome) {
    for (int threshold = 0; threshold < YOCO_THRESHOLDS; threshold++) {
        uint64_t bit = (uint64_t)1 << (range * YOCO_THRESHOLDS + threshold);
        YocoObject *best = NULL;
        for (size_t i = chain; i != NONE; i = objects[i].next)
            if (objects[i].iou >= threshold_value(threshold) && !(objects[i].taken & bit) &&
                (!best || is_better(&objects[i], best, range)))
                best = &objects[i];
        if (!best)
            continue;
        best->taken |= best->label.is_crowd ? 0 : bit;
        outcome->hits |= best->ranges >> range & 1 ? bit : 0;
        outcome->false_alarms &= ~bit;
    }
}

static void match_detection(YocoObject *objects, size_t count, const YocoDetection *detection,
                            double min_size, YocoOutcome *outcome) {
    unsigned ranges = yoco_area_ranges(detection->box.width * detection->box.height, min_size);
    size_t chain = find_overlaps(objects, count, detection);
    for (int range = 0; range < YOCO_RANGES; range++) {
        if (ranges >> range & 1)
            outcome->false_alarms |= (((uint64_t)1 << YOCO_THRESHOLDS) - 1)
                                     << range * YOCO_THRESHOLDS;
        if (chain != NONE)
            match_in_range(objects, chain, range, outcome);
    }
}

bool yoco_match_image(const YocoSample *sample, const YocoDetections *detections, int class_count,
                      YocoProtocol protocol, size_t first_order, YocoObject *objects,
                      YocoOutcome *outcomes) {
    for (size_t i = 0; i < sample->label_count; i++) {
        YocoLabel label = sample->labels[i];
        objects[i] = (YocoObject){
            label, i,
            .ranges = label.is_crowd ? 0 : yoco_area_ranges(label.area, protocol.min_size)};
    }
    for (size_t i = 0; i < detections->count; i++) {
        const YocoDetection *found = &detections->items[i];
        bool counts =
            found->class_index >= 0 && found->class_index < class_count && !isnan(found->score);
        outcomes[i] = (YocoOutcome){counts ? found->score : 0, .order = first_order + i,
                                    .class_index = counts ? found->class_index : -1};
    }
    qsort(objects, sample->label_count, sizeof *objects, compare_objects);
    qsort(outcomes, detections->count, sizeof *outcomes, yoco_outcome_compare);

    bool capped = false;
    int class_index = -1, rank = 0;
    for (YocoOutcome *outcome = outcomes; outcome < outcomes + detections->count; outcome++) {
        rank = outcome->class_index == class_index ? rank + 1 : 0;
        class_index = outcome->class_index;
        outcome->rank = rank;
        if (class_index >= 0 && rank >= protocol.max_detections) {
            outcome->class_index = -1;
            capped = true;
        } else if (class_index >= 0)
            match_detection(objects, sample->label_count,
                            &detections->items[outcome->order - first_order], protocol.min_size,
                            outcome);
    }
    return capped;
}
