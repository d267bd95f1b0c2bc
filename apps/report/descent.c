#include "apps/report/descent.h"

#include <math.h>

#include "apps/page/page.h"
#include "apps/page/view.h"

// The frames share a budget of pixels and boxes, so a longer descent gets smaller pictures.
enum { MOST_FRAMES = 2000, MOST_PIXELS = 12000000, MOST_BOXES = 60000, LARGEST_SIDE = 600 };
static const char SITE[] = "#2fe06b", RUNNER_UP[] = "#ffffff", UNSEEN[] = "#b44cff";

const char *const verdict_names[VERDICTS] = {"safe", "no safe site", "unusable"};

static const char PLAYER[] =
    "<script>\n"
    "const figures = document.querySelectorAll('#frames figure');\n"
    "const slider = document.getElementById('slider'), play = document.getElementById('play');\n"
    "let timer = 0;\n"
    "function show() { figures.forEach((figure, i) => figure.hidden = i != slider.value); }\n"
    "function pause() { clearInterval(timer); timer = 0; play.textContent = 'Play'; }\n"
    "slider.oninput = () => { pause(); show(); };\n"
    "play.onclick = () => {\n"
    "  if (timer) return pause();\n"
    "  if (slider.value == slider.max) slider.value = 0;\n"
    "  show();\n"
    "  play.textContent = 'Pause';\n"
    "  timer = setInterval(() => {\n"
    "    slider.stepUp();\n"
    "    show();\n"
    "    if (slider.value == slider.max) pause();\n"
    "  }, 200);\n"
    "};\n"
    "show();\n"
    "</script>";

// A bar along each run of unseen cells, in rows no finer than the picture can show.
static void shade_unseen(YocoBuffer *page, const YocoHazardMap *map, int side) {
    int step = YOCO_DIVIDE_UP(YOCO_MAX(map->rows, map->columns) * YOCO_CELL, side);
    yoco_buffer_print(page, "<path fill=%s opacity=0.4 transform=scale(%d) d=\"", UNSEEN,
                      YOCO_CELL);
    for (int row = 0; row < map->rows; row += step)
        for (int column = 0; column < map->columns; column += step) {
            int start = column;
            while (column < map->columns && yoco_cell(map, row, column)->unseen)
                column += step;
            if (column > start)
                yoco_buffer_print(page, "M%d %dH%dv%dH%d", start, row, column, step, start);
        }
    yoco_buffer_print(page, "\"/>");
}

static void draw_sites(YocoBuffer *page, const YocoLander *lander) {
    for (int i = 0; i < lander->site_count; i++) {
        YocoSite site = lander->sites[i];
        yoco_buffer_print(page,
                          "<circle cx=%g cy=%g r=%g color=%s %s><title>choice %d: risk %.2f</title>"
                          "</circle>",
                          site.x, site.y, lander->radius, i ? RUNNER_UP : SITE,
                          i ? "stroke-dasharray=4 " : "style=stroke-width:4 ", i + 1, site.risk);
    }
}

static void add_caption(YocoBuffer *page, size_t index, const Frame *frame,
                        const YocoLander *lander) {
    yoco_buffer_print(page, "<figcaption><b style=\"font-size:18px;color:%s\">%s",
                      frame->verdict == SAFE ? "#178a4c" : "#d12f2f",
                      verdict_names[frame->verdict]);
    if (frame->verdict == SAFE)
        yoco_buffer_print(page, " at %g, %g", lander->sites[0].x, lander->sites[0].y);
    yoco_buffer_print(page, "</b> ");
    if (frame->reason)
        page_text(page, frame->reason);
    else
        yoco_buffer_print(page, "hazards: %zu, ground seen: %.0f%%", lander->hazards.count,
                          100 * lander->map.seen);
    if (!frame->reason && !isnan(lander->sun_used))
        yoco_buffer_print(page, ", sun: %.0f&deg;", lander->sun_used);
    yoco_buffer_print(page, "<br>Frame %zu, ", index);
    page_text(page, yoco_path_name(frame->path));
    yoco_buffer_print(page, ": %.1f ms</figcaption>", frame->milliseconds);
}

void descent_report_add(DescentReport *report, const Frame *frame, const YocoLander *lander) {
    size_t index = report->added++, planned = YOCO_MIN(report->expected, MOST_FRAMES);
    if (index % YOCO_DIVIDE_UP(report->expected, planned))
        return;
    if (!report->shown++)
        chart_line(&report->latency, "");
    chart_point(&report->latency, (double)index, frame->milliseconds);

    YocoBuffer *page = &report->figures;
    int side = (int)fmin(sqrt((double)MOST_PIXELS / (double)planned), LARGEST_SIDE);
    yoco_buffer_print(page, "\n<figure%s>", index ? " hidden" : "");
    add_caption(page, index, frame, lander);
    if (frame->width) {
        View view = view_begin(page, frame->path, frame->width, frame->height, side);
        view.most_boxes = YOCO_MIN(view.most_boxes, MOST_BOXES / planned);
        if (!frame->reason)
            shade_unseen(page, &lander->map, side);
        for (size_t i = 0; i < lander->hazards.count; i++) {
            const YocoDetection *hazard = &lander->hazards.items[i];
            view_box(&view, hazard->box, class_css(hazard->class_index).text,
                     lander->network->description->classes.items[hazard->class_index],
                     hazard->score);
        }
        draw_sites(page, lander);
        view_end(&view);
    }
    yoco_buffer_print(page, "</figure>");
}

void descent_report_finish(DescentReport *report, const DescentSummary *summary, const char *path) {
    YocoBuffer page = page_begin("land", "Descent");
    yoco_buffer_print(&page, "<div class=facts>");
    page_fact(&page, "frames", "%zu", summary->frames);
    for (int verdict = 0; verdict < VERDICTS; verdict++)
        page_fact(&page, verdict_names[verdict], "%zu", summary->verdicts[verdict]);
    page_fact(&page, "frames a second", "%.1f", summary->frames_a_second);
    page_fact(&page, "median latency", "%.1f ms", summary->median);
    page_fact(&page, "99th percentile", "%.1f ms", summary->percentile_99);
    yoco_buffer_print(&page, "</div><p>");
    page_key(&page, SITE, "the site (runners-up are dashed)");
    page_key(&page, UNSEEN, "unseen ground");
    yoco_buffer_print(
        &page,
        ". Boxes are hazards: point at one for its class.</p>"
        "<p class=pair><button id=play style=width:6em>Play</button><input id=slider "
        "type=range aria-label=Frame style=flex:1 value=0 max=%zu></p><div class=row>",
        report->shown - 1);
    page_part(&page, "<div id=frames>", &report->figures, "</div>");
    report->latency.title = "Latency (ms), from opening the file to the choice of site";
    report->latency.x_name = "frame";
    chart_draw(&page, &report->latency);
    yoco_buffer_print(&page, "</div>\n%s", PLAYER);
    page_finish(&page, path);
}
