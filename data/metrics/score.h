// COCO's scores for boxes (Lin et al., 2014), equal to those of pycocotools.
#ifndef YOCO_DATA_METRICS_SCORE_H
#define YOCO_DATA_METRICS_SCORE_H

#include "data/labels/dataset.h"
#include "ops/threads/pool.h"

// A detector that is to be scored reports everything from this confidence up.
#define YOCO_SCORE_FLOOR 0.001

enum { YOCO_RECALL_POINTS = 101, YOCO_DEFAULT_MAX_DETECTIONS = 100 };

// Average precision and recall. Each is a mean over IoU thresholds from 0.5 to 0.95 unless it is
// named after one. Small objects have an area up to 32^2 px, and large ones from 96^2.
typedef enum {
    YOCO_AP,
    YOCO_AP50,
    YOCO_AP75,
    YOCO_AP_SMALL,
    YOCO_AP_MEDIUM,
    YOCO_AP_LARGE,
    YOCO_AR1,  // with one detection an image and class
    YOCO_AR10, // with ten
    YOCO_AR,
    YOCO_AR_SMALL,
    YOCO_AR_MEDIUM,
    YOCO_AR_LARGE,
    YOCO_FIGURE_COUNT
} YocoFigure;

// "AP", "AP50", "APs", "AR10"...
const char *yoco_figure_name(YocoFigure figure);

typedef struct {
    double min_size;    // objects with an area below its square neither count nor harm
    int max_detections; // the best are kept of each image and class; 0 means the default
} YocoProtocol;

// Fractions, or NaN where there is no object to find.
typedef struct {
    double figures[YOCO_FIGURE_COUNT];
    double precision[YOCO_RECALL_POINTS]; // at IoU 0.5, for a recall of 0, 0.01, ... 1
    size_t objects;                       // to be found
} YocoClassScores;

typedef struct {
    YocoProtocol protocol;
    YocoClassScores all;      // the mean over the classes that have objects
    YocoClassScores *classes; // one for each of the data set's; owned
    size_t capped_images;     // that lost detections to max_detections
    size_t most_objects;      // of one class in one image
} YocoScores;

// `detections` has an entry for each sample, with the data set's class indices. A detection whose
// class is not among those, such as -1, is skipped. `pool` may be NULL.
bool yoco_score(const YocoDataset *dataset, const YocoDetections *detections, YocoProtocol protocol,
                YocoPool *pool, YocoScores *scores, YocoError *error);
void yoco_scores_free(YocoScores *scores);

#endif
