// Non-maximum suppression: of the boxes of one class that overlap, keep the most confident.
#ifndef YOCO_MODELS_SUPPRESS_H
#define YOCO_MODELS_SUPPRESS_H

#include "data/labels/box.h"

// Sorts by falling score, drops each box whose IoU with a kept one is above `overlap` (0.1 to 1),
// and returns how many are left. `workspace` holds 2 * count. Allocates nothing.
size_t yoco_suppress(YocoDetection *items, size_t count, double overlap, size_t *workspace);

#endif
