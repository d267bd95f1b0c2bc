// yoco land: a landing site for each frame of a descent, as lines of text, JSON and a page.
#include <math.h>
#include <stdio.h>

#include "apps/files/networks.h"
#include "apps/files/output_names.h"
#include "apps/page/page.h"
#include "apps/report/descent.h"
#include "data/text/json.h"

enum { LONGEST_SIDE = 4096 };

static bool read_frame(const char *path, YocoReading reading, YocoPicture *picture,
                       YocoError *error) {
    int width, height;
    if (!yoco_image_read_size(path, &width, &height, error))
        return false;
    if (width > LONGEST_SIDE || height > LONGEST_SIDE)
        return YOCO_FAIL(error, "%s: %d x %d pixels: the limit for a frame's side is %d", path,
                         width, height, LONGEST_SIDE);
    return yoco_picture_read(path, reading, picture, error);
}

// Frames are taken one at a time, as a camera would give them, so the latency is a real one.
// An unreadable frame is unusable, and its reason points into `error`.
static Frame look_at(const char *path, YocoLander *lander, YocoError *error) {
    double start = yoco_seconds();
    Frame frame = {path, .verdict = UNUSABLE, .reason = error->message};
    YocoPicture picture;
    if (read_frame(path, yoco_reading(lander->network->description, ignores_exif()), &picture,
                   error)) {
        require(yoco_lander_look(lander, &picture, error), error);
        frame.width = picture.width;
        frame.height = picture.height;
        frame.reason = lander->map.problem;
        frame.verdict = frame.reason ? UNUSABLE : lander->site_count ? SAFE : NO_SAFE_SITE;
        yoco_picture_free(&picture);
    }
    frame.milliseconds = 1000 * (yoco_seconds() - start);
    return frame;
}

static void print_line(const Frame *frame, const YocoLander *lander) {
    printf("%s: %s", frame->path, verdict_names[frame->verdict]);
    if (frame->verdict == SAFE)
        printf(" at %g,%g, clear for %.0f px", lander->sites[0].x, lander->sites[0].y,
               floor(lander->sites[0].clearance));
    if (frame->reason)
        printf(" (%s)", frame->width ? frame->reason : "unreadable");
    printf("\n");
}

// ---- landing.json ----

static void write_sites(YocoBuffer *json, const YocoSite *sites, int count) {
    for (int i = 0; i < count; i++)
        yoco_buffer_print(json, "%s{\"x\": %g, \"y\": %g, \"clearance\": %.1f, \"risk\": %.3f}",
                          i ? ", " : "", sites[i].x, sites[i].y, sites[i].clearance, sites[i].risk);
}

static void write_findings(YocoBuffer *json, const YocoLander *lander) {
    yoco_buffer_print(json, "\"sun\": ");
    yoco_json_write_number(json, lander->sun_used);
    yoco_buffer_print(json, ", \"seen\": %.3f,\n   \"site\": %s", lander->map.seen,
                      lander->site_count ? "" : "null");
    write_sites(json, lander->sites, YOCO_MIN(lander->site_count, 1));
    yoco_buffer_print(json, ", \"runners_up\": [");
    write_sites(json, lander->sites + 1, lander->site_count - 1);
    yoco_buffer_print(json, "],\n   \"hazards\": [");
    for (size_t i = 0; i < lander->hazards.count; i++) {
        const YocoDetection *hazard = &lander->hazards.items[i];
        yoco_buffer_print(json, "%s{\"category_name\": ", i ? ", " : "");
        yoco_json_write_string(json,
                               lander->network->description->classes.items[hazard->class_index]);
        yoco_buffer_print(json, ", \"bbox\": [%.2f, %.2f, %.2f, %.2f], \"score\": %.3f}",
                          hazard->box.x, hazard->box.y, hazard->box.width, hazard->box.height,
                          hazard->score);
    }
    yoco_buffer_print(json, "]");
}

static void write_frame(YocoBuffer *json, const Frame *frame, const YocoLander *lander) {
    yoco_buffer_print(json, "\n  {\"file_name\": ");
    yoco_json_write_string(json, yoco_path_name(frame->path));
    yoco_buffer_print(json, ", \"status\": \"%s\", \"reason\": %s", verdict_names[frame->verdict],
                      frame->reason ? "" : "null");
    if (frame->reason)
        yoco_json_write_string(json, frame->reason);
    yoco_buffer_print(json, ", \"latency_ms\": %.2f, ", frame->milliseconds);
    write_findings(json, frame->reason ? &(YocoLander){.sun_used = NAN} : lander);
    yoco_buffer_print(json, "}");
}

static void write_summary(YocoBuffer *json, const DescentSummary *summary) {
    yoco_buffer_print(
        json,
        "\n ],\n \"summary\": {\"frames\": %zu, \"safe\": %zu, \"no_safe_site\": %zu, "
        "\"unusable\": %zu, \"frames_per_second\": %.1f,\n"
        "  \"latency_ms\": {\"median\": %.2f, \"p99\": %.2f, \"max\": %.2f}}}\n",
        summary->frames, summary->verdicts[SAFE], summary->verdicts[NO_SAFE_SITE],
        summary->verdicts[UNUSABLE], summary->frames_a_second, summary->median,
        summary->percentile_99, summary->worst);
}

// ---- The descent ----

static int by_value(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

// A percentile is the least latency that so many of the frames keep to.
static void summarise_latencies(DescentSummary *summary, double *milliseconds) {
    size_t count = summary->frames;
    double total = 1e-9;
    for (size_t i = 0; i < count; i++)
        total += milliseconds[i];
    qsort(milliseconds, count, sizeof(double), by_value);
    summary->frames_a_second = 1000 * (double)count / total;
    summary->median = milliseconds[(count - 1) / 2];
    summary->percentile_99 = milliseconds[count - 1 - count / 100];
    summary->worst = milliseconds[count - 1];
}

// Returns whether every frame could be read.
static bool descend(YocoLander *lander, const YocoStrings *paths, const char *json_path,
                    const char *report_path) {
    YocoError error;
    double *milliseconds = yoco_allocate(paths->count, sizeof(double), &error);
    require(milliseconds, &error);
    DescentSummary summary = {.frames = paths->count};
    DescentReport report = {.expected = paths->count};
    YocoBuffer json = {0};
    yoco_buffer_print(&json, "{\"radius\": %g, \"confidence\": %g,\n \"frames\": [", lander->radius,
                      lander->confidence);
    bool all_read = true;
    for (size_t i = 0; i < paths->count; i++) {
        Frame frame = look_at(paths->items[i], lander, &error);
        if (!frame.width)
            say("%s", frame.reason);
        all_read &= frame.width != 0;
        milliseconds[i] = frame.milliseconds;
        summary.verdicts[frame.verdict]++;
        print_line(&frame, lander);
        yoco_buffer_print(&json, "%s", i ? "," : "");
        write_frame(&json, &frame, lander);
        descent_report_add(&report, &frame, lander);
    }
    summarise_latencies(&summary, milliseconds);
    free(milliseconds);
    write_summary(&json, &summary);
    write_result(json_path, &json);
    descent_report_finish(&report, &summary, report_path);
    say("a safe site in %zu of %zu frames; %.1f frames a second, 99th percentile %.1f ms; see %s",
        summary.verdicts[SAFE], summary.frames, summary.frames_a_second, summary.percentile_99,
        report_path);
    return all_read;
}

static int run(int count, char **words) {
    const char *model = NULL, *out = NULL;
    YocoLander lander = {NULL, YOCO_DEFAULT_RADIUS, YOCO_DEFAULT_CONFIDENCE, .sun = NAN};
    const Option options[] = {
        MODEL_FLAG(model),
        {"--out", "DIR", "for landing.json and report.html", .text = &out, .required = true},
        {"--radius", "PX", "of the clear ground that a site needs (default 20)",
         .number = &lander.radius, .minimum = 1, .maximum = LONGEST_SIDE},
        {"--conf", "P", "the least score of a hazard (default 0.25)", .number = &lander.confidence,
         .maximum = 1},
        SUN_FLAG(lander.sun),
        {0}};
    Invocation invocation = command_begin(&land_command, options, count, words);
    YocoError error;
    YocoStrings paths = {0};
    for (size_t i = 0; i < invocation.arguments.count; i++)
        require(yoco_list_images(invocation.arguments.items[i], &paths, &error), &error);
    OpenNetwork open = open_network(model, &invocation.cpu);
    lander.network = open.network;
    char *report_path = page_path(out, "land"), *json_path = output_path(out, "landing", ".json");
    for (size_t i = 0; i <= paths.count; i++)
        refuse_to_overwrite(i < paths.count ? paths.items[i] : model, json_path);
    require(yoco_folder_create(out, &error), &error);

    bool all_read = descend(&lander, &paths, json_path, report_path);

    free(json_path);
    free(report_path);
    yoco_strings_free(&paths);
    yoco_lander_free(&lander);
    close_network(&open);
    command_end(&invocation);
    return all_read ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command land_command = {"land",
                              "Choose a safe landing site in each frame of a descent.",
                              "[--model FILE] FRAMES... --out DIR [--radius PX] [--sun DEG]",
                              "yoco land descent --out landing --radius 24",
                              1,
                              -1,
                              run};
