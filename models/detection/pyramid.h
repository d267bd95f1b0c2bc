// Sweeps an image of any size from top to bottom, as overlapping tiles at its own resolution and
// at each half of that. It holds one band of rows for each level, so memory follows the width.
#ifndef YOCO_MODELS_PYRAMID_H
#define YOCO_MODELS_PYRAMID_H

#include "data/labels/box.h"
#include "models/detection/pixel_source.h"

enum { YOCO_MAX_LEVELS = 32 };

typedef struct {
    int level; // its pixels are 2^level of the image's
    bool is_coarsest;
    YocoPicture band; // the level's rows from `top` on, borrowed
    int top;
    YocoBox region; // the tile, in the band
    YocoBox core;   // the part that no other tile has further from its edge
} YocoTile;

typedef struct {
    int channels;
    int tile_width, tile_height, overlap;
    int last_width, last_height; // the coarsest level is the first that fits in this
    bool only_coarsest;
    bool (*visit)(void *context, const YocoTile *tile, YocoError *error);
    void *context;
} YocoSweep;

// Bands that are kept from one image to the next. Start from {0}.
typedef struct {
    float *bands[YOCO_MAX_LEVELS];
    size_t capacities[YOCO_MAX_LEVELS];
} YocoPyramid;

// Visits each tile of the source's `window`. Tiles are placed from the window's corner.
bool yoco_pyramid_sweep(YocoPyramid *pyramid, const YocoSweep *sweep, const YocoPixelSource *source,
                        YocoWindow window, YocoError *error);
void yoco_pyramid_free(YocoPyramid *pyramid);

#endif
