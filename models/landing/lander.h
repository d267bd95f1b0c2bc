// Follows a descent: for each frame, detect the hazards, map them, and choose where to land.
#ifndef YOCO_MODELS_LANDER_H
#define YOCO_MODELS_LANDER_H

#include "models/detection/detector.h"
#include "models/landing/hazard_map.h"

enum { YOCO_DEFAULT_RADIUS = 20 };

// Set the first fields, leave the rest zero, and call yoco_lander_free at the end.
typedef struct {
    YocoNetwork *network; // borrowed; each of its classes is a hazard
    double radius;        // of a site, in pixels
    double confidence;    // the least score of a hazard
    double sun;           // degrees clockwise from the top, or NaN to estimate it

    // The last frame's result. If map.problem is set, there are no hazards and no sites.
    YocoHazardMap map;
    YocoDetections hazards; // a view, by falling score
    YocoSite sites[YOCO_MOST_SITES];
    int site_count;
    double sun_used; // NaN if there was no need for one

    YocoDetector detector, probe;
    size_t sun_checks; // 0 until there is an estimate
    int resting;       // frames until the next check
    int sun_side;      // the estimate, in quarter turns clockwise from the top
    double leads[4];   // how much better than the estimate each side has done lately
} YocoLander;

// `frame` has the model's channels.
bool yoco_lander_look(YocoLander *lander, const YocoPicture *frame, YocoError *error);
void yoco_lander_free(YocoLander *lander);

#endif
