// Plans and runs a Winograd step. A task is a group of patches by a panel of filters.
#include "tpu/runner/tile.h"

// Few channels do not repay the transforms. Few patches do not repay weights of 8 times the bytes:
// at 16 patches the two ways are level. A group's products and inputs stay in a core's own cache.
enum { LEAST_CHANNELS = 32, LEAST_PATCHES = 25, LEAST_GROUP = 12, MOST_GROUP = 50 };
// Weights this light cost little to read again, so their groups are made to fit the L1 cache.
enum { LIGHT_WEIGHTS = 200 << 10, LIGHT_GROUP = 6 };

static size_t patch_count(const YocoInt8Step *step) {
    YocoShape shape = step->output->shape;
    return (size_t)YOCO_DIVIDE_UP(shape.height, YOCO_PATCH) *
           YOCO_DIVIDE_UP(shape.width, YOCO_PATCH);
}

// Without its memory. Each point's inputs start a line later than they could, so that the points do
// not all meet in one set of the cache.
static YocoPatches group_layout(const YocoInt8Step *step) {
    enum { LINE = YOCO_CACHE_LINE / sizeof(int32_t) };
    size_t pairs = yoco_pair_count(step), stride = YOCO_ROUND_UP(pairs, LINE);
    return (YocoPatches){step->group_size, pairs, stride,
                         .point_stride = step->group_size * stride + LINE};
}

// ---- Planning ----

static bool suits_winograd(const YocoInt8Step *step) {
    return step->kind == YOCO_STEP_CONVOLVE && step->window_height == 3 &&
           step->window_width == 3 && step->stride_y == 1 && step->stride_x == 1 &&
           step->channels % YOCO_PANEL == 0 && step->input->shape.channels >= LEAST_CHANNELS &&
           patch_count(step) >= LEAST_PATCHES && yoco_sums_suit_winograd(step);
}

// The threads get equal numbers of tasks. The sums are exact, so this cannot change the result.
static int group_size(const YocoInt8Step *step, size_t threads) {
    size_t patches = patch_count(step), panels = (size_t)step->channels / YOCO_PANEL;
    bool is_light = yoco_packed_size(step, step->channels) < LIGHT_WEIGHTS;
    size_t groups = YOCO_DIVIDE_UP(patches, is_light ? LIGHT_GROUP : MOST_GROUP);
    while (groups * panels % threads && patches / (groups + 1) >= LEAST_GROUP)
        groups++;
    return (int)YOCO_ROUND_UP(YOCO_DIVIDE_UP(patches, groups), 2);
}

bool yoco_winograd_plan(YocoProgram *program, YocoError *error) {
    size_t threads = (size_t)yoco_pool_threads(program->pool);
    for (size_t i = 0; program->winograd->multiply && i < program->step_count; i++) {
        YocoInt8Step *step = &program->steps[i];
        if (!suits_winograd(step))
            continue;
        step->kind = YOCO_STEP_WINOGRAD;
        step->group_size = group_size(step, threads);
        YocoShape shape = step->output->shape; // the last patches overhang
        step->padding.bottom += YOCO_ROUND_UP(shape.height, YOCO_PATCH) - shape.height;
        step->padding.right += YOCO_ROUND_UP(shape.width, YOCO_PATCH) - shape.width;
        size_t size = group_layout(step).point_stride + (size_t)step->group_size * YOCO_PANEL;
        program->scratch_size = YOCO_MAX(program->scratch_size, YOCO_POINTS * size);
    }
    program->scratch =
        yoco_allocate_aligned(threads, program->scratch_size * sizeof(int32_t), error);
    return program->scratch != NULL;
}

// ---- Running ----

typedef struct {
    const YocoProgram *program;
    const YocoInt8Step *step;
    size_t panels;
    size_t groups[YOCO_MAX_THREADS]; // 1 + the group whose inputs each thread has transformed
} Job;

static Run patch_corner(const YocoInt8Step *step, size_t patch) {
    size_t across = YOCO_DIVIDE_UP(step->output->shape.width, YOCO_PATCH);
    return (Run){.y = (int)(patch / across) * YOCO_PATCH, .x = (int)(patch % across) * YOCO_PATCH};
}

// A group of an odd `count` repeats its last patch.
static void transform_inputs(const Job *job, const YocoPatches *patches, size_t first, int count) {
    const YocoInt8Step *step = job->step;
    for (int i = 0; i < patches->patches; i++) {
        Run corner = patch_corner(step, first + YOCO_MIN(i, count - 1));
        job->program->winograd->transform_input(
            patches, i,
            pixel_at(step->input, corner.y - step->padding.top, corner.x - step->padding.left),
            step->input->shape.channels, step->input->row_stride);
    }
}

// Makes a tile of up to `most` patches, side by side from `corner`. Returns how many it took.
static int place_tile(Tile *tile, Run corner, int most) {
    YocoShape shape = tile->step->output->shape;
    most = YOCO_MIN(most, YOCO_TILE / YOCO_PANEL / YOCO_PATCH / YOCO_PATCH);
    int inside = YOCO_MIN(most * YOCO_PATCH, shape.width - corner.x);
    int width = YOCO_ROUND_UP(inside, YOCO_PATCH);
    tile->run_count = YOCO_MIN(YOCO_PATCH, shape.height - corner.y);
    tile->has_gaps = inside < width;
    tile->pixels = tile->run_count * width;
    tile->size = (size_t)tile->pixels * YOCO_PANEL;
    for (int i = 0; i < tile->run_count; i++)
        tile->runs[i] = (Run){corner.y + i, corner.x, inside, i * width};
    return width / YOCO_PATCH;
}

static void run_panel(const Job *job, const YocoPatches *patches, size_t first, int count,
                      int channel) {
    _Alignas(YOCO_CACHE_LINE) int32_t sums[YOCO_TILE];
    _Alignas(YOCO_CACHE_LINE) uint8_t bytes[YOCO_TILE];
    const YocoWinogradKernels *winograd = job->program->winograd;
    Tile tile = {job->program->kernels, job->step, channel, YOCO_PANEL, .span = YOCO_PANEL};
    const YocoPanel *panel = tile_panel(&tile);
    winograd->multiply(patches, panel);
    for (int done = 0, taken; done < count; done += taken) {
        taken = place_tile(&tile, patch_corner(job->step, first + done), count - done);
        yoco_tile_claim(&tile);
        for (int i = 0; i < taken; i++)
            winograd->transform_output(patches, done + i, panel, sums + i * YOCO_PATCH * YOCO_PANEL,
                                       (size_t)taken * YOCO_PATCH * YOCO_PANEL);
        yoco_tile_requantise(&tile, sums, bytes);
        yoco_tile_finish(&tile, bytes);
    }
}

// A thread's next task is mostly the same group's next panel.
static void run_task(void *context, size_t item, int worker) {
    Job *job = context;
    size_t group = item / job->panels, first = group * job->step->group_size;
    int count = (int)YOCO_MIN((size_t)job->step->group_size, patch_count(job->step) - first);
    YocoPatches patches = group_layout(job->step);
    patches.patches = YOCO_ROUND_UP(count, 2);
    patches.inputs = job->program->scratch + worker * job->program->scratch_size;
    patches.products = patches.inputs + YOCO_POINTS * patches.point_stride;
    if (job->groups[worker] != group + 1)
        transform_inputs(job, &patches, first, count);
    job->groups[worker] = group + 1;
    run_panel(job, &patches, first, count, (int)(item % job->panels) * YOCO_PANEL);
}

void yoco_winograd_run(const YocoProgram *program, const YocoInt8Step *step) {
    Job job = {program, step, .panels = (size_t)step->channels / YOCO_PANEL};
    size_t groups = YOCO_DIVIDE_UP(patch_count(step), step->group_size);
    yoco_parallel_for(program->pool, groups * job.panels, run_task, &job);
}
