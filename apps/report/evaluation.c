#include "apps/report/evaluation.h"

#include <math.h>

#include "apps/command.h"
#include "apps/page/chart.h"
#include "apps/page/page.h"
#include "apps/page/view.h"
#include "data/metrics/match.h"
#include "data/results/results.h"
#include "models/detection/detector.h"

enum { EXAMPLES = 6, SIDE = 416 };
static const char RIGHT[] = "#2fe06b", MISSED[] = "#ff3b3b", FALSE_ALARM[] = "#ffb01f",
                  IGNORED[] = "#8fb4ff";

// ---- Scores ----

static void add_row(YocoBuffer *page, const char *name, const YocoClassScores *scores) {
    yoco_buffer_print(page, "\n<tr>");
    page_element(page, "td", name);
    yoco_buffer_print(page, "<td>%zu", scores->objects);
    for (int figure = 0; figure < YOCO_FIGURE_COUNT; figure++)
        if (isnan(scores->figures[figure]))
            yoco_buffer_print(page, "<td>n/a");
        else
            yoco_buffer_print(page, "<td>%.1f", 100 * scores->figures[figure]);
}

static void add_table(YocoBuffer *page, const Evaluation *evaluation) {
    const YocoScores *scores = evaluation->scores;
    const YocoStrings *classes = &evaluation->dataset->classes;
    page_section(page, "COCO scores",
                 "Average precision (AP) and recall (AR) in per cent, over IoU 0.5 to 0.95 unless "
                 "named after one; s, m and l are small, medium and large objects.");
    yoco_buffer_print(page, "<p>%zu images, up to %d detections an image and class",
                      evaluation->dataset->count, scores->protocol.max_detections);
    if (scores->protocol.min_size > 0)
        yoco_buffer_print(page, ", objects from %g px", scores->protocol.min_size);
    yoco_buffer_print(page, ".</p><div class=scroll><table id=scores><tr><th>Class<th>Objects");
    for (YocoFigure figure = 0; figure < YOCO_FIGURE_COUNT; figure++)
        page_element(page, "th", yoco_figure_name(figure));
    add_row(page, "all", &scores->all);
    for (size_t c = 0; c < classes->count; c++)
        add_row(page, classes->items[c], &scores->classes[c]);
    yoco_buffer_print(page, "</table></div>");
}

static void add_curve(Chart *chart, const char *name, const YocoClassScores *scores) {
    chart_line(chart, name);
    for (int i = 0; i < YOCO_RECALL_POINTS; i++)
        chart_point(chart, i, 100 * scores->precision[i]);
}

static void add_curves(YocoBuffer *page, const Evaluation *evaluation) {
    enum { MOST_CHARTS = 9 };
    const YocoStrings *classes = &evaluation->dataset->classes;
    page_section(page, "Precision and recall",
                 "At IoU 0.5. A lower confidence finds more of the objects (recall), and fewer of "
                 "the boxes are right (precision). The area under a curve is its AP50.");
    yoco_buffer_print(page, "<div class=row>");
    Chart chart = {"Precision (%), mean of the classes", "recall (%)", .top = 100};
    add_curve(&chart, "all", &evaluation->scores->all);
    chart_draw(page, &chart);
    for (size_t c = 0, charts = 0; c < classes->count && charts < MOST_CHARTS; c++) {
        if (evaluation->scores->classes[c].objects)
            add_curve(&chart, classes->items[c], &evaluation->scores->classes[c]);
        if (chart.count == CHART_MOST_LINES || (chart.count && c + 1 == classes->count)) {
            chart.title = chart.count == 1 ? chart.lines[0].name : "By class";
            chart_draw(page, &chart);
            charts++;
        }
    }
    yoco_buffer_print(page, "</div>");
}

// ---- Pictures ----

// One image's confident detections, matched to its objects. Bit 0 of a match stands for IoU 0.5
// and objects of any size.
typedef struct {
    const YocoSample *sample;
    YocoDetections confident;
    YocoObject *objects;
    YocoOutcome *outcomes;
    size_t missed, false_alarms;
} Comparison;

static Comparison compare(const Evaluation *evaluation, size_t index) {
    YocoError error;
    Comparison result = {.sample = &evaluation->dataset->samples[index]};
    const YocoDetections *all = &evaluation->detections[index];
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].score >= YOCO_DEFAULT_CONFIDENCE)
            require(yoco_detections_add(&result.confident, all->items[i], &error), &error);
    result.objects = yoco_allocate(result.sample->label_count, sizeof(YocoObject), &error);
    result.outcomes = yoco_allocate(result.confident.count, sizeof(YocoOutcome), &error);
    require(result.objects && result.outcomes, &error);
    yoco_match_image(result.sample, &result.confident, (int)evaluation->dataset->classes.count,
                     evaluation->scores->protocol, 0, result.objects, result.outcomes);
    for (size_t i = 0; i < result.sample->label_count; i++)
        result.missed += result.objects[i].ranges & ~result.objects[i].taken & 1;
    for (size_t i = 0; i < result.confident.count; i++)
        result.false_alarms += result.outcomes[i].false_alarms & 1;
    return result;
}

static void comparison_free(Comparison *comparison) {
    free(comparison->confident.items);
    free(comparison->objects);
    free(comparison->outcomes);
}

static void add_pair(YocoBuffer *page, const Evaluation *evaluation, size_t index) {
    Comparison pair = compare(evaluation, index);
    const YocoSample *sample = pair.sample;
    char *const *names = evaluation->dataset->classes.items;
    yoco_buffer_print(page, "\n<figure><div class=pair>");
    View truth = view_begin(page, sample->path, sample->width, sample->height, SIDE);
    for (const YocoObject *o = pair.objects; o < pair.objects + sample->label_count; o++)
        view_box(&truth, o->label.box,
                 !(o->ranges & 1) ? IGNORED
                 : o->taken & 1   ? RIGHT
                                  : MISSED,
                 names[o->label.class_index], NAN);
    view_end(&truth);
    View found = view_repeat(&truth);
    for (const YocoOutcome *o = pair.outcomes; o < pair.outcomes + pair.confident.count; o++)
        if (o->class_index >= 0)
            view_box(&found, pair.confident.items[o->order].box,
                     o->hits & 1           ? RIGHT
                     : o->false_alarms & 1 ? FALSE_ALARM
                                           : IGNORED,
                     names[o->class_index], o->score);
    view_end(&found);
    yoco_buffer_print(page, "</div><figcaption>");
    page_element(page, "b", yoco_path_name(sample->path));
    yoco_buffer_print(page, " objects: %zu, missed: %zu, false alarms: %zu</figcaption></figure>",
                      sample->label_count, pair.missed, pair.false_alarms);
    comparison_free(&pair);
}

static void add_examples(YocoBuffer *page, const Evaluation *evaluation) {
    page_section(page, "Truth beside prediction",
                 "Images from across the set. Left: the labels. Right: the detections from a "
                 "confidence of 0.25, matched at IoU 0.5. Point at a box for its class and score.");
    yoco_buffer_print(page, "<p>");
    page_key(page, RIGHT, "matched");
    page_key(page, MISSED, "missed");
    page_key(page, FALSE_ALARM, "false alarm");
    page_key(page, IGNORED, "does not count");
    yoco_buffer_print(page, "</p><div class=row>");
    size_t count = evaluation->dataset->count, shown = YOCO_MIN(count, EXAMPLES);
    for (size_t i = 0; i < shown; i++)
        add_pair(page, evaluation, yoco_share(count, shown, i).first);
    yoco_buffer_print(page, "</div>");
}

static void add_worst(YocoBuffer *page, const Evaluation *evaluation) {
    struct {
        size_t index, mistakes;
    } worst[EXAMPLES + 1] = {{0}}; // in order, with a spare place to push the least into
    for (size_t i = 0; i < evaluation->dataset->count; i++) {
        Comparison comparison = compare(evaluation, i);
        size_t mistakes = comparison.missed + comparison.false_alarms, place = EXAMPLES;
        comparison_free(&comparison);
        for (; place > 0 && worst[place - 1].mistakes < mistakes; place--)
            worst[place] = worst[place - 1];
        worst[place].index = i;
        worst[place].mistakes = mistakes;
    }
    page_section(page, "The worst misses",
                 worst[0].mistakes ? "The images with the most misses and false alarms."
                                   : "Nothing was missed, and there was no false alarm.");
    yoco_buffer_print(page, "<div class=row id=worst>");
    for (int i = 0; i < EXAMPLES && worst[i].mistakes; i++)
        add_pair(page, evaluation, worst[i].index);
    yoco_buffer_print(page, "</div>");
}

void page_evaluation(YocoBuffer *page, const Evaluation *evaluation) {
    add_table(page, evaluation);
    add_curves(page, evaluation);
    add_examples(page, evaluation);
    add_worst(page, evaluation);
}

void write_evaluation_report(const char *path, const Evaluation *evaluation) {
    YocoBuffer page = page_begin("eval", "Evaluation");
    const YocoClassScores *all = &evaluation->scores->all;
    yoco_buffer_print(&page, "<div class=facts>");
    page_fact(&page, "images", "%zu", evaluation->dataset->count);
    page_fact(&page, "objects", "%zu", all->objects);
    for (YocoFigure figure = YOCO_AP; all->objects && figure <= YOCO_AP75; figure++)
        page_fact(&page, yoco_figure_name(figure), "%.1f", 100 * all->figures[figure]);
    yoco_buffer_print(&page, "</div>");
    page_evaluation(&page, evaluation);
    page_finish(&page, path);
}
