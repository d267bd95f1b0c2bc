// Runs the steps. A step's output is cut into tiles, which the threads share.
#include "tpu/runner/tile.h"

enum {
    TASKS_A_THREAD = 32,
    CACHED_WEIGHTS = 400 << 10, // bytes that stay in a core's own cache beside the maps
    LONG_WINDOW = 1024          // bytes; such tiles are halved, so that the threads end together
};

typedef struct {
    const YocoInt8Kernels *kernels;
    const YocoInt8Step *step;
    size_t tile_pixels, strips, panels; // a tile is one strip of pixels by one panel
    size_t tasks;
    bool panel_by_panel; // else strip by strip
} Job;

// Returns its strip.
static size_t find_tile(const Job *job, size_t item, Tile *tile) {
    YocoShape shape = job->step->output->shape;
    size_t panel = job->panel_by_panel ? item / job->strips : item % job->panels;
    size_t strip = job->panel_by_panel ? item % job->strips : item / job->panels;
    tile->kernels = job->kernels;
    tile->step = job->step;
    tile->channel = (int)panel * YOCO_PANEL;
    tile->channels = YOCO_MIN(job->step->channels - tile->channel, YOCO_PANEL);
    tile->span = yoco_span(tile->channels);
    size_t first = strip * job->tile_pixels;
    tile->pixels = (int)YOCO_MIN(job->tile_pixels, yoco_pixel_count(shape) - first);
    tile->size = YOCO_ROUND_UP((size_t)tile->pixels * tile->span, YOCO_PANEL);
    tile->has_gaps = tile->size != (size_t)tile->pixels * tile->channels;
    tile->run_count = 0;
    Run run = {.y = (int)(first / shape.width), .x = (int)(first % shape.width)};
    for (; run.first < tile->pixels; run.first += run.count, run.y++, run.x = 0) {
        run.count = YOCO_MIN(shape.width - run.x, tile->pixels - run.first);
        tile->runs[tile->run_count++] = run;
    }
    return strip;
}

// ---- Filling a tile ----

static void convolve(const Job *job, const Tile *tile, size_t strip, uint8_t *bytes) {
    const YocoInt8Step *step = job->step;
    bool depthwise = step->kind == YOCO_STEP_CONVOLVE_DEPTHWISE;
    size_t channels = (size_t)step->input->shape.channels, advance = channels * step->stride_x;
    const uint8_t *windows[MOST_PIXELS + 1];
    for (const Run *run = tile->runs; run < tile->runs + tile->run_count; run++) {
        const uint8_t *first = pixel_at(step->input, run->y * step->stride_y - step->padding.top,
                                        run->x * step->stride_x - step->padding.left) +
                               (depthwise ? tile->channel : 0);
        job->kernels->list_windows(windows + run->first, first, advance, run->count);
        windows[run->first + run->count] = first; // for an odd tile's last pair of pixels
    }

    _Alignas(YOCO_CACHE_LINE) int32_t sums[YOCO_TILE];
    if (tile->has_gaps)
        memset(sums, 0, tile->size * sizeof(int32_t));
    const YocoPanel *panel = tile_panel(tile);
    YocoTileProduct product = {windows,
                               tile->pixels,
                               tile->channels,
                               tile->span,
                               step->window_height,
                               yoco_row_steps(step),
                               channels,
                               step->input->row_stride,
                               panel,
                               .sums = sums};
    if (job->panel_by_panel) { // each strip fetches its share of the next panel
        size_t size = (size_t)yoco_packed_size(step, tile->channels);
        product.upcoming_size = YOCO_DIVIDE_UP(size, job->strips);
        product.upcoming_start = size + strip * product.upcoming_size;
    }
    (depthwise ? job->kernels->convolve_depthwise : job->kernels->convolve)(&product);
    yoco_tile_requantise(tile, sums, bytes);
}

// Padding takes no part in the maximum.
static void pool_pixel(const Job *job, const Tile *tile, int y, int x, uint8_t *bytes) {
    const YocoInt8Step *step = job->step;
    int top = y * step->stride_y - step->padding.top,
        left = x * step->stride_x - step->padding.left;
    int bottom = YOCO_MIN(top + step->window_height, step->input->shape.height);
    int right = YOCO_MIN(left + step->window_width, step->input->shape.width);
    memset(bytes, 0, tile->channels);
    for (int row = YOCO_MAX(top, 0); row < bottom; row++)
        for (int column = YOCO_MAX(left, 0); column < right; column++)
            job->kernels->keep_larger(bytes, pixel_at(step->input, row, column) + tile->channel,
                                      tile->channels);
}

static int nearest(const YocoInt8Step *step, int position, int from, int to) {
    int ends = step->aligns_corners && to > 1;
    float exact = ((float)position + (step->centres_pixels ? 0.5f : 0)) *
                  ((float)(from - ends) / (float)(to - ends));
    return YOCO_MIN((int)(step->aligns_corners ? roundf(exact) : exact), from - 1);
}

static void resize_pixel(const Job *job, const Tile *tile, int y, int x, uint8_t *bytes) {
    const YocoInt8Step *step = job->step;
    YocoShape from = step->input->shape, to = step->output->shape;
    const uint8_t *pixel = pixel_at(step->input, nearest(step, y, from.height, to.height),
                                    nearest(step, x, from.width, to.width));
    memcpy(bytes, pixel + tile->channel, tile->channels);
}

static void fill(const Job *job, const Tile *tile, size_t strip, uint8_t *bytes) {
    YocoStepKind kind = job->step->kind;
    if (yoco_step_convolves(job->step))
        convolve(job, tile, strip, bytes);
    else if (kind == YOCO_STEP_COPY)
        yoco_tile_gather(tile, job->step->input, bytes);
    else
        for (const Run *run = tile->runs; run < tile->runs + tile->run_count; run++)
            for (int i = 0; i < run->count; i++)
                (kind == YOCO_STEP_POOL ? pool_pixel : resize_pixel)(
                    job, tile, run->y, run->x + i, bytes + (run->first + i) * tile->span);
}

// Taking a task waits for all earlier stores, so a task is several tiles.
static void run_tiles(void *context, size_t task, int worker) {
    (void)worker;
    const Job *job = context;
    YocoRange share = yoco_share(job->strips * job->panels, job->tasks, task);
    for (size_t item = share.first; item < share.first + share.count; item++) {
        _Alignas(YOCO_CACHE_LINE) uint8_t bytes[YOCO_TILE];
        Tile tile;
        size_t strip = find_tile(job, item, &tile);
        if (tile.has_gaps)
            memset(bytes, 0, tile.size);
        yoco_tile_claim(&tile);
        fill(job, &tile, strip, bytes);
        yoco_tile_finish(&tile, bytes);
    }
}

// With few weights, each thread keeps to its own part of the map. With many, it keeps to its own
// panels, and reads each from memory once.
static void run_step(const YocoProgram *program, const YocoInt8Step *step) {
    Job job = {program->kernels, step, .tile_pixels = YOCO_TILE / yoco_span(step->channels)};
    if (yoco_step_convolves(step)) {
        job.panel_by_panel = yoco_packed_size(step, step->channels) > CACHED_WEIGHTS;
        if (step->window_height * yoco_row_steps(step) * YOCO_DOT >= LONG_WINDOW)
            job.tile_pixels /= 2;
    }
    job.strips = YOCO_DIVIDE_UP(yoco_pixel_count(step->output->shape), job.tile_pixels);
    job.panels = YOCO_DIVIDE_UP(step->channels, YOCO_PANEL);
    job.tasks = YOCO_MIN(job.strips * job.panels,
                         (size_t)TASKS_A_THREAD * yoco_pool_threads(program->pool));
    yoco_parallel_for(program->pool, job.tasks, run_tiles, &job);
}

// ---- The runner ----

static void take_input_row(void *context, size_t y, int worker) {
    (void)worker;
    const YocoRunner *runner = context;
    const YocoMap *map = runner->program->input;
    size_t size = (size_t)map->shape.width * map->shape.channels;
    runner->program->kernels->flip_signs(pixel_at(map, (int)y, 0),
                                         (const uint8_t *)runner->input.values + y * size, size);
    yoco_draw_border(map, (Run){.y = (int)y, .count = map->shape.width});
}

void yoco_runner_run(YocoRunner *runner) {
    const YocoProgram *program = runner->program;
    yoco_parallel_for(program->pool, runner->input.shape.height, take_input_row, runner);
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].kind == YOCO_STEP_WINOGRAD)
            yoco_winograd_run(program, &program->steps[i]);
        else if (program->steps[i].kind != YOCO_STEP_REMOVED)
            run_step(program, &program->steps[i]);
    for (int i = 0; i < runner->output_count; i++) {
        const YocoMap *map = program->outputs[i];
        size_t size = (size_t)map->shape.width * map->shape.channels;
        for (int y = 0; y < map->shape.height; y++)
            program->kernels->flip_signs((uint8_t *)runner->outputs[i].values + y * size,
                                         pixel_at(map, y, 0), size);
    }
}

void yoco_runner_set_input(YocoRunner *runner, const float *values) {
    const YocoInt8Tensor *input = &runner->input;
    runner->program->kernels->quantise(input->values, values, yoco_element_count(input->shape),
                                       input->scale, input->zero_point);
}

void yoco_runner_get_output(const YocoRunner *runner, int index, float *values) {
    YocoInt8Tensor output = runner->outputs[index];
    for (size_t i = 0, count = yoco_element_count(output.shape); i < count; i++)
        values[i] = output.scale * (float)(output.values[i] - output.zero_point);
}
