// A site is clear if its disc touches no hazard, no unseen ground and no edge of the frame. Clear
// sites are ranked by what hints at a hazard that the detector has missed or drawn too small:
//
//     risk = detections nearby, however weak + rough ground + faint ground + little room to spare
#include "models/landing/hazard_map.h"

#include <math.h>

// The weights of the last three terms; a detection that touches the disc weighs the square
// root of its score, which lets faint hints count.
static const double ROUGHNESS = 0.5, FAINTNESS = 0.2, TIGHTNESS = 0.1;
static const double CLEAR_DETAIL = 3; // in grey levels: below this, ground counts as faint
// A detection fades out over some pixels beyond the disc, and over a share of its own length,
// since a large hazard's outline is less sure.
static const double FADING = 6, FADING_SHARE = 0.25;

static double centre_of(int cell) {
    return (cell + 0.5) * YOCO_CELL;
}

// The cells that a box touches when it has grown by `margin`. Right and bottom are excluded.
typedef struct {
    int left, top, right, bottom;
} Cells;

static Cells cells_under(const YocoHazardMap *map, YocoBox box, double margin) {
    return (Cells){(int)YOCO_CLAMP((box.x - margin) / YOCO_CELL, 0, map->columns),
                   (int)YOCO_CLAMP((box.y - margin) / YOCO_CELL, 0, map->rows),
                   (int)YOCO_CLAMP(ceil((box.x + box.width + margin) / YOCO_CELL), 0, map->columns),
                   (int)YOCO_CLAMP(ceil((box.y + box.height + margin) / YOCO_CELL), 0, map->rows)};
}

// ---- Clearance ----

static void block(YocoHazardMap *map, YocoBox box) {
    Cells under = cells_under(map, box, 0);
    for (int row = under.top; row < under.bottom; row++)
        for (int column = under.left; column < under.right; column++)
            yoco_cell(map, row, column)->blocked = true;
}

// A sweep down and a sweep up. The rows just outside the map count as blocked.
static void count_free_rows(YocoHazardMap *map) {
    for (int row = 0; row < map->rows; row++)
        for (YocoCell *cell = yoco_cell(map, row, 0); cell < yoco_cell(map, row + 1, 0); cell++)
            cell->free_rows = cell->blocked ? 0 : 1 + (row ? cell[-map->columns].free_rows : 0);
    for (int row = map->rows - 1; row >= 0; row--)
        for (YocoCell *cell = yoco_cell(map, row, 0); cell < yoco_cell(map, row + 1, 0); cell++) {
            int from_below = 1 + (row + 1 < map->rows ? cell[map->columns].free_rows : 0);
            cell->free_rows = YOCO_MIN(cell->free_rows, from_below);
        }
}

// From a cell's centre to the near edge of the cell that is `cells` away, squared.
static double squared_gap(int cells) {
    return cells ? (cells - 0.5) * (cells - 0.5) : 0;
}

// Looks at columns ever further to each side, until none can be nearer than the best so far.
static float clearance_at(const YocoHazardMap *map, int row, int column) {
    const YocoCell *cell = yoco_cell(map, row, column);
    double best = squared_gap(YOCO_MIN(column + 1, map->columns - column));
    for (int aside = 0; squared_gap(aside) < best; aside++) {
        int rows = YOCO_MIN(cell[-aside].free_rows, cell[aside].free_rows);
        best = YOCO_MIN(best, squared_gap(aside) + squared_gap(rows));
    }
    return (float)(sqrt(best) * YOCO_CELL);
}

// ---- Risk ----

static double detail_before(const YocoHazardMap *map, int row, int column) {
    return row && column ? yoco_cell(map, row - 1, column - 1)->detail_sum : 0;
}

static void sum_detail(YocoHazardMap *map) {
    for (int row = 0; row < map->rows; row++) {
        double along_row = 0;
        for (int column = 0; column < map->columns; column++) {
            YocoCell *cell = yoco_cell(map, row, column);
            along_row += cell->detail;
            cell->detail_sum = along_row + detail_before(map, row, column + 1);
        }
    }
}

// The root mean square over some cells, from the sums at their four corners.
static double detail_in(const YocoHazardMap *map, Cells cells) {
    double sum =
        detail_before(map, cells.bottom, cells.right) - detail_before(map, cells.top, cells.right) -
        detail_before(map, cells.bottom, cells.left) + detail_before(map, cells.top, cells.left);
    return sqrt(YOCO_MAX(sum, 0) / (cells.right - cells.left) / (cells.bottom - cells.top));
}

// A cell that is not clear gets an infinite risk.
static void judge_ground(YocoHazardMap *map, double radius) {
    double usual = detail_in(map, (Cells){0, 0, map->columns, map->rows});
    for (int row = 0; row < map->rows; row++)
        for (int column = 0; column < map->columns; column++) {
            YocoCell *cell = yoco_cell(map, row, column);
            cell->clearance = clearance_at(map, row, column);
            cell->risk = INFINITY;
            if (cell->clearance < radius)
                continue;
            YocoBox centre = {centre_of(column), centre_of(row), 0, 0};
            double detail = detail_in(map, cells_under(map, centre, radius + YOCO_CELL));
            cell->risk = (float)(ROUGHNESS * detail / usual +
                                 FAINTNESS * YOCO_MAX(1 - detail / CLEAR_DETAIL, 0) +
                                 TIGHTNESS * radius / cell->clearance);
        }
}

static double gap(double position, double start, double length) {
    double outside = YOCO_MAX(start - position, position - start - length);
    return YOCO_MAX(outside, 0);
}

static void add_risk(YocoHazardMap *map, const YocoDetection *detection, double radius) {
    YocoBox box = detection->box;
    double fading = FADING + FADING_SHARE * fmax(box.width, box.height);
    double weight = sqrt(detection->score);
    Cells near = cells_under(map, box, radius + fading);
    for (int row = near.top; row < near.bottom; row++)
        for (int column = near.left; column < near.right; column++) {
            YocoCell *cell = yoco_cell(map, row, column);
            if (isinf(cell->risk))
                continue;
            double x = gap(centre_of(column), box.x, box.width),
                   y = gap(centre_of(row), box.y, box.height);
            double nearness = 1 - (sqrt(x * x + y * y) - radius) / fading;
            nearness = YOCO_CLAMP(nearness, 0, 1);
            cell->risk += (float)(weight * nearness * nearness);
        }
}

// ---- The choice ----

static bool overlaps_any(YocoSite site, const YocoSite *others, int count, double radius) {
    for (int i = 0; i < count; i++) {
        double x = site.x - others[i].x, y = site.y - others[i].y;
        if (x * x + y * y < 4 * radius * radius)
            return true;
    }
    return false;
}

// Adds the safest site that is apart from the first `count`, if there is one.
static bool add_site(const YocoHazardMap *map, double radius, YocoSite *sites, int count) {
    YocoSite best = {.risk = INFINITY};
    for (int row = 0; row < map->rows; row++)
        for (int column = 0; column < map->columns; column++) {
            const YocoCell *cell = yoco_cell(map, row, column);
            YocoSite site = {centre_of(column), centre_of(row), cell->clearance, cell->risk};
            if (site.risk < best.risk && !overlaps_any(site, sites, count, radius))
                best = site;
        }
    sites[count] = best;
    return isfinite(best.risk);
}

int yoco_choose_sites(YocoHazardMap *map, const YocoDetections *detections, double confidence,
                      double radius, YocoSite sites[YOCO_MOST_SITES]) {
    if (map->problem)
        return 0;
    for (YocoCell *cell = map->cells; cell < yoco_cell(map, map->rows, 0); cell++)
        cell->blocked = cell->unseen;
    for (size_t i = 0; i < detections->count; i++)
        if (detections->items[i].score >= confidence)
            block(map, detections->items[i].box);
    count_free_rows(map);
    sum_detail(map);
    judge_ground(map, radius);
    for (size_t i = 0; i < detections->count; i++)
        add_risk(map, &detections->items[i], radius);
    int count = 0;
    while (count < YOCO_MOST_SITES && add_site(map, radius, sites, count))
        count++;
    return count;
}
