// yoco simulate: writes simulated scenes as a data set, several at a time.
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "apps/command.h"
#include "apps/files/output_names.h"
#include "apps/terminal/progress.h"
#include "data/simulator/simulator.h"

// Six digits keep the files' names in the order of their numbers.
enum { MOST_IMAGES = 1000000, BATCH = 64 };

typedef struct {
    YocoScene scene;
    bool written;
    YocoError error;
} Outcome;

typedef struct {
    const char *folder;
    YocoSimulator *simulators[YOCO_MAX_THREADS]; // one for each worker
    size_t first;                                // the batch's first image
    Outcome *outcomes;                           // of the batch
} Job;

static bool write_labels(const char *path, const YocoScene *scene, YocoError *error) {
    YocoBuffer text = {0};
    double size = scene->image.width;
    for (size_t i = 0; i < scene->label_count; i++) {
        YocoBox box = scene->labels[i].box;
        yoco_buffer_print(&text, "%d %.6f %.6f %.6f %.6f\n", scene->labels[i].class_index,
                          (box.x + box.width / 2) / size, (box.y + box.height / 2) / size,
                          box.width / size, box.height / size);
    }
    bool written = yoco_file_write(path, &text, error);
    yoco_buffer_free(&text);
    return written;
}

// Labels go first, so that an interrupted run leaves no image that seems to be empty.
static void make_scene(void *context, size_t item, int worker) {
    Job *job = context;
    Outcome *outcome = &job->outcomes[item];
    YocoError *error = &outcome->error;
    size_t index = job->first + item;
    char *labels = yoco_format(error, "%s/labels/%06zu.txt", job->folder, index);
    char *image = yoco_format(error, "%s/images/%06zu.png", job->folder, index);
    outcome->written =
        labels && image &&
        yoco_simulator_render(job->simulators[worker], index, &outcome->scene, error) &&
        write_labels(labels, &outcome->scene, error) &&
        yoco_png_write(image, &outcome->scene.image, error);
    free(labels);
    free(image);
}

static void write_in(const char *folder, const char *name, YocoBuffer *contents) {
    char *path = path_in(folder, name);
    write_result(path, contents);
    free(path);
}

static void begin_data_set(const char *folder) {
    YocoError error;
    YocoStrings entries = {0};
    require(yoco_folder_create(folder, &error) && yoco_folder_list(folder, &entries, &error),
            &error);
    size_t entry_count = entries.count;
    yoco_strings_free(&entries);
    if (entry_count > 0)
        fail("%s: the folder is not empty; give --out a new or empty one", folder);
    for (int i = 0; i < 2; i++) {
        char *path = path_in(folder, i ? "labels" : "images");
        require(yoco_folder_create(path, &error), &error);
        free(path);
    }
    YocoBuffer classes = {0};
    for (int i = 0; i < YOCO_TERRAIN_CLASSES; i++)
        yoco_buffer_print(&classes, "%s\n", yoco_terrain_classes[i]);
    write_in(folder, "classes.txt", &classes);
}

static void add_row(YocoBuffer *table, size_t index, const YocoScene *scene) {
    const YocoCamera *camera = &scene->camera;
    yoco_buffer_print(table, "%06zu.png,%.2f,%.2f,%.2f,%.2f,%.2f,%.2f,%.2f,%.2f,%.4f\n", index,
                      scene->sun, scene->sun_elevation, scene->altitude, camera->tilt,
                      camera->heading, camera->field_of_view, camera->x, camera->y, camera->scale);
}

// Returns the number of boxes.
static size_t make_scenes(Job *job, YocoPool *pool, size_t count, size_t batch) {
    YocoBuffer table = {0};
    yoco_buffer_print(&table, "file,sun,sun_elevation,altitude,tilt,heading,field_of_view,"
                              "ground_x,ground_y,pixel_size\n");
    Progress progress = progress_begin("images", 0, count);
    size_t boxes = 0;
    for (job->first = 0; job->first < count; job->first += batch) {
        size_t items = YOCO_MIN(batch, count - job->first);
        yoco_parallel_for(pool, items, make_scene, job);
        for (size_t i = 0; i < items; i++) {
            if (!job->outcomes[i].written) {
                progress_clear(&progress);
                fail("%s", job->outcomes[i].error.message);
            }
            add_row(&table, job->first + i, &job->outcomes[i].scene);
            boxes += job->outcomes[i].scene.label_count;
        }
        progress_update(&progress, job->first + items, "");
    }
    progress_clear(&progress);
    write_in(job->folder, "scenes.csv", &table);
    return boxes;
}

// Large scenes on many cores could fill the memory, so they may get fewer threads.
static void simulate(const YocoSimulation *simulation, YocoCpu cpu, const char *folder, int count) {
    YocoError error;
    uint64_t pixels = (uint64_t)simulation->size * simulation->size;
    int offered = yoco_pool_threads(cpu.pool), wanted = YOCO_MIN(offered, count);
    uint64_t fit = yoco_memory_size(wanted) / 2 / (pixels * YOCO_SIMULATOR_BYTES_PER_PIXEL);
    int threads = (int)YOCO_CLAMP(fit, 1, (uint64_t)wanted);
    YocoPool *pool = threads == offered ? cpu.pool : yoco_pool_create(threads, &error);
    require(threads == offered || pool, &error);
    size_t batch = (size_t)threads * (simulation->size > 1024 ? 2 : BATCH);
    Job job = {.folder = folder, .outcomes = yoco_allocate(batch, sizeof(Outcome), &error)};
    require(job.outcomes != NULL, &error);
    for (int i = 0; i < threads; i++) {
        job.simulators[i] = yoco_simulator_create(simulation, cpu.isa, &error);
        require(job.simulators[i] != NULL, &error);
    }
    size_t boxes = make_scenes(&job, pool, (size_t)count, batch);
    say("wrote %d image%s and %zu box%s to %s", count, count == 1 ? "" : "s", boxes,
        boxes == 1 ? "" : "es", folder);
    for (int i = 0; i < threads; i++)
        yoco_simulator_free(job.simulators[i]);
    free(job.outcomes);
    if (pool != cpu.pool)
        yoco_pool_free(pool);
}

static int run(int word_count, char **words) {
    const char *folder = NULL, *world = "mars", *look = "normal";
    int count = 0, size = 416, seed = 0;
    double sun = NAN;
    bool descent = false;
    const Option options[] = {
        {"--out", "DIR", "a new or empty folder for the data set", .text = &folder,
         .required = true},
        {"--count", "N", "how many images", .integer = &count, .minimum = 1, .maximum = MOST_IMAGES,
         .required = true},
        {"--size", "PX", "their width and height (default 416)", .integer = &size,
         .minimum = YOCO_SCENE_SMALLEST, .maximum = YOCO_SCENE_LARGEST},
        {"--seed", "S", "the same seed gives the same images (default 0)", .integer = &seed,
         .maximum = INT_MAX},
        {"--world", "mars|moon|both", "whose terrain (default mars); both is one sixth Moon",
         .text = &world},
        {"--sun", "DEG", "keep the sun within 45 degrees of this (default: anywhere)",
         .number = &sun, .minimum = -360, .maximum = 360},
        {"--look", "normal|clean|faded",
         "varied cameras (default), a perfect one, or that one faded", .text = &look},
        {"--descent", NULL, "the frames of one descent over one terrain", .flag = &descent},
        {0}};
    Invocation invocation = command_begin(&simulate_command, options, word_count, words);
    YocoSimulation simulation = {.seed = (uint64_t)seed,
                                 .size = size,
                                 .moon = strcmp(world, "moon") == 0,
                                 .mixed = strcmp(world, "both") == 0,
                                 .has_sun = !isnan(sun),
                                 .sun = sun,
                                 .look = strcmp(look, "faded") == 0   ? YOCO_LOOK_FADED
                                         : strcmp(look, "clean") == 0 ? YOCO_LOOK_CLEAN
                                                                      : YOCO_LOOK_NORMAL,
                                 .descent_frames = descent ? count : 0};
    begin_data_set(folder);
    simulate(&simulation, invocation.cpu, folder, count);
    command_end(&invocation);
    return EXIT_SUCCESS;
}

const Command simulate_command = {"simulate",
                                  "Make a labelled data set of simulated terrain.",
                                  "--out DIR --count N [FLAGS]",
                                  "yoco simulate --out simulated --count 1000",
                                  0,
                                  0,
                                  run};
