// Scores for people and for programs.
#ifndef YOCO_APPS_TERMINAL_SCORES_H
#define YOCO_APPS_TERMINAL_SCORES_H

#include "data/metrics/score.h"

// Prints the table, and writes JSON unless `json_path` is NULL. For "-" the JSON takes the table's
// place. Warns if the limit on detections has changed the scores.
void report_scores(const YocoDataset *dataset, const YocoScores *scores, const char *json_path);

#endif
