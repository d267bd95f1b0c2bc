// The page of `yoco land`, with a slider that plays the descent. It is built frame by frame.
#ifndef YOCO_APPS_REPORT_DESCENT_H
#define YOCO_APPS_REPORT_DESCENT_H

#include "apps/page/chart.h"
#include "models/landing/lander.h"

typedef enum { SAFE, NO_SAFE_SITE, UNUSABLE, VERDICTS } Verdict;
extern const char *const verdict_names[VERDICTS];

// One frame, after the lander has looked at it. A frame that could not be read has no size.
typedef struct {
    const char *path;
    int width, height;
    Verdict verdict;
    const char *reason; // why it is unusable
    double milliseconds;
} Frame;

typedef struct {
    size_t frames, verdicts[VERDICTS];
    double frames_a_second, median, percentile_99, worst; // the last three in milliseconds
} DescentSummary;

// Set `expected` to the number of frames, and leave the rest zero.
typedef struct {
    size_t expected, added, shown;
    YocoBuffer figures;
    Chart latency;
} DescentReport;

void descent_report_add(DescentReport *report, const Frame *frame, const YocoLander *lander);
// Writes the page, and frees the report.
void descent_report_finish(DescentReport *report, const DescentSummary *summary, const char *path);

#endif
