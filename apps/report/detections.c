#include "apps/report/detections.h"

#include "apps/command.h"
#include "apps/page/chart.h"
#include "apps/page/page.h"
#include "apps/page/view.h"

enum { MOST_PICTURES = 24, MOST_ROWS = 5000, SIDE = 320 };

DetectionReport detection_report_begin(const YocoStrings *classes, size_t image_count,
                                       const char *path) {
    YocoBuffer page = page_begin("detect", "Detections");
    page_element(&page, "p", "This run has not finished.");
    page_finish(&page, path);
    YocoError error;
    DetectionReport report = {classes, image_count,
                              .class_counts =
                                  yoco_allocate(classes->count, sizeof(size_t), &error)};
    require(report.class_counts, &error);
    return report;
}

static void add_link(YocoBuffer *page, const char *picture, const char *name) {
    yoco_buffer_print(page, "<a href=\"");
    page_file_address(page, picture);
    yoco_buffer_print(page, "\">");
    page_text(page, name);
    yoco_buffer_print(page, "</a>");
}

static void add_picture(YocoBuffer *page, const char *path, const char *picture,
                        const YocoResult *result) {
    yoco_buffer_print(page, "\n<figure class=small>");
    View view = view_begin(page, path, result->width, result->height, SIDE);
    for (size_t i = 0; i < result->detections->count; i++) {
        const YocoDetection *found = &result->detections->items[i];
        view_box(&view, found->box, class_css(found->class_index).text,
                 result->classes->items[found->class_index], found->score);
    }
    view_end(&view);
    yoco_buffer_print(page, "<figcaption>");
    add_link(page, picture, result->file_name);
    yoco_buffer_print(page, " %zu found</figcaption></figure>", result->detections->count);
}

void detection_report_add(DetectionReport *report, const char *path, const char *picture,
                          const YocoResult *result) {
    const YocoDetections *found = result->detections;
    for (size_t i = 0; i < found->count; i++) {
        report->class_counts[found->items[i].class_index]++;
        report->score_counts[(int)YOCO_MIN(found->items[i].score * SCORE_BINS, SCORE_BINS - 1)]++;
    }
    if (report->images + report->failures >=
        yoco_share(report->expected, MOST_PICTURES, report->shown).first) {
        add_picture(&report->gallery, path, picture, result);
        report->shown++;
    }
    if (report->images++ >= MOST_ROWS)
        return;
    yoco_buffer_print(&report->rows, "\n<tr><td>");
    add_link(&report->rows, picture, result->file_name);
    yoco_buffer_print(&report->rows, "<td>%d &times; %d<td>%zu<td>", result->width, result->height,
                      found->count);
    if (found->count)
        yoco_buffer_print(&report->rows, "%.2f", found->items[0].score);
}

void detection_report_add_failure(DetectionReport *report, const char *message) {
    if (report->failures++ < MOST_ROWS)
        page_element(&report->problems, "li", message);
}

static void add_totals(YocoBuffer *page, const DetectionReport *report) {
    Chart chart = {"Detections in each 5% of score", "score (%)", .top = 5};
    chart_line(&chart, "");
    size_t total = 0;
    for (int bin = 0; bin < SCORE_BINS; bin++) {
        total += report->score_counts[bin];
        if (total)
            chart_point(&chart, 100 * (bin + 0.5) / SCORE_BINS, (double)report->score_counts[bin]);
    }
    yoco_buffer_print(page, "<div class=facts>");
    page_fact(page, "images", "%zu", report->images);
    page_fact(page, "detections", "%zu", total);
    if (report->failures)
        page_fact(page, "unreadable", "%zu", report->failures);
    yoco_buffer_print(page, "</div>");
    page_section(page, "What was found", "Pictures outline each class in its colour.");
    yoco_buffer_print(page, "<div class=row><figure><table id=classes><tr><th>Class<th>Found");
    for (size_t c = 0; c < report->classes->count; c++)
        if (report->class_counts[c]) {
            yoco_buffer_print(page, "\n<tr><td>");
            page_key(page, class_css((int)c).text, report->classes->items[c]);
            yoco_buffer_print(page, "<td>%zu", report->class_counts[c]);
        }
    yoco_buffer_print(page, "</table></figure>");
    chart_draw(page, &chart);
    yoco_buffer_print(page, "</div>");
}

void detection_report_finish(DetectionReport *report, const char *path) {
    YocoBuffer page = page_begin("detect", "Detections");
    add_totals(&page, report);
    if (report->failures) {
        page_section(&page, "Unreadable images", "Nothing is known of these.");
        page_part(&page, "<ul>", &report->problems, "</ul>");
    }
    page_section(&page, "Pictures",
                 "Images from across the set. Point at a box for its class and score, or follow a "
                 "name to the full picture.");
    page_part(&page, "<div class=row>", &report->gallery, "</div>");
    page_section(&page, "Images", "Each name leads to its picture, in this page's folder.");
    if (report->images > MOST_ROWS)
        yoco_buffer_print(&page, "<p>The first %d of %zu.</p>", MOST_ROWS, report->images);
    page_part(&page,
              "<div class=scroll><table id=images><tr><th>File<th>Size<th>Found<th>Best score",
              &report->rows, "</table></div>");
    page_finish(&page, path);
    free(report->class_counts);
}
