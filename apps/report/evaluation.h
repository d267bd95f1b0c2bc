// How detections compare with the truth: the page of `yoco eval`, and part of that of a training.
#ifndef YOCO_APPS_REPORT_EVALUATION_H
#define YOCO_APPS_REPORT_EVALUATION_H

#include "data/metrics/score.h"

typedef struct {
    const YocoDataset *dataset;
    const YocoDetections *detections; // for each sample
    const YocoScores *scores;
} Evaluation;

// The COCO table, precision-recall curves, truth beside prediction, and the worst misses.
void page_evaluation(YocoBuffer *page, const Evaluation *evaluation);

void write_evaluation_report(const char *path, const Evaluation *evaluation);

#endif
