// Scores for people and for programs.
#ifndef YOCO_APPS_SCORES_H
#define YOCO_APPS_SCORES_H

#include "data/metrics/score.h"

// Reads a COCO results file for scoring, and says which classes it skips. Exits on failure. Free
// the array with yoco_detections_free_all.
YocoDetections *read_detections(const char *path, const YocoDataset *dataset);

// Says so on standard error if max_detections has changed the scores.
void warn_about_scores(const YocoScores *scores);

// Appends the protocol and the tables, laid out as the paper's Tables 1 to 3.
void scores_table(YocoBuffer *out, const YocoDataset *dataset, const YocoScores *scores);

// Appends {"all": {...}, "classes": {"crater": {...}}}.
void scores_json(YocoBuffer *out, const YocoDataset *dataset, const YocoScores *scores);

// All that `yoco eval` puts out: the warning, the table on standard output, and the JSON if
// `json_path` is not NULL. For "-" the JSON takes the table's place.
void report_scores(const YocoDataset *dataset, const YocoScores *scores, const char *json_path);

#endif
