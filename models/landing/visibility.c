// A detector finds nothing in dust, glare or darkness, and finding nothing must not pass for safe
// ground. So ground counts as seen only where the picture shows terrain: contrast at a scale of a
// few pixels, beyond what the sensor's noise explains.
//
// Contrast is measured by the Laplacian, which is blind to the smooth gradients of haze and glare.
// Terrain has about as much of it at every scale. Noise halves each time that the scale doubles,
// and in a blurred picture it grows.
#include "models/landing/hazard_map.h"

#include <math.h>

// In grey levels of 255: for a cell, a window, and the whole frame. Of 574 simulated frames, the
// faintest had a deviation of 9.9 and a detail of 1.8.
static const float BLACK = 4, WHITE = 250;
static const double LEAST_WINDOW_DETAIL = 0.75;
static const double LEAST_DEVIATION = 9, LEAST_DETAIL = 1.5, MOST_BRIGHTNESS = 200;
// A veil of dust has broad shading over faint ground, so more deviation asks for more detail.
static const double DETAIL_OVER_DEVIATION = 0.12, AMPLE_DETAIL = 3;
// Contrast at 8 px over that at 1 px is 1/8 for noise. Over that at 4 px, it nears 4 for a blur.
static const double LEAST_OVER_GRAIN = 0.2, MOST_OVER_DETAIL = 1.9;
static const double MOST_WHITE = 0.2, LEAST_SEEN = 0.25; // shares of the frame
enum { WINDOW = 8, WINDOW_STEP = 2 };                    // in cells

// Squared, and scaled so that white noise gives its variance. No data gives 0.
static float contrast(float centre, float left, float right, float above, float below) {
    float difference = 4 * centre - left - right - above - below;
    return isnan(difference) ? 0 : difference * difference / 20;
}

// The grain is taken at the cell's four inner pixels, in the first channel.
static YocoCell measure_cell(const YocoPicture *frame, int row, int column) {
    ptrdiff_t step = frame->channels, line = frame->width * step;
    const float *corner = frame->pixels + YOCO_CELL * (row * line + column * step);
    float sum = 0, grain = 0;
    for (int y = 0; y < YOCO_CELL; y++)
        for (int x = 0; x < YOCO_CELL * step; x++)
            sum += corner[y * line + x];
    for (int y = 1; y <= 2; y++)
        for (int x = 1; x <= 2; x++) {
            const float *pixel = corner + y * line + x * step;
            grain += contrast(*pixel, pixel[-step], pixel[step], pixel[-line], pixel[line]);
        }
    float brightness = 255 * sum / (float)(YOCO_CELL * YOCO_CELL * step);
    return (YocoCell){brightness, 255 * 255 * grain / 4,
                      .unseen = !(brightness > BLACK && brightness < WHITE)};
}

static void measure_detail(YocoHazardMap *map) {
    for (int row = 1; row < map->rows - 1; row++)
        for (int column = 1; column < map->columns - 1; column++) {
            YocoCell *cell = yoco_cell(map, row, column);
            cell->detail = contrast(cell->brightness, cell[-1].brightness, cell[1].brightness,
                                    cell[-map->columns].brightness, cell[map->columns].brightness);
        }
}

// A cell's mean keeps a sixteenth of the noise's variance.
static double beyond_noise(double detail, double grain) {
    return detail - grain / (YOCO_CELL * YOCO_CELL);
}

// ---- Parts of the frame ----

static bool shows_terrain(const YocoHazardMap *map, int top, int left) {
    double signal = 0;
    for (int row = top; row < top + WINDOW; row++)
        for (int column = left; column < left + WINDOW; column++) {
            const YocoCell *cell = yoco_cell(map, row, column);
            signal += beyond_noise(cell->detail, cell->grain);
        }
    return signal >= WINDOW * WINDOW * LEAST_WINDOW_DETAIL * LEAST_WINDOW_DETAIL;
}

// The edge of a blank patch is contrast too, so each blank window also takes a border with it.
static void hide_blank_windows(YocoHazardMap *map) {
    for (int top = 1; top + WINDOW < map->rows; top += WINDOW_STEP)
        for (int left = 1; left + WINDOW < map->columns; left += WINDOW_STEP) {
            if (shows_terrain(map, top, left))
                continue;
            for (int row = YOCO_MAX(top - WINDOW_STEP, 0);
                 row < YOCO_MIN(top + WINDOW + WINDOW_STEP, map->rows); row++)
                for (int column = YOCO_MAX(left - WINDOW_STEP, 0);
                     column < YOCO_MIN(left + WINDOW + WINDOW_STEP, map->columns); column++)
                    yoco_cell(map, row, column)->unseen = true;
        }
}

// ---- The whole frame ----

// Sums over the cells that have data.
typedef struct {
    double count, white, seen, brightness, squares, grain, detail, coarse;
} Totals;

static float square_of_four(const YocoHazardMap *map, int row, int column) {
    const YocoCell *upper = yoco_cell(map, row, column), *lower = upper + map->columns;
    return (upper[0].brightness + upper[1].brightness + lower[0].brightness + lower[1].brightness) /
           4;
}

static Totals add_up(const YocoHazardMap *map) {
    Totals totals = {0};
    for (const YocoCell *cell = map->cells; cell < yoco_cell(map, map->rows, 0); cell++)
        if (!isnan(cell->brightness)) {
            totals.count++;
            totals.white += cell->brightness >= WHITE;
            totals.seen += !cell->unseen;
            totals.brightness += cell->brightness;
            totals.squares += cell->brightness * cell->brightness;
            totals.grain += cell->grain;
            totals.detail += cell->detail;
        }
    for (int row = 2; row + 3 < map->rows; row += 2)
        for (int column = 2; column + 3 < map->columns; column += 2)
            totals.coarse +=
                4 * contrast(square_of_four(map, row, column), square_of_four(map, row, column - 2),
                             square_of_four(map, row, column + 2),
                             square_of_four(map, row - 2, column),
                             square_of_four(map, row + 2, column));
    return totals;
}

static const char *problem_of(const YocoHazardMap *map, Totals totals) {
    if (map->rows < WINDOW + 2 || map->columns < WINDOW + 2)
        return "too small to judge";
    if (totals.count == 0)
        return "no data";
    double mean = totals.brightness / totals.count;
    double deviation = sqrt(fmax(totals.squares / totals.count - mean * mean, 0));
    double needed = YOCO_CLAMP(DETAIL_OVER_DEVIATION * deviation, LEAST_DETAIL, AMPLE_DETAIL);
    if (totals.white > MOST_WHITE * totals.count || mean > MOST_BRIGHTNESS)
        return "glare";
    if (deviation < LEAST_DEVIATION)
        return "blank or dusty: too little contrast";
    if (totals.coarse < LEAST_OVER_GRAIN * LEAST_OVER_GRAIN * totals.grain)
        return "noise, and no terrain";
    if (totals.coarse > MOST_OVER_DETAIL * MOST_OVER_DETAIL * totals.detail ||
        beyond_noise(totals.detail, totals.grain) < needed * needed * totals.count)
        return "blurred or dusty: no fine detail";
    return totals.seen < LEAST_SEEN * totals.count ? "most of the ground is hidden" : NULL;
}

bool yoco_map_visibility(YocoHazardMap *map, const YocoPicture *frame, YocoError *error) {
    int rows = frame->height / YOCO_CELL, columns = frame->width / YOCO_CELL;
    size_t count = YOCO_MAX((size_t)rows * columns, 1);
    if (!yoco_reserve(&map->cells, &map->capacity, count, sizeof(YocoCell), error))
        return false;
    map->rows = rows;
    map->columns = columns;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            *yoco_cell(map, row, column) = measure_cell(frame, row, column);
    measure_detail(map);
    hide_blank_windows(map);
    Totals totals = add_up(map);
    map->problem = problem_of(map, totals);
    map->seen = map->problem ? 0 : totals.seen / (double)count;
    return true;
}
