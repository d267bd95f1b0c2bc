// Line charts, as SVG. Start from the titles, add lines point by point, then draw.
#ifndef YOCO_APPS_PAGE_CHART_H
#define YOCO_APPS_PAGE_CHART_H

#include "ops/base/buffer.h"

enum { CHART_MOST_LINES = 10 };

typedef struct {
    const char *name; // borrowed
    double (*points)[2];
    size_t count, capacity;
} ChartLine;

typedef struct {
    const char *title, *x_name;
    double top; // the y axis goes from 0 to at least this
    ChartLine lines[CHART_MOST_LINES];
    int count;
} Chart;

// Starts a line, which the points that follow belong to. Those that are not finite are skipped.
void chart_line(Chart *chart, const char *name);
void chart_point(Chart *chart, double x, double y);

// Appends a <figure>, and frees the points.
void chart_draw(YocoBuffer *page, Chart *chart);

#endif
