// A convolution's passes as phases over chunks of tiles: gather, multiply, scatter.
//
// The input's gradient is itself a convolution, of the output's gradient with the mirrored
// weights, so the backward pass runs the same phases. The weights' gradient reuses its gathered
// tiles: at each point it is (the spread input)' times (the gathered gradient), summed over tiles.
#include "ops/tuned/convolution/layout.h"
#include "ops/tuned/convolution/products.h"

typedef struct {
    const YocoCpu *cpu;
    YocoLayout layout;
    const YocoReader *in;
    const YocoWriter *out;         // may be NULL going backward
    const YocoReader *layer_input; // only for the weights' gradient
    float *weight_gradient;
    float *scratch;
    YocoTerms tile_terms, weight_terms;
} Pass;

// A chunk of tiles on its way through the phases, in one thread's scratch space.
typedef struct {
    const Pass *pass;
    size_t first_unit;
    YocoTiles in, in_again, spread, out;

    // The pass's, narrowed to one slice of the channels that it writes.
    YocoTiling tiling;
    YocoWriter writer;
    YocoReader layer_input, activated;
    YocoPanels weights;
    float *partial_sums;
} Chunk;

// ---- Weights ----

typedef struct {
    YocoWeightBlock block;
    const YocoWeightKernels *kernels;
    const float *weights, *scale;
    float *gradient;
    bool backward, accumulate;
} WeightJob;

static void transform_weight_block(void *context, size_t item, int worker) {
    (void)worker;
    const WeightJob *job = context;
    YocoWeightBlock block = job->block;
    size_t blocks = YOCO_DIVIDE_UP(block.panels.rows, YOCO_WIDEST_VECTOR);
    size_t row = item % blocks * YOCO_WIDEST_VECTOR;
    block.rows = (YocoRange){row, YOCO_MIN(YOCO_WIDEST_VECTOR, block.panels.rows - row)};
    block.first_column = item / blocks * block.panels.panel;
    if (job->gradient)
        job->kernels->unpack_gradient(&block, job->gradient, job->accumulate);
    else if (job->backward)
        job->kernels->pack_backward(&block, job->weights);
    else
        job->kernels->pack_forward(&block, job->weights, job->scale);
}

static void transform_weights(const Pass *pass, YocoPool *pool, YocoPanels panels, WeightJob job) {
    job.block =
        (YocoWeightBlock){pass->layout.tiling.scheme, &pass->layout.layer, panels, {0, 0}, 0};
    job.kernels = YOCO_SIMD_PICK(yoco_isa_for(pass->cpu, (int)panels.columns), yoco_weight_kernels);
    yoco_parallel_for(pool,
                      YOCO_DIVIDE_UP(panels.rows, YOCO_WIDEST_VECTOR) *
                          YOCO_DIVIDE_UP(panels.columns, panels.panel),
                      transform_weight_block, &job);
}

// ---- Gather and scatter ----

static YocoRange tiles_of(const YocoLayout *layout, size_t first_unit, size_t units) {
    size_t first = first_unit * layout->unit;
    return (YocoRange){first, YOCO_MIN(units * layout->unit, layout->tiles - first)};
}

static YocoTiles from_unit(const Chunk *chunk, YocoTiles tiles, size_t unit) {
    tiles.data = yoco_tile_at(&tiles, unit * chunk->pass->layout.unit);
    return tiles;
}

static const YocoTileKernels *tile_kernels(const Pass *pass, int channels) {
    return YOCO_SIMD_PICK(yoco_isa_for(pass->cpu, channels), yoco_tile_kernels);
}

static const YocoPixelKernels *pixel_kernels(const Pass *pass) {
    return YOCO_SIMD_PICK(yoco_isa_for(pass->cpu, pass->layout.tiling.out.channels),
                          yoco_pixel_kernels);
}

static void gather_unit(void *context, size_t unit, int worker) {
    (void)worker;
    const Chunk *chunk = context;
    const Pass *pass = chunk->pass;
    const YocoTiling *tiling = &chunk->tiling;
    YocoRange tiles = tiles_of(&pass->layout, chunk->first_unit + unit, 1);
    YocoTiles to[2] = {from_unit(chunk, chunk->in, unit)};
    if (pass->weight_gradient && pass->layout.bf16)
        to[1] = from_unit(chunk, chunk->in_again, unit);
    tile_kernels(pass, tiling->in.channels)->gather(tiling, pass->in, tiles, to);
    if (pass->weight_gradient)
        tile_kernels(pass, tiling->out.channels)
            ->spread(tiling, &chunk->layer_input, tiles,
                     (YocoTiles[2]){from_unit(chunk, chunk->spread, unit)});
}

static void scatter_unit(void *context, size_t unit, int worker) {
    (void)worker;
    const Chunk *chunk = context;
    const Pass *pass = chunk->pass;
    const YocoTiling *tiling = &chunk->tiling;
    YocoRange tiles = tiles_of(&pass->layout, chunk->first_unit + unit, 1);
    YocoTiles from = from_unit(chunk, chunk->out, unit);
    float *sums = yoco_partial_sums_begin(pass->out, chunk->partial_sums,
                                          yoco_partial_sums_size(pass->layout.tiling.out.channels),
                                          chunk->first_unit + unit, tiling->out.channels);
    if (tiling->scheme == POINTWISE) {
        YocoReader rows = yoco_reader(from.data, (int)from.tile_stride);
        pixel_kernels(pass)->copy(&rows, 0, &chunk->writer, tiles.first, tiles.count,
                                  tiling->out.channels, sums);
    } else {
        tile_kernels(pass, tiling->out.channels)
            ->scatter(tiling, from, tiles, &chunk->writer, sums);
    }
}

// ---- Whole passes ----

static void multiply(const Pass *pass, YocoPool *pool, YocoProducts products) {
    products.kernels = YOCO_SIMD_PICK(yoco_isa_for(pass->cpu, (int)products.weights.columns),
                                      yoco_multiply_kernels);
    yoco_multiply_all(pool, &products);
}

// Tiles go in the order of memory, so their numbers tell roughly which part of a tensor they need:
// at most one row of tiles further on.
static void prefetch_tiles(YocoPrefetch *prefetch, const YocoLayout *layout, const float *tensor,
                           size_t size, YocoRange tiles) {
    size_t lead = layout->tiling.scheme == POINTWISE ? 0 : (size_t)layout->tiling.tiles_across;
    double per_tile = (double)size / (double)layout->tiles;
    size_t first = (size_t)((double)(tiles.first + lead) * per_tile);
    if (!tensor || first >= size)
        return;
    prefetch->runs[prefetch->count].next = tensor + first;
    prefetch->runs[prefetch->count].left =
        YOCO_MIN((size_t)((double)tiles.count * per_tile) + 1, size - first);
    prefetch->pace += prefetch->runs[prefetch->count++].left;
}

// Gather and scatter wait on memory, and multiply does not use it. So multiply fetches what this
// chunk's scatter and the next chunk's gather will touch.
static YocoPrefetch plan_prefetch(const Pass *pass, YocoRange tiles) {
    const YocoLayout *layout = &pass->layout;
    YocoPrefetch prefetch = {.count = 0};
    size_t in = yoco_pixel_count(layout->tiling.in) * pass->in->stride,
           out = yoco_pixel_count(layout->tiling.out);
    YocoRange next = {tiles.first + tiles.count, tiles.count};
    if (layout->shared || layout->slices > 1)
        return prefetch;
    if (!layout->tiling.patches_of || layout->tiling.backward) {
        prefetch_tiles(&prefetch, layout, pass->in->data, in, next);
        prefetch_tiles(&prefetch, layout, pass->in->gradient, in, next);
    }
    if (pass->weight_gradient && !layout->tiling.patches_of)
        prefetch_tiles(&prefetch, layout, pass->layer_input->data, out * pass->layer_input->stride,
                       next);
    const YocoWriter *writer = pass->out;
    if (writer) {
        prefetch_tiles(&prefetch, layout, writer->data, out * writer->stride, tiles);
        if (writer->addend != writer->data)
            prefetch_tiles(&prefetch, layout, writer->addend, out * writer->stride, tiles);
        if (writer->gradient_of &&
            !(pass->layer_input && pass->layer_input->scale)) // else it is the layer's input
            prefetch_tiles(&prefetch, layout, writer->gradient_of->data, out * writer->stride,
                           tiles);
    }
    const YocoScheme *scheme = &SCHEMES[layout->tiling.scheme];
    size_t rows = tiles.count * scheme->products * scheme->products;
    size_t panels = YOCO_DIVIDE_UP(layout->weights.columns, layout->weights.panel);
    size_t steps = (rows * layout->weights.rows * panels / YOCO_BLOCK_ROWS) >> layout->bf16;
    prefetch.pace = 1 + prefetch.pace / (1 + steps * (1 + (writer && pass->weight_gradient)));
    return prefetch;
}

static const float *from_channel(const float *values, int channel) {
    return values ? values + channel : NULL;
}

static YocoReader slice_reader(YocoReader reader, int first) {
    reader.data += first;
    reader.scale = from_channel(reader.scale, first);
    reader.shift = from_channel(reader.shift, first);
    return reader;
}

static void take_slice(Chunk *chunk, int first) {
    const Pass *pass = chunk->pass;
    const YocoLayout *layout = &pass->layout;
    chunk->tiling = layout->tiling;
    chunk->tiling.out.channels =
        YOCO_MIN(layout->slice_channels, layout->tiling.out.channels - first);
    if (pass->weight_gradient)
        chunk->layer_input = slice_reader(*pass->layer_input, first);
    if (!pass->out)
        return;
    chunk->weights = layout->weights;
    chunk->weights.data += yoco_panel_offset(&layout->weights, 0, (size_t)first);
    chunk->weights.columns =
        YOCO_MIN(yoco_padded(layout->slice_channels), layout->weights.columns - first);
    chunk->partial_sums = pass->scratch + layout->partial_sums_at + yoco_partial_sum_of(first);
    YocoWriter *writer = &chunk->writer;
    *writer = *pass->out;
    writer->data = writer->data ? writer->data + first : NULL;
    writer->bias = from_channel(writer->bias, first);
    writer->addend = from_channel(writer->addend, first);
    if (writer->gradient_of) {
        chunk->activated = slice_reader(*writer->gradient_of, first);
        writer->gradient_of = &chunk->activated;
    }
}

// One slice of one group.
static void run_item(void *context, size_t item, int worker) {
    const Pass *pass = context;
    const YocoLayout *layout = &pass->layout;
    YocoPool *pool = layout->shared ? pass->cpu->pool : NULL;
    float *room = pass->scratch + worker * layout->room;
    size_t group = item % layout->groups;
    int first_channel = (int)(item / layout->groups) * layout->slice_channels;
    Chunk chunk = {pass, 0, layout->in, layout->in_again, layout->spread, .out = layout->out};
    take_slice(&chunk, first_channel);
    chunk.in.data = room + layout->in_at;
    chunk.in_again.data = room + layout->in_again_at;
    chunk.spread.data = chunk.out.data = room + layout->out_at;
    YocoPanels gradient = layout->weight_gradient;
    gradient.data = room + layout->weight_gradient_at;
    gradient.rows = (size_t)chunk.tiling.out.channels;

    YocoRange units = yoco_share(layout->units, layout->groups, group);
    for (size_t done = 0; done < units.count; done += layout->chunk_units) {
        size_t count = YOCO_MIN(layout->chunk_units, units.count - done);
        chunk.first_unit = units.first + done;
        YocoRange tiles = tiles_of(layout, chunk.first_unit, count);
        YocoPrefetch pixels = plan_prefetch(pass, tiles);
        yoco_parallel_for(pool, count, gather_unit, &chunk);
        if (pass->weight_gradient)
            multiply(pass, pool,
                     (YocoProducts){NULL, &pass->weight_terms, chunk.in_again, chunk.spread,
                                    gradient, tiles.count, done > 0, &pixels});
        if (pass->out) {
            multiply(pass, pool,
                     (YocoProducts){NULL, &pass->tile_terms, chunk.in, chunk.out, chunk.weights,
                                    tiles.count, false, &pixels});
            yoco_parallel_for(pool, count, scatter_unit, &chunk);
        }
    }
    if (pass->weight_gradient) {
        WeightJob job = {.gradient = pass->weight_gradient, .accumulate = layout->groups == 1};
        if (layout->groups > 1)
            job.gradient = pass->scratch + layout->group_gradients_at +
                           group * yoco_weight_count(&pass->layout.layer);
        job.gradient += (size_t)first_channel * layout->layer.filters;
        transform_weights(pass, pool, gradient, job);
    }
}

static void run_pass(Pass *pass) {
    const YocoLayout *layout = &pass->layout;
    pass->tile_terms = yoco_terms(layout->tiling.scheme, false);
    if (pass->weight_gradient)
        pass->weight_terms = yoco_terms(layout->tiling.scheme, true);
    yoco_parallel_for(layout->shared ? NULL : pass->cpu->pool, layout->groups * layout->slices,
                      run_item, pass);
    if (pass->out)
        pixel_kernels(pass)->add_partial_sums(pass->out, pass->scratch + layout->partial_sums_at,
                                              layout->tiling.out.channels, layout->units);
}

void yoco_convolution_pack(const YocoCpu *cpu, const YocoConvolution *layer, const float *weights,
                           const float *scale, float *packed) {
    Pass pass = {.cpu = cpu, .layout = yoco_layout(cpu, layer, YOCO_FORWARD_PASS)};
    pass.layout.weights.data = packed;
    transform_weights(&pass, cpu->pool, pass.layout.weights,
                      (WeightJob){.weights = weights, .scale = scale});
}

void yoco_convolution_forward(const YocoCpu *cpu, const YocoConvolution *layer,
                              const YocoReader *input, const float *packed,
                              const YocoWriter *output, float *scratch) {
    Pass pass = {cpu, yoco_layout(cpu, layer, YOCO_FORWARD_PASS), input, output,
                 .scratch = scratch};
    pass.layout.weights.data = (float *)packed; // only read
    run_pass(&pass);
}

enum { WEIGHTS_AN_ITEM = 256 };

// Adds the groups' shares to the weights' gradient, in order.
static void add_group_gradients(void *context, size_t item, int worker) {
    (void)worker;
    const Pass *pass = context;
    size_t total = yoco_weight_count(&pass->layout.layer), first = item * WEIGHTS_AN_ITEM;
    YOCO_SIMD_PICK(pass->cpu->isa, yoco_pixel_kernels)
        ->add_rows(pass->scratch + pass->layout.group_gradients_at + first, pass->layout.groups,
                   total, pass->weight_gradient + first, YOCO_MIN(WEIGHTS_AN_ITEM, total - first));
}

void yoco_convolution_backward(const YocoCpu *cpu, const YocoConvolution *layer,
                               const YocoReader *input, const float *weights,
                               const YocoReader *output_gradient, const YocoWriter *input_gradient,
                               float *weight_gradient, float *scratch) {
    Pass pass = {cpu,
                 yoco_layout(cpu, layer, input_gradient ? YOCO_BACKWARD_PASS : YOCO_WEIGHTS_PASS),
                 output_gradient,
                 input_gradient,
                 input,
                 weight_gradient,
                 .scratch = scratch};
    pass.layout.weights.data = scratch + pass.layout.weights_at;
    if (input_gradient)
        transform_weights(&pass, cpu->pool, pass.layout.weights,
                          (WeightJob){.weights = weights, .backward = true});
    run_pass(&pass);
    if (weight_gradient && pass.layout.groups > 1)
        yoco_parallel_for(cpu->pool, YOCO_DIVIDE_UP(yoco_weight_count(layer), WEIGHTS_AN_ITEM),
                          add_group_gradients, &pass);
}
