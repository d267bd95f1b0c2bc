// The page of `yoco detect`. It is built as the images go by, and does not grow past its limits.
#ifndef YOCO_APPS_REPORT_DETECTIONS_H
#define YOCO_APPS_REPORT_DETECTIONS_H

#include "data/results/results.h"

enum { SCORE_BINS = 20 };

typedef struct {
    const YocoStrings *classes;
    size_t expected, images, failures, shown;
    size_t *class_counts, score_counts[SCORE_BINS];
    YocoBuffer gallery, rows, problems;
} DetectionReport;

// Leaves a stand-in at `path`, by which the next run knows the folder of one that was interrupted.
DetectionReport detection_report_begin(const YocoStrings *classes, size_t image_count,
                                       const char *path);
// `picture` names the image's drawn copy, which lies beside the page.
void detection_report_add(DetectionReport *report, const char *path, const char *picture,
                          const YocoResult *result);
void detection_report_add_failure(DetectionReport *report, const char *message);
// Writes the page, and frees the report.
void detection_report_finish(DetectionReport *report, const char *path);

#endif
