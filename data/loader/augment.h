// Augmentation: random views of a picture, and random changes to its look.
#ifndef YOCO_DATA_AUGMENT_H
#define YOCO_DATA_AUGMENT_H

#include "data/loader/view.h"
#include "ops/numbers/random.h"

typedef enum {
    YOCO_AUGMENT_NONE,    // the middle of the picture, for validation
    YOCO_AUGMENT_PLAIN,   // place, scale and mirror only
    YOCO_AUGMENT_TERRAIN, // and any quarter turn, tone, blur and noise
    YOCO_AUGMENT_PAPER    // the paper's baseline: wide changes of scale and aspect, mirror, colour
} YocoAugmentation;

typedef struct {
    YocoAugmentation kind;
    int size;         // of the square input
    bool letterboxes; // start from the whole picture, not from a crop at its own resolution
    bool sun_on_left; // turn each picture so, where its sun is known
} YocoAugmenter;

// `sun` is in degrees, or NaN.
YocoView yoco_random_view(const YocoAugmenter *augmenter, int width, int height, double sun,
                          YocoRandom *random);

// Changes `input` [size, size, channels], whose values go from 0 to 1.
void yoco_augment_look(const YocoAugmenter *augmenter, float *input, int channels,
                       YocoRandom *random);

#endif
