// A frame as a grid of small cells: which ground can be seen (visibility.c), and where on it a
// lander is safest (sites.c). docs/landing.md gives the rules and their thresholds.
#ifndef YOCO_MODELS_HAZARD_MAP_H
#define YOCO_MODELS_HAZARD_MAP_H

#include "data/image/image.h"
#include "data/labels/box.h"

enum { YOCO_CELL = 4, YOCO_MOST_SITES = 4 }; // a cell's side is in pixels

typedef struct {
    float brightness;      // in grey levels of 255; NaN if any pixel has no data
    float grain, detail;   // squared contrast between neighbouring pixels, and neighbouring cells
    bool unseen, blocked;  // blocked is unseen, or under a hazard
    int free_rows;         // to the nearest blocked cell in the column
    float clearance, risk; // of a site centred here
    double detail_sum;     // over the cells above and to the left, this one included
} YocoCell;

// Start from {0}, reuse it, and free `cells`. Pixels that do not fill a cell lie outside the map.
typedef struct {
    int columns, rows;
    YocoCell *cells;
    size_t capacity;
    double seen;         // the share of the cells
    const char *problem; // why the whole frame is of no use, or NULL
} YocoHazardMap;

static inline YocoCell *yoco_cell(const YocoHazardMap *map, int row, int column) {
    return &map->cells[(size_t)row * map->columns + column];
}

// Starts the map of a new frame, from its pixels alone.
bool yoco_map_visibility(YocoHazardMap *map, const YocoPicture *frame, YocoError *error);

typedef struct {
    double x, y;
    double clearance; // to the nearest hazard, unseen ground or edge of the frame
    double risk;      // for ranking: lower is safer. Not a probability
} YocoSite;

// Detections from `confidence` up are hazards, and weaker ones add to the risk. Fills `sites` with
// discs of `radius` that are clear and apart, the safest first, and returns how many there are.
int yoco_choose_sites(YocoHazardMap *map, const YocoDetections *detections, double confidence,
                      double radius, YocoSite sites[YOCO_MOST_SITES]);

#endif
