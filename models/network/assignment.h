// Which predictions answer for which true boxes. A prediction, or slot, is one anchor at one cell
// of one head.
#ifndef YOCO_MODELS_ASSIGNMENT_H
#define YOCO_MODELS_ASSIGNMENT_H

#include "data/loader/loader.h"
#include "models/description.h"

enum { YOCO_SLOT_EMPTY = -1, YOCO_SLOT_IGNORED = -2 };

// One image's slots. Each holds the index of its label, or one of the two values above.
typedef struct {
    const YocoDescription *description;
    int rows[YOCO_MAX_HEADS], columns[YOCO_MAX_HEADS];
    int32_t *owners[YOCO_MAX_HEADS]; // [rows, columns, anchors]
} YocoSlots;

// Each box takes the anchor nearest its shape at the cell of its centre; if another box has that
// slot, the next nearest. With `generously`, it also takes every free slot of about its size at
// the three cells nearest its centre. Slots inside a crowd are ignored. Returns how many are taken.
size_t yoco_assign(const YocoSlots *slots, const YocoExample *example, bool generously);

#endif
