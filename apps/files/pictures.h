// Pictures of results: an image of any size, with boxes on it.
#ifndef YOCO_APPS_FILES_PICTURES_H
#define YOCO_APPS_FILES_PICTURES_H

#include "data/draw/draw.h"
#include "data/labels/box.h"

// A small 8-bit copy of an image, grey or RGB, for a report. Free it afterwards.
bool thumbnail_read(const char *path, int longest_side, YocoImage *image, YocoError *error);

typedef struct {
    YocoImage canvas;
    double scale; // of the canvas to the image: 1, or a power of a half
} Preview;

// Halves the image until neither side is above `longest_side`. Free the canvas afterwards.
bool preview_read(const char *path, int longest_side, Preview *preview, YocoError *error);

// Outlines each detection in its class's colour, and captions it with its class and score. In a
// crowd, small boxes show only their score, in per cent.
void preview_draw(Preview *preview, const YocoDetections *detections, const YocoStrings *classes);

#endif
