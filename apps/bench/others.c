// Everything but the network: clustering, codecs, scoring and the simulator.
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "apps/bench/bench.h"
#include "apps/bench/jpeg_strip.h"
#include "cluster/cluster.h"
#include "data/metrics/score.h"
#include "data/simulator/simulator.h"
#include "ops/numbers/random.h"

enum { TILE = 416 };

static void *allocate(size_t count, size_t size) {
    YocoError error;
    void *items = yoco_allocate(count, size, &error);
    require(items, &error);
    return items;
}

// `work` does `count` things, and the time of one is reported.
static void measure(Bench *bench, const char *name, const char *how, size_t count,
                    void (*work)(void *context), void *context) {
    double seconds = bench_time(bench, 0.3, work, context) / (double)count;
    bench_report(bench, (Measurement){name, how, .seconds = seconds});
}

// ---- Clustering ----

// As in training, each thread takes whole images of a batch: the time is the batch's, divided by
// its size, and not how long one clustering takes from start to end.
typedef struct {
    const YocoCpu *cpu;
    int count, length;
    size_t images, workspace_floats;
    float *maps, *workspaces;
    int *groups;
} Clustering;

static void cluster_image(void *context, size_t image, int worker) {
    const Clustering *job = context;
    yoco_cluster(job->cpu->isa, job->maps + image * job->length * job->count, job->count,
                 job->length, YOCO_TERRAIN_CLASSES + 1, job->groups + image * job->count,
                 job->workspaces + worker * job->workspace_floats);
}

static void cluster_batch(void *context) {
    const Clustering *job = context;
    yoco_parallel_for(job->cpu->pool, job->images, cluster_image, context);
}

// Like feature maps: each channel is noise plus its own mix of a few patterns, after a leaky ReLU.
static void invent_maps(const Clustering *job) {
    enum { PATTERNS = 6 };
    float *mixes = bench_floats((size_t)job->count * PATTERNS), *to = job->maps;
    YocoRandom random = yoco_random(1, 0, 0);
    for (size_t pixel = 0; pixel < job->images * job->length; pixel++) {
        double patterns[PATTERNS];
        for (int p = 0; p < PATTERNS; p++)
            patterns[p] = yoco_random_uniform(&random, -1, 1);
        for (int c = 0; c < job->count; c++) {
            double value = yoco_random_uniform(&random, -1, 1);
            for (int p = 0; p < PATTERNS; p++)
                value += patterns[p] * mixes[c * PATTERNS + p];
            *to++ = (float)YOCO_MAX(value, value / 10);
        }
    }
    free(mixes);
}

static void bench_clustering(Bench *bench, int count, int length) {
    char name[48], how[32];
    snprintf(name, sizeof name, "cluster/%dx%d", count, length);
    if (!bench_wants(bench, name))
        return;
    size_t threads = (size_t)yoco_pool_threads(bench->cpu.pool);
    size_t bytes = YOCO_ROUND_UP(yoco_cluster_workspace_size(count), YOCO_CACHE_LINE);
    Clustering job = {&bench->cpu, count, length, YOCO_ROUND_UP(16, threads),
                      .workspace_floats = bytes / sizeof(float)};
    job.maps = bench_floats(job.images * length * count);
    job.workspaces = bench_floats(threads * job.workspace_floats);
    job.groups = allocate(job.images * count, sizeof(int));
    invent_maps(&job);
    snprintf(how, sizeof how, "each of %zu", job.images);
    measure(bench, name, how, job.images, cluster_batch, &job);
    free(job.maps);
    free(job.workspaces);
    free(job.groups);
}

// ---- The simulator and the codecs, on one thread ----

typedef struct {
    YocoSimulator *simulator;
    YocoScene scene;
    YocoBuffer file;
} Tile;

enum { SCENES = 8 }; // they differ in cost

static void simulate(void *context) {
    Tile *tile = context;
    YocoError error;
    for (size_t index = 0; index < SCENES; index++)
        require(yoco_simulator_render(tile->simulator, index, &tile->scene, &error), &error);
}

static void encode_png(void *context) {
    Tile *tile = context;
    YocoError error;
    yoco_buffer_free(&tile->file);
    require(yoco_png_encode(&tile->scene.image, &tile->file, &error), &error);
}

static void decode(void *path) {
    YocoError error;
    YocoImage image;
    require(yoco_image_read(path, &image, &error), &error);
    yoco_image_free(&image);
}

// Decoders read files, so the bytes go through a temporary one. Frees `contents`.
static void bench_decoding(Bench *bench, const char *name, YocoBuffer *contents) {
    YocoError error;
    const char *folder = getenv("TMPDIR");
    char *path = yoco_format(&error, "%s/yoco-bench-XXXXXX", folder && *folder ? folder : "/tmp");
    require(path, &error);
    int file = mkstemp(path);
    if (file < 0)
        fail("%s: %s", path, strerror(errno));
    close(file);
    write_result(path, contents);
    measure(bench, name, "one thread", 1, decode, path);
    unlink(path);
    free(path);
}

static void bench_tile(Bench *bench) {
    if (!bench_wants(bench, "simulate/416") && !bench_wants(bench, "encode/png") &&
        !bench_wants(bench, "decode/png"))
        return;
    YocoError error;
    Tile tile = {.simulator = yoco_simulator_create(&(YocoSimulation){.size = TILE}, bench->cpu.isa,
                                                    &error)};
    require(tile.simulator, &error);
    if (bench_wants(bench, "simulate/416"))
        measure(bench, "simulate/416", "one thread", SCENES, simulate, &tile);
    require(yoco_simulator_render(tile.simulator, 0, &tile.scene, &error), &error);
    encode_png(&tile);
    if (bench_wants(bench, "encode/png"))
        measure(bench, "encode/png", "one thread", 1, encode_png, &tile);
    if (bench_wants(bench, "decode/png"))
        bench_decoding(bench, "decode/png", &tile.file);
    yoco_buffer_free(&tile.file);
    yoco_simulator_free(tile.simulator);
}

static void bench_jpeg(Bench *bench) {
    enum { RESTART = 0xffd0, END = 0xffd9 };
    YocoBuffer file = {0};
    yoco_buffer_append(&file, JPEG_HEADER, sizeof JPEG_HEADER);
    for (int strip = 0, count = TILE / JPEG_STRIP_HEIGHT; strip < count; strip++) {
        yoco_buffer_append(&file, JPEG_STRIP, sizeof JPEG_STRIP);
        yoco_buffer_big(&file, strip + 1 < count ? RESTART + strip % 8 : END, 2);
    }
    bench_decoding(bench, "decode/jpeg", &file);
}

// ---- Scoring ----

enum { SCORED_IMAGES = 5000, SCORED_CLASSES = 80, LABELS = 7, DETECTIONS = 100 };

typedef struct {
    YocoDataset dataset;
    YocoDetections *detections;
    YocoPool *pool;
} Scoring;

static void score(void *context) {
    const Scoring *job = context;
    YocoError error;
    YocoScores scores;
    require(
        yoco_score(&job->dataset, job->detections, (YocoProtocol){0}, job->pool, &scores, &error),
        &error);
    yoco_scores_free(&scores);
}

// Each detection is one of the image's objects, more or less out of place.
static void invent_results(YocoLabel *labels, YocoDetection *found, YocoRandom *random) {
    for (YocoLabel *label = labels; label < labels + LABELS; label++) {
        label->box.x = yoco_random_uniform(random, 0, 400);
        label->box.y = yoco_random_uniform(random, 0, 400);
        label->box.width = label->box.height = yoco_random_log_uniform(random, 8, 200);
        label->area = label->box.width * label->box.height;
        label->class_index = (int)yoco_random_below(random, SCORED_CLASSES);
    }
    for (int i = 0; i < DETECTIONS; i++) {
        const YocoLabel *label = &labels[i % LABELS];
        found[i] =
            (YocoDetection){label->box, label->class_index, yoco_random_uniform(random, 0, 1)};
        found[i].box.x += label->box.width * yoco_random_uniform(random, -1, 1);
    }
}

static void bench_scoring(Bench *bench) {
    YocoSample *samples = allocate(SCORED_IMAGES, sizeof *samples);
    YocoLabel *labels = allocate((size_t)SCORED_IMAGES * LABELS, sizeof *labels);
    YocoDetection *found = allocate((size_t)SCORED_IMAGES * DETECTIONS, sizeof *found);
    Scoring job = {{samples, SCORED_IMAGES, .classes = {.count = SCORED_CLASSES}},
                   allocate(SCORED_IMAGES, sizeof(YocoDetections)),
                   bench->cpu.pool};
    YocoRandom random = yoco_random(1, 0, 0);
    for (size_t i = 0; i < SCORED_IMAGES; i++) {
        samples[i] =
            (YocoSample){.id = (int64_t)i, .labels = labels + i * LABELS, .label_count = LABELS};
        job.detections[i] = (YocoDetections){found + i * DETECTIONS, DETECTIONS, DETECTIONS};
        invent_results(samples[i].labels, job.detections[i].items, &random);
    }
    measure(bench, "score/5000", NULL, 1, score, &job);
    free(job.detections);
    free(found);
    free(labels);
    free(samples);
}

void bench_others(Bench *bench) {
    for (int head = 0; head < 3; head++)
        bench_clustering(bench, 1024 >> head, 169 << 2 * head);
    if (bench_wants(bench, "score/5000"))
        bench_scoring(bench);
    bench_tile(bench);
    if (bench_wants(bench, "decode/jpeg"))
        bench_jpeg(bench);
    for (size_t i = 0; i < bench->filters->count; i++) {
        char *name = bench->filters->items[i], *path = strchr(name, '/');
        if (strstr(name, "decode/") == name && !strstr("decode/png decode/jpeg", name))
            measure(bench, name, "one thread", 1, decode, path + 1);
    }
}
