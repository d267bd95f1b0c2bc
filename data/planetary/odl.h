// ODL, the language of PDS3 labels: lines of KEY = value, nested by OBJECT and END_OBJECT.
#ifndef YOCO_DATA_ODL_H
#define YOCO_DATA_ODL_H

#include "data/planetary/label.h"

// Only what an image needs. Start from {0}.
typedef struct {
    YocoStrings file;  // the keywords that say where the pixels are
    YocoStrings image; // those directly inside the first IMAGE object
    bool has_image;
    size_t size; // of the label, up to its END
} YocoOdl;

// Reads up to END or a zero byte, and writes to `text` as it goes.
bool yoco_odl_parse(char *text, YocoOdl *odl, YocoError *error);
void yoco_odl_free(YocoOdl *odl);

#endif
