// The first half of scoring: which detections of one image hit an object. COCO asks that for four
// ranges of area and ten IoU thresholds, so an answer is 40 bits: bit 10 * range + threshold.
#ifndef YOCO_DATA_METRICS_MATCH_H
#define YOCO_DATA_METRICS_MATCH_H

#include "data/metrics/score.h"

enum { YOCO_RANGES = 4, YOCO_THRESHOLDS = 10 }; // the ranges are all, small, medium and large

typedef struct {
    double score;
    uint64_t hits, false_alarms; // a detection that is neither is ignored
    size_t order;                // breaks ties in score: by image id, then as listed
    int class_index;             // -1 if it does not count at all
    int rank;                    // among its image's detections of its class, from 0
} YocoOutcome;

// Scratch space, one for each label of the image.
typedef struct {
    YocoLabel label;
    size_t order;
    uint64_t taken;
    unsigned ranges; // in which it counts
    double iou;      // with the current detection
    size_t next;     // the next object that the current detection overlaps
} YocoObject;

// A bit for each range that holds `area`.
unsigned yoco_area_ranges(double area, double min_size);

// Fills an outcome for each detection. Returns whether max_detections cut any.
bool yoco_match_image(const YocoSample *sample, const YocoDetections *detections, int class_count,
                      YocoProtocol protocol, size_t first_order, YocoObject *objects,
                      YocoOutcome *outcomes);

// For qsort: by class, then best first.
int yoco_outcome_compare(const void *first, const void *second);

#define YOCO_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
