#include "models/detection/pyramid.h"

#include <math.h>
#include <string.h>

#include "models/description.h"

// Tiles along one axis: as few as can be, and then as small as can be.
typedef struct {
    int length, count, size;
} Cuts;

static Cuts cut(int length, int most, int overlap) {
    if (length <= most)
        return (Cuts){length, 1, length};
    int count = YOCO_DIVIDE_UP(length - overlap, most - overlap);
    int size = YOCO_DIVIDE_UP(length - overlap, count) + overlap;
    return (Cuts){length, count, YOCO_MIN(YOCO_ROUND_UP(size, YOCO_SIZE_STEP), most)};
}

static int tile_start(Cuts cuts, int index) {
    return index ? (int)((int64_t)(cuts.length - cuts.size) * index / (cuts.count - 1)) : 0;
}

// Where tile `index` takes over from the one before: the middle of their overlap.
static double seam(Cuts cuts, int index) {
    if (index == 0 || index == cuts.count)
        return index ? 2.0 * cuts.length : -1.0 * cuts.length;
    return ((double)tile_start(cuts, index - 1) + cuts.size + tile_start(cuts, index)) / 2;
}

typedef struct {
    Cuts across, down;
    size_t row_size;
    float *band;
    int band_index, top, filled; // the band holds rows `top` to `filled` of the level
} Level;

typedef struct {
    const YocoSweep *sweep;
    Level levels[YOCO_MAX_LEVELS];
    int count;
    YocoError *error;
} Sweeping;

static float *row_of(const Level *level, int row) {
    return level->band + (size_t)(row - level->top) * level->row_size;
}

static bool visit_band(const Sweeping *state, int index) {
    const YocoSweep *sweep = state->sweep;
    const Level *level = &state->levels[index];
    YocoTile tile = {index,
                     index + 1 == state->count,
                     {level->across.length, level->down.size, sweep->channels, level->band},
                     .top = level->top};
    double upper = seam(level->down, level->band_index),
           lower = seam(level->down, level->band_index + 1);
    for (int i = 0; i < level->across.count && (tile.is_coarsest || !sweep->only_coarsest); i++) {
        double left = seam(level->across, i), right = seam(level->across, i + 1);
        tile.region =
            (YocoBox){tile_start(level->across, i), 0, level->across.size, level->down.size};
        tile.core = (YocoBox){left, upper - level->top, right - left, lower - upper};
        if (!sweep->visit(sweep->context, &tile, state->error))
            return false;
    }
    return true;
}

// The level's next row has been written. Each second row makes one for the level above, and the
// row that fills the band sets off its tiles.
static bool accept_row(Sweeping *state, int index) {
    Level *level = &state->levels[index];
    int row = level->filled++;
    if (index + 1 < state->count && (row % 2 || level->filled == level->down.length)) {
        Level *coarser = level + 1;
        yoco_halve_rows(row_of(level, row - row % 2), row_of(level, row), level->across.length,
                        state->sweep->channels, row_of(coarser, coarser->filled));
        if (!accept_row(state, index + 1))
            return false;
    }
    if (level->filled < level->top + level->down.size)
        return true;
    if (!visit_band(state, index))
        return false;
    if (++level->band_index < level->down.count) {
        int top = tile_start(level->down, level->band_index);
        memmove(level->band, row_of(level, top),
                (size_t)(level->filled - top) * level->row_size * sizeof(float));
        level->top = top;
    }
    return true;
}

static bool add_level(Sweeping *state, YocoPyramid *pyramid, int width, int height,
                      bool is_coarsest) {
    enum { PASSING_ROWS = 64 }; // for a level that is only halved
    const YocoSweep *sweep = state->sweep;
    int index = state->count++;
    Level *level = &state->levels[index];
    level->across = cut(width, sweep->tile_width, sweep->overlap);
    level->down = is_coarsest || !sweep->only_coarsest
                      ? cut(height, sweep->tile_height, sweep->overlap)
                      : cut(height, PASSING_ROWS, 1);
    level->row_size = (size_t)width * sweep->channels;
    if (!yoco_reserve(&pyramid->bands[index], &pyramid->capacities[index],
                      (size_t)level->down.size * level->row_size, sizeof(float), state->error))
        return false;
    level->band = pyramid->bands[index];
    return true;
}

bool yoco_pyramid_sweep(YocoPyramid *pyramid, const YocoSweep *sweep, const YocoPixelSource *source,
                        YocoWindow window, YocoError *error) {
    Sweeping state = {.sweep = sweep, .error = error};
    bool is_coarsest = false;
    for (int width = window.width, height = window.height; !is_coarsest;
         width -= width / 2, height -= height / 2) {
        is_coarsest = width <= sweep->last_width && height <= sweep->last_height;
        if (!add_level(&state, pyramid, width, height, is_coarsest))
            return false;
    }
    for (Level *finest = state.levels; finest->filled < window.height;) {
        int count = finest->top + finest->down.size - finest->filled;
        YocoWindow rows = {window.left, window.top + finest->filled, window.width, count};
        if (!source->fill(source->context, rows, row_of(finest, finest->filled), error))
            return false;
        while (count--)
            if (!accept_row(&state, 0))
                return false;
    }
    return true;
}

void yoco_pyramid_free(YocoPyramid *pyramid) {
    for (int i = 0; i < YOCO_MAX_LEVELS; i++)
        free(pyramid->bands[i]);
    *pyramid = (YocoPyramid){0};
}
