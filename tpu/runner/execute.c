// Runs the steps. A step's output is cut into tiles, which the threads share. Each tile goes
// through the convolution, the activation and the addition while it is in the cache, and is stored
// once.
#include "tpu/runner/program.h"

enum {
    MOST_PIXELS = YOCO_TILE / YOCO_LEAST_SPAN,
    CACHED_WEIGHTS = 400 << 10, // bytes that stay in a core's own cache beside the maps
    LONG_WINDOW = 1024          // bytes; such tiles are halved, so that the threads end together
};

typedef struct {
    const YocoInt8Kernels *kernels;
    const YocoInt8Step *step;
    size_t tile_pixels, strips, panels; // a tile is one strip of pixels by one panel
    bool panel_by_panel;                // else strip by strip
} Job;

// The pixels of a tile that lie in one row. `first` counts from the tile's first pixel.
typedef struct {
    int y, x, count, first;
} Run;

typedef struct {
    size_t strip;
    int channel, channels, span, pixels, run_count;
    size_t size; // its places, rounded up to whole groups
    Run runs[MOST_PIXELS];
} Tile;

static uint8_t *pixel_at(const YocoMap *map, int y, int x) {
    return map->pixels + (ptrdiff_t)y * (ptrdiff_t)map->row_stride +
           (ptrdiff_t)x * map->shape.channels;
}

static void find_tile(const Job *job, size_t item, Tile *tile) {
    YocoShape shape = job->step->output->shape;
    size_t panel = job->panel_by_panel ? item / job->strips : item % job->panels;
    tile->strip = job->panel_by_panel ? item % job->strips : item / job->panels;
    tile->channel = (int)panel * YOCO_PANEL;
    tile->channels = YOCO_MIN(job->step->channels - tile->channel, YOCO_PANEL);
    tile->span = yoco_span(tile->channels);
    size_t first = tile->strip * job->tile_pixels;
    tile->pixels = (int)YOCO_MIN(job->tile_pixels, yoco_pixel_count(shape) - first);
    tile->size = YOCO_ROUND_UP((size_t)tile->pixels * tile->span, YOCO_PANEL);
    tile->run_count = 0;
    Run run = {.y = (int)(first / shape.width), .x = (int)(first % shape.width)};
    for (; run.first < tile->pixels; run.first += run.count, run.y++, run.x = 0) {
        run.count = YOCO_MIN(shape.width - run.x, tile->pixels - run.first);
        tile->runs[tile->run_count++] = run;
    }
}

// ---- Filling a tile ----

// For the rare panel whose ratios or sums are too large for the kernel.
static void requantise_slowly(const int32_t *sums, const Tile *tile, const YocoPanel *panel,
                              YocoByteRange range, uint8_t *bytes) {
    for (int at = 0; at < tile->pixels * tile->span; at += tile->span)
        for (int i = 0; i < tile->channels; i++) {
            YocoRatio ratio = {panel->fractions[i], -panel->shifts[i]};
            bytes[at + i] = yoco_to_byte(yoco_rescale(sums[at + i], ratio), range);
        }
}

static void convolve(const Job *job, const Tile *tile, uint8_t *bytes) {
    const YocoInt8Step *step = job->step;
    bool depthwise = step->kind == YOCO_STEP_CONVOLVE_DEPTHWISE;
    size_t channels = (size_t)step->input->shape.channels, advance = channels * step->stride_x;
    const uint8_t *windows[MOST_PIXELS + 1], *window = NULL;
    for (const Run *run = tile->runs; run < tile->runs + tile->run_count; run++) {
        const uint8_t *first = pixel_at(step->input, run->y * step->stride_y - step->padding.top,
                                        run->x * step->stride_x - step->padding.left) +
                               (depthwise ? tile->channel : 0);
        for (int i = 0; i < run->count; i++)
            window = windows[run->first + i] = first + i * advance;
    }
    windows[tile->pixels] = window;

    _Alignas(YOCO_CACHE_LINE) int32_t sums[YOCO_TILE];
    const YocoPanel *panel = (void *)(step->panels + yoco_packed_size(step, tile->channel));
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
        product.upcoming_start = size + tile->strip * product.upcoming_size;
    }
    (depthwise ? job->kernels->convolve_depthwise : job->kernels->convolve)(&product);
    if (panel->is_ordinary)
        job->kernels->requantise(sums, tile->size, panel, step->range, bytes);
    else
        requantise_slowly(sums, tile, panel, step->range, bytes);
}

static void gather(const Job *job, const Tile *tile, const YocoMap *map, uint8_t *bytes) {
    for (const Run *run = tile->runs; run < tile->runs + tile->run_count; run++)
        job->kernels->copy_pixels(bytes + run->first * tile->span, tile->span,
                                  pixel_at(map, run->y, run->x) + tile->channel,
                                  map->shape.channels, run->count, tile->channels);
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

static void fill(const Job *job, const Tile *tile, uint8_t *bytes) {
    YocoStepKind kind = job->step->kind;
    if (yoco_step_convolves(job->step))
        convolve(job, tile, bytes);
    else if (kind == YOCO_STEP_COPY)
        gather(job, tile, job->step->input, bytes);
    else
        for (const Run *run = tile->runs; run < tile->runs + tile->run_count; run++)
            for (int i = 0; i < run->count; i++)
                (kind == YOCO_STEP_POOL ? pool_pixel : resize_pixel)(
                    job, tile, run->y, run->x + i, bytes + (run->first + i) * tile->span);
}

// ---- Storing it ----

// Maps take turns in the same memory, so each run of pixels renews the border that it touches.
static void draw_border(const YocoMap *map, Run run) {
    YocoMargins border = map->border;
    YocoShape shape = map->shape;
    if (run.x == 0) {
        size_t above = run.y == 0 ? border.top * map->row_stride : 0;
        size_t size = above + (size_t)border.left * shape.channels;
        memset(pixel_at(map, run.y, 0) - size, map->zero, size);
    }
    if (run.x + run.count == shape.width) {
        size_t below = run.y == shape.height - 1 ? border.bottom * map->row_stride : 0;
        memset(pixel_at(map, run.y, shape.width), map->zero,
               below + (size_t)border.right * shape.channels);
    }
}

static void run_tile(void *context, size_t item, int worker) {
    (void)worker;
    const Job *job = context;
    const YocoInt8Step *step = job->step;
    _Alignas(YOCO_CACHE_LINE) uint8_t bytes[YOCO_TILE], shortcut[YOCO_TILE];
    Tile tile;
    find_tile(job, item, &tile);
    fill(job, &tile, bytes);
    if (step->table)
        job->kernels->look_up(bytes, tile.size, step->table);
    if (step->shortcut) {
        gather(job, &tile, step->shortcut, shortcut);
        job->kernels->add(step->shortcut_is_coarse ? shortcut : bytes,
                          step->shortcut_is_coarse ? bytes : shortcut, tile.size, &step->addition,
                          bytes);
    }
    int channel = step->first_channel + tile.channel;
    for (const Run *run = tile.runs; run < tile.runs + tile.run_count; run++) {
        job->kernels->copy_pixels(pixel_at(step->output, run->y, run->x) + channel,
                                  step->output->shape.channels, bytes + run->first * tile.span,
                                  tile.span, run->count, tile.channels);
        if (channel == 0)
            draw_border(step->output, *run);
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
    yoco_parallel_for(program->pool, job.strips * job.panels, run_tile, &job);
}

// ---- The runner ----

static void take_input_row(void *context, size_t y, int worker) {
    (void)worker;
    const YocoRunner *runner = context;
    const YocoMap *map = runner->program->input;
    size_t size = (size_t)map->shape.width * map->shape.channels;
    runner->program->kernels->flip_signs(pixel_at(map, (int)y, 0),
                                         (const uint8_t *)runner->input.values + y * size, size);
    draw_border(map, (Run){.y = (int)y, .count = map->shape.width});
}

void yoco_runner_run(YocoRunner *runner) {
    const YocoProgram *program = runner->program;
    yoco_parallel_for(program->pool, runner->input.shape.height, take_input_row, runner);
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].kind != YOCO_STEP_REMOVED)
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
