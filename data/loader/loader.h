// Turns samples on the disk into a batch. All threads decode and augment, one image each, so the
// data set never has to fit in memory.
//
// A run is one endless stream of draws, a fresh shuffle each epoch. Draw number n depends only on
// the seed and n, so there is no state to save: a resumed run just asks for its next draws.
#ifndef YOCO_DATA_LOADER_H
#define YOCO_DATA_LOADER_H

#include "data/labels/dataset.h"
#include "data/loader/augment.h"
#include "ops/threads/pool.h"

typedef struct {
    const YocoSample *samples; // borrowed
    size_t count;
    uint64_t seed;
    YocoAugmenter augmenter;
    YocoReading reading;
    YocoNormalisation normalisation;
    bool has_sand; // dune fields are cropped by a rule of their own
    int sand_class;
} YocoLoader;

// One image of a batch, and its boxes in the input's pixels. Start from {0}, reuse it, and free
// `labels` at the end.
typedef struct {
    const YocoSample *sample;
    YocoLabel *labels;
    size_t count, capacity;
    bool failed;
    YocoError error;
} YocoExample;

// The sample that draw number `draw` takes. Without augmentation, they come in order.
size_t yoco_sample_of_draw(const YocoLoader *loader, uint64_t draw);

// Fills `input` [count, size, size, channels] and `examples` [count] with the draws from `first`.
bool yoco_load_batch(const YocoLoader *loader, YocoPool *pool, uint64_t first, int count,
                     float *input, YocoExample *examples, YocoError *error);

#endif
