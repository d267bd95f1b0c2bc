// yoco detect: boxes for each image, as lines of text, JSON, CSV, YOLO labels, pictures and a page.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "apps/files/networks.h"
#include "apps/files/output_names.h"
#include "apps/files/pictures.h"
#include "apps/files/read_ahead.h"
#include "apps/page/page.h"
#include "apps/report/detections.h"
#include "apps/terminal/profile.h"
#include "apps/terminal/progress.h"

typedef struct {
    const char *model, *out, *json, *csv, *labels;
    double confidence, overlap, sun;
    int most, tile;
    bool profile;
} Flags;

// A picture that is still to be drawn.
typedef struct {
    size_t index;
    YocoDetections found;
    bool written;
    YocoError error;
} Drawing;

typedef struct {
    Flags flags;
    YocoStrings images, stems; // stems name each image's own output files
    int64_t *ids;
    YocoDetector detector;
    YocoBuffer json, csv;
    Drawing drawings[READ_AHEAD_MOST];
    size_t drawing_count;
    char *report_path;
    DetectionReport report;
    Profile profile;
} Job;

static bool is_standard_output(const char *path) {
    return path && strcmp(path, "-") == 0;
}

static void print_lines(const YocoResult *result) {
    const YocoDetections *found = result->detections;
    printf("%s: %zu found\n", result->file_name, found->count);
    for (size_t i = 0; i < found->count; i++) {
        YocoBox box = found->items[i].box;
        printf("  %s %.2f at %.0f,%.0f size %.0fx%.0f\n",
               result->classes->items[found->items[i].class_index], found->items[i].score, box.x,
               box.y, box.width, box.height);
    }
}

static void draw(void *context, size_t item, int worker) {
    enum { LONGEST_SIDE = 4096 };
    (void)worker;
    Job *job = context;
    Drawing *drawing = &job->drawings[item];
    Preview preview;
    drawing->written =
        preview_read(job->images.items[drawing->index], LONGEST_SIDE, &preview, &drawing->error);
    if (!drawing->written)
        return;
    preview_draw(&preview, &drawing->found, &job->detector.network->description->classes);
    char *path = output_path(job->flags.out, job->stems.items[drawing->index], ".png");
    drawing->written = yoco_png_write(path, &preview.canvas, &drawing->error);
    yoco_image_free(&preview.canvas);
    free(path);
}

static void finish_drawings(Job *job, YocoPool *pool) {
    yoco_parallel_for(pool, job->drawing_count, draw, job);
    for (size_t i = 0; i < job->drawing_count; i++) {
        require(job->drawings[i].written, &job->drawings[i].error);
        free(job->drawings[i].found.items);
    }
    job->drawing_count = 0;
}

static void add_picture(Job *job, size_t index, const YocoResult *result) {
    char *path = output_path(job->flags.out, job->stems.items[index], ".png");
    detection_report_add(&job->report, job->images.items[index], yoco_path_name(path), result);
    free(path);
    job->drawings[job->drawing_count++] = (Drawing){index, .found = job->detector.found};
    job->detector.found = (YocoDetections){0}; // the drawing owns them now
}

// The file's own name, unless another input shares that.
static const char *reported_name(const Job *job, size_t index) {
    const char *path = job->images.items[index], *name = yoco_path_name(path);
    return strcmp(name, job->stems.items[index]) == 0 ? name : path;
}

static void put_out(Job *job, size_t index) {
    const Flags *flags = &job->flags;
    const YocoDetector *detector = &job->detector;
    YocoResult result = {job->images.items[index],
                         job->ids[index],
                         detector->width,
                         detector->height,
                         &detector->network->description->classes,
                         &detector->found};
    if (!is_standard_output(flags->json) && !is_standard_output(flags->csv))
        print_lines(&result);
    if (detector->dropped)
        say("%s: --max-det dropped %zu more", result.file_name, detector->dropped);
    result.file_name = reported_name(job, index);
    if (flags->json)
        yoco_results_json_add(&job->json, &result);
    if (flags->csv)
        yoco_results_csv_add(&job->csv, &result);
    if (flags->labels) {
        YocoBuffer text = {0};
        yoco_results_yolo_text(&text, &result);
        char *path = output_path(flags->labels, job->stems.items[index], ".txt");
        write_result(path, &text);
        free(path);
    }
    if (flags->out)
        add_picture(job, index, &result);
}

// Exits if an image's own output file is in `folder` already.
static void refuse_to_replace(const Job *job, const char *folder, const char *extension,
                              const char *reason) {
    for (size_t i = 0; i < job->stems.count; i++) {
        char *path = output_path(folder, job->stems.items[i], extension);
        if (yoco_path_exists(path))
            fail("%s exists, and %s", path, reason);
        free(path);
    }
}

// Before any work, so that a mistake costs neither time nor files.
static void prepare_outputs(Job *job) {
    YocoError error;
    const Flags *flags = &job->flags;
    for (size_t i = 0; i <= job->images.count; i++) {
        const char *input = i < job->images.count ? job->images.items[i] : flags->model;
        refuse_to_overwrite(input, flags->json);
        refuse_to_overwrite(input, flags->csv);
    }
    if (flags->out) {
        job->report_path = page_path(flags->out, "detect");
        create_output_folder(flags->out, &job->images);
        if (!yoco_path_exists(job->report_path)) // then these are not our drawings
            refuse_to_replace(job, flags->out, ".png", "would be lost: choose another --out");
    }
    if (flags->labels) { // these could be someone's true labels
        refuse_to_replace(job, flags->labels, ".txt", "--labels never replaces a label file");
        require(yoco_folder_create(flags->labels, &error), &error);
    }
    check_result_file("--json", flags->json, "[");
    check_result_file("--csv", flags->csv, "file,class,score,");
    if (flags->out)
        job->report = detection_report_begin(&job->detector.network->description->classes,
                                             job->images.count, job->report_path);
}

static bool detect_one(Job *job, size_t index, const ReadImage *image, Progress *progress) {
    YocoError error;
    double sun = job->flags.sun;
    bool ok = image->is_read
                  ? yoco_detect_picture(&job->detector, &image->picture, sun, &error)
                  : yoco_detect_file(&job->detector, job->images.items[index], sun, &error);
    double detected = yoco_seconds();
    progress_clear(progress);
    if (ok)
        put_out(job, index);
    else
        say("%s", error.message);
    if (!ok && job->flags.out)
        detection_report_add_failure(&job->report, error.message);
    if (!image->is_read) // large pictures are drawn one at a time, to bound the memory
        finish_drawings(job, NULL);
    profile_add(&job->profile, "writing results", yoco_seconds() - detected);
    progress_update(progress, index + 1, "");
    return ok;
}

// Files are decoded and drawn one to a thread; in between, all threads share each network pass.
// One unreadable image does not stop the others. Returns how many there were.
static size_t detect_all(Job *job, YocoPool *pool) {
    size_t failures = 0;
    Progress progress = progress_begin("images", 0, job->images.count);
    ReadAhead batch = {&job->images,
                       yoco_reading(job->detector.network->description, ignores_exif()),
                       .pool = pool};
    double start = yoco_seconds();
    while (read_ahead_next(&batch)) {
        profile_add(&job->profile, "reading images", yoco_seconds() - start);
        for (size_t i = 0; i < batch.count; i++)
            failures += !detect_one(job, batch.first + i, &batch.images[i], &progress);
        double detected = yoco_seconds();
        finish_drawings(job, pool);
        start = yoco_seconds();
        profile_add(&job->profile, "writing results", start - detected);
    }
    progress_clear(&progress);
    return failures;
}

static void print_profile(Job *job, double seconds) {
    const YocoPlan *plan;
    for (int i = 0; (plan = yoco_model_network_plan(job->detector.network, i)); i++)
        profile_add_plan(&job->profile, plan);
    profile_add(&job->profile, "reading images", job->detector.reading_seconds);
    profile_print(&job->profile, seconds);
}

static int run(int count, char **words) {
    Job job = {.flags = {.confidence = YOCO_DEFAULT_CONFIDENCE, .sun = NAN}};
    Flags *flags = &job.flags;
    const Option options[] = {
        MODEL_FLAG(flags->model),
        {"--out", "DIR", "write report.html, and copies of the images with their boxes",
         .text = &flags->out},
        {"--json", "FILE", "write COCO results", .text = &flags->json},
        {"--csv", "FILE", "write a table", .text = &flags->csv},
        {"--labels", "DIR", "write YOLO text, a file an image", .text = &flags->labels},
        {"--conf", "P", "the least score to report (default 0.25)", .number = &flags->confidence,
         .maximum = 1},
        {"--max-det", "N", "the most detections an image (default: no limit)",
         .integer = &flags->most, .minimum = 1, .maximum = 1e9},
        SUN_FLAG(flags->sun),
        TILE_FLAG(flags->tile),
        OVERLAP_FLAG(flags->overlap),
        {"--profile", NULL, "print where the time went", .flag = &flags->profile},
        {0}};
    Invocation invocation = command_begin(&detect_command, options, count, words);
    if (flags->json && flags->csv && strcmp(flags->json, flags->csv) == 0)
        fail_usage("--json and --csv cannot both go to %s", flags->json);
    double start = yoco_seconds();
    YocoError error;
    size_t failures = 0;
    for (size_t i = 0; i < invocation.arguments.count; i++)
        if (!yoco_list_images(invocation.arguments.items[i], &job.images, &error)) {
            say("%s", error.message);
            failures++;
        }
    if (!job.images.count && failures)
        _Exit(EXIT_FAILURE);
    OpenNetwork open = open_network(flags->model, &invocation.cpu);
    job.detector = (YocoDetector){
        open.network,        flags->confidence,         (size_t)flags->most,
        .tile = flags->tile, .overlap = flags->overlap, .ignores_exif = ignores_exif()};
    job.stems = distinct_names(&job.images);
    job.ids = yoco_image_ids(job.images.items, job.images.count, &error);
    require(job.ids, &error);
    prepare_outputs(&job);
    profile_add(&job.profile, "starting", yoco_seconds() - start);

    failures += detect_all(&job, invocation.cpu.pool);
    if (flags->json) {
        yoco_results_json_end(&job.json);
        write_result(flags->json, &job.json);
    }
    if (flags->csv)
        write_result(flags->csv, &job.csv);
    if (flags->out)
        detection_report_finish(&job.report, job.report_path);
    if (flags->profile)
        print_profile(&job, yoco_seconds() - start);

    free(job.profile.rows);
    free(job.report_path);
    free(job.ids);
    yoco_strings_free(&job.images);
    yoco_strings_free(&job.stems);
    yoco_detector_free(&job.detector);
    close_network(&open);
    command_end(&invocation);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

const Command detect_command = {"detect",
                                "Find objects in images.",
                                "[--model FILE] IMAGES... [--out DIR] [--json FILE] [FLAGS]",
                                "yoco detect photos --out found --sun 270",
                                1,
                                -1,
                                run};
