// A tile of a step's output. It goes through the activation and the addition while it is in the
// cache, and is stored once.
#ifndef YOCO_TPU_TILE_H
#define YOCO_TPU_TILE_H

#include "tpu/runner/program.h"

enum { MOST_PIXELS = YOCO_TILE / YOCO_LEAST_SPAN };

// The pixels of a tile that lie in one row. `first` counts from the tile's first pixel.
typedef struct {
    int y, x, count, first;
} Run;

typedef struct {
    const YocoInt8Kernels *kernels;
    const YocoInt8Step *step;
    int channel, channels, span, pixels, run_count;
    bool has_gaps; // some places belong to no pixel or channel, and must not be left undefined
    size_t size;   // its places, rounded up to whole groups
    Run runs[MOST_PIXELS];
} Tile;

// `y` and `x` may lie in the border.
static inline uint8_t *pixel_at(const YocoMap *map, int y, int x) {
    return map->pixels + (ptrdiff_t)y * (ptrdiff_t)map->row_stride +
           (ptrdiff_t)x * map->shape.channels;
}

static inline const YocoPanel *tile_panel(const Tile *tile) {
    return (const void *)(tile->step->panels + yoco_packed_size(tile->step, tile->channel));
}

// Asks for the output's cache lines ahead of the work, since another core may still hold them. This
// saves about 5% on two cores.
void yoco_tile_claim(const Tile *tile);

// Two ways to fill `bytes`: from a convolution's sums, and from the same place in a map.
void yoco_tile_requantise(const Tile *tile, const int32_t *sums, uint8_t *bytes);
void yoco_tile_gather(const Tile *tile, const YocoMap *map, uint8_t *bytes);

// Applies the step's table, adds its shortcut, and stores the result.
void yoco_tile_finish(const Tile *tile, uint8_t *bytes);

void yoco_draw_border(const YocoMap *map, Run run);

#endif
