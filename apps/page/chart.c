#include "apps/page/chart.h"

#include <assert.h>
#include <math.h>

#include "apps/command.h"
#include "apps/page/page.h"
#include "ops/base/memory.h"

enum { LEFT = 48, RIGHT = 520, TOP = 10, BOTTOM = 230, MOST_DOTS = 30 };

static const char *const COLOURS[CHART_MOST_LINES] = {"#1769c2", "#e06c00", "#178a4c", "#c2257c",
                                                      "#6f4bc4", "#0a97a8", "#8a6d00", "#d12f2f",
                                                      "#5b6672", "#000000"};

void chart_line(Chart *chart, const char *name) {
    assert(chart->count < CHART_MOST_LINES);
    chart->lines[chart->count++] = (ChartLine){.name = name};
}

void chart_point(Chart *chart, double x, double y) {
    YocoError error;
    ChartLine *line = &chart->lines[chart->count - 1];
    if (!isfinite(x + y))
        return;
    require(
        yoco_reserve(&line->points, &line->capacity, line->count + 1, sizeof *line->points, &error),
        &error);
    line->points[line->count][0] = x;
    line->points[line->count++][1] = y;
}

// From 0, in at most six steps of 1, 2 or 5 times a power of ten.
typedef struct {
    double step;
    int steps;
} Axis;

static Axis axis_up_to(double most) {
    static const int factors[] = {1, 2, 5};
    most = most > 0 ? most * (1 - 1e-9) : 1;
    double power = 1e-6;
    for (int i = 0;; i++) {
        double step = factors[i % 3] * power;
        if (6 * step >= most)
            return (Axis){step, (int)ceil(most / step)};
        power *= i % 3 == 2 ? 10 : 1;
    }
}

static double place(Axis axis, double value, int start, int end) {
    return start + (end - start) * value / (axis.step * axis.steps);
}

static void draw_axes(YocoBuffer *page, Axis across, Axis up) {
    for (int i = 0; i <= across.steps; i++)
        yoco_buffer_print(page, "<text x=%.0f y=%d text-anchor=middle>%g</text>",
                          place(across, i * across.step, LEFT, RIGHT), BOTTOM + 16,
                          i * across.step);
    for (int i = 0; i <= up.steps; i++) {
        double y = place(up, i * up.step, BOTTOM, TOP);
        yoco_buffer_print(page,
                          "<path d=\"M%d %.0fH%d\"/><text x=%d y=%.0f text-anchor=end>%g</text>",
                          LEFT, y, RIGHT, LEFT - 6, y + 4, i * up.step);
    }
}

static void draw_line(YocoBuffer *page, const ChartLine *line, const char *colour, Axis across,
                      Axis up) {
    yoco_buffer_print(page, "\n<polyline stroke=\"%s\" points=\"", colour);
    for (size_t i = 0; i < line->count; i++)
        yoco_buffer_print(page, "%.1f,%.1f ", place(across, line->points[i][0], LEFT, RIGHT),
                          place(up, line->points[i][1], BOTTOM, TOP));
    yoco_buffer_print(page, "\"/>");
    for (size_t i = 0; line->count <= MOST_DOTS && i < line->count; i++)
        yoco_buffer_print(
            page, "<circle cx=%.1f cy=%.1f r=3 fill=\"%s\"><title>%g, %.4g</title></circle>",
            place(across, line->points[i][0], LEFT, RIGHT),
            place(up, line->points[i][1], BOTTOM, TOP), colour, line->points[i][0],
            line->points[i][1]);
}

void chart_draw(YocoBuffer *page, Chart *chart) {
    double right = 0, top = chart->top;
    for (const ChartLine *line = chart->lines; line < chart->lines + chart->count; line++)
        for (size_t i = 0; i < line->count; i++) {
            right = fmax(right, line->points[i][0]);
            top = fmax(top, line->points[i][1]);
        }
    Axis across = axis_up_to(right), up = axis_up_to(top);
    yoco_buffer_print(page, "\n<figure><figcaption>");
    page_element(page, "b", chart->title);
    for (int i = 0; chart->count > 1 && i < chart->count; i++)
        page_key(page, COLOURS[i], chart->lines[i].name);
    yoco_buffer_print(page, "</figcaption><svg class=chart viewBox=\"0 0 540 266\">");
    draw_axes(page, across, up);
    yoco_buffer_print(page, "<text x=%d y=%d text-anchor=middle>%s</text>", (LEFT + RIGHT) / 2,
                      BOTTOM + 32, chart->x_name);
    for (int i = 0; i < chart->count; i++) {
        draw_line(page, &chart->lines[i], COLOURS[i], across, up);
        free(chart->lines[i].points);
    }
    yoco_buffer_print(page, "</svg></figure>");
    chart->count = 0;
}
