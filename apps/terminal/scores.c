#include "apps/terminal/scores.h"

#include <math.h>
#include <string.h>

#include "apps/command.h"
#include "apps/files/datasets.h"
#include "data/text/json.h"

enum { CLASSES_ACROSS = 6, CELL_WIDTH = 7 };

// Says so if --max-det has changed the scores.
static void warn_about_scores(const YocoScores *scores) {
    int most = scores->protocol.max_detections;
    if (scores->most_objects > (size_t)most)
        say("an image has %zu objects of one class, but only %d detections count, which lowers "
            "every score; raise --max-det",
            scores->most_objects, most);
    else if (scores->capped_images)
        say("in %zu image%s, only the best %d detections of a class count; --max-det sets that",
            scores->capped_images, scores->capped_images == 1 ? "" : "s", most);
}

// A figure in per cent, or the count of objects for YOCO_FIGURE_COUNT.
static void print_cell(YocoBuffer *out, const char *title, const YocoClassScores *scores, int row) {
    int width = YOCO_MAX(text_width(title), CELL_WIDTH);
    if (row < 0)
        yoco_buffer_print(out, "  %*s%s", width - text_width(title), "", title);
    else if (row == YOCO_FIGURE_COUNT)
        yoco_buffer_print(out, "  %*zu", width, scores->objects);
    else if (isnan(scores->figures[row]))
        yoco_buffer_print(out, "  %*s", width, "n/a");
    else
        yoco_buffer_print(out, "  %*.1f", width, 100 * scores->figures[row]);
}

// Row -1 is the heading. The mean follows the last class.
static void print_row(YocoBuffer *out, const YocoStrings *classes, const YocoScores *scores,
                      size_t first, int row) {
    static const char *const sizes[] = {"all", "all", "all", "small", "medium", "large"};
    if (row < 0)
        yoco_buffer_print(out, "\n%-6s%-10s%-11s", "", "@IoU", "Object size");
    else if (row == YOCO_FIGURE_COUNT)
        yoco_buffer_print(out, "%-27s", "Objects");
    else
        yoco_buffer_print(out, "%-6s%-10s%-11s", yoco_figure_name(row),
                          row == YOCO_AP50   ? "0.50"
                          : row == YOCO_AP75 ? "0.75"
                                             : "0.5:0.95",
                          sizes[row % YOCO_AR1]);
    for (size_t i = first; i < YOCO_MIN(first + CLASSES_ACROSS, classes->count); i++)
        print_cell(out, classes->items[i], &scores->classes[i], row);
    if (first + CLASSES_ACROSS >= classes->count)
        print_cell(out, "all", &scores->all, row);
    yoco_buffer_print(out, "\n");
}

// The protocol and the tables, laid out as the paper's Tables 1 to 3.
static void scores_table(YocoBuffer *out, const YocoDataset *dataset, const YocoScores *scores) {
    yoco_buffer_print(out,
                      "COCO protocol (101-point), in per cent: %zu images, up to %d detections an "
                      "image and class",
                      dataset->count, scores->protocol.max_detections);
    if (scores->protocol.min_size > 0)
        yoco_buffer_print(out, ", objects from %g px", scores->protocol.min_size);
    yoco_buffer_print(out, "\n");
    for (size_t first = 0; first == 0 || first < dataset->classes.count; first += CLASSES_ACROSS)
        for (int row = -1; row <= YOCO_FIGURE_COUNT; row++)
            print_row(out, &dataset->classes, scores, first, row);
}

static void write_figures(YocoBuffer *out, const YocoClassScores *scores) {
    for (YocoFigure figure = 0; figure < YOCO_FIGURE_COUNT; figure++) {
        yoco_buffer_print(out, "%s\"%s\": ", figure ? ", " : "{", yoco_figure_name(figure));
        yoco_json_write_number(out, scores->figures[figure]);
    }
    yoco_buffer_print(out, "}");
}

// {"all": {...}, "classes": {"crater": {...}}}
static void scores_json(YocoBuffer *out, const YocoDataset *dataset, const YocoScores *scores) {
    yoco_buffer_print(out, "{\"all\": ");
    write_figures(out, &scores->all);
    yoco_buffer_print(out, ",\n \"classes\": {");
    for (size_t i = 0; i < dataset->classes.count; i++) {
        yoco_buffer_print(out, "%s\n  ", i ? "," : "");
        yoco_json_write_string(out, dataset->classes.items[i]);
        yoco_buffer_print(out, ": ");
        write_figures(out, &scores->classes[i]);
    }
    yoco_buffer_print(out, "}}\n");
}

void report_scores(const YocoDataset *dataset, const YocoScores *scores, const char *json_path) {
    YocoBuffer out = {0};
    warn_about_scores(scores);
    if (!json_path || strcmp(json_path, "-") != 0) {
        scores_table(&out, dataset, scores);
        write_result("-", &out);
    }
    if (json_path) {
        scores_json(&out, dataset, scores);
        write_result(json_path, &out);
    }
}
