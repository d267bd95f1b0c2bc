// From an image to its boxes: prepare it as the model asks, run the network, decode, suppress.
//
// A terrain model sees the image at its own resolution, in tiles if it is large, and again at each
// half of that for what is too big to judge from close up. Other models see it shrunk to fit.
#ifndef YOCO_MODELS_DETECTOR_H
#define YOCO_MODELS_DETECTOR_H

#include "models/detection/network.h"
#include "models/detection/pyramid.h"

#define YOCO_DEFAULT_CONFIDENCE 0.25

// Set the first fields, leave the rest zero, and call yoco_detector_free at the end. Memory is kept
// from one image to the next.
typedef struct {
    YocoNetwork *network; // borrowed
    double confidence;    // the least score that is reported
    size_t most;          // detections an image; 0 for no limit
    int tile;             // the longest side that is seen in one pass; 0 for 1024
    double overlap;       // of two boxes of a class with more IoU, one is dropped; 0 for 0.45
    bool ignores_exif;    // reads files as they are stored, not upright
    double sun_box_limit; // longer boxes have no say in where the sun is; 0 for no limit

    // The last image's result, by falling score, in its own pixels.
    YocoDetections found;
    int width, height;
    size_t dropped; // by `most`
    double sun; // the side that the light was taken to come from; NaN if the model does not care

    double reading_seconds; // spent opening and decoding files so far

    YocoPyramid pyramid;
    size_t *workspace, workspace_capacity;
} YocoDetector;

// `sun` is the direction towards the sun in degrees clockwise from the top, or NaN. A model that
// wants to know then tries all four sides, and believes the one that it is most confident of.
bool yoco_detect(YocoDetector *detector, const YocoPixelSource *source, double sun,
                 YocoError *error);

// The same for a file of any size, and for a picture with the model's channels.
bool yoco_detect_file(YocoDetector *detector, const char *path, double sun, YocoError *error);
bool yoco_detect_picture(YocoDetector *detector, const YocoPicture *picture, double sun,
                         YocoError *error);

// How strongly a detection speaks for the side that the light was taken to come from, from 0 to 1.
double yoco_sun_evidence(const YocoDetector *detector, YocoDetection detection);

// For scoring: appends to `kept` the best `most` detections of each of the data set's classes in
// one of its images, with the data set's class indices. Classes match by name.
bool yoco_detect_sample(YocoDetector *detector, const YocoDataset *dataset, size_t index,
                        double sun, size_t most, YocoDetections *kept, YocoError *error);

void yoco_detector_free(YocoDetector *detector);

#endif
