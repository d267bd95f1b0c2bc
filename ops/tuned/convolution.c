// A convolution's passes as phases over chunks of tiles: gather, multiply, scatter.
//
// The input's gradient is itself a convolution, of the output's gradient with the mirrored
// weights, so the backward pass runs the same phases. The weights' gradient reuses its gathered
// tiles: at each point it is (the spread input)' times (the gathered gradient), summed over tiles.
#include "ops/tuned/layout.h"
#include "ops/tuned/products.h"

typedef struct {
    const YocoCpu *cpu;
    const YocoConvolution *layer;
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
    job.block = (YocoWeightBlock){pass->layout.tiling.scheme, pass->layer, panels, {0, 0}, 0};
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
    const YocoTiling *tiling = &pass->layout.tiling;
    YocoRange tiles = tiles_of(&pass->layout, chunk->first_unit + unit, 1);
    YocoTiles to[2] = {from_unit(chunk, chunk->in, unit)};
    if (pass->weight_gradient && pass->layout.bf16)
        to[1] = from_unit(chunk, chunk->in_again, unit);
    tile_kernels(pass, tiling->in.channels)->gather(tiling, pass->in, tiles, to);
    if (pass->weight_gradient)
        tile_kernels(pass, tiling->out.channels)
            ->spread(tiling, pass->layer_input, tiles,
                     (YocoTiles[2]){from_unit(chunk, chunk->spread, unit)});
}

static void scatter_unit(void *context, size_t unit, int worker) {
    (void)worker;
    const Chunk *chunk = context;
    const Pass *pass = chunk->pass;
    const YocoTiling *tiling = &pass->layout.tiling;
    YocoRange tiles = tiles_of(&pass->layout, chunk->first_unit + unit, 1);
    YocoTiles from = from_unit(chunk, chunk->out, unit);
    float *sums = yoco_partial_sums_begin(pass->out, pass->scratch + pass->layout.partial_sums_at,
                                          tiling->out.channels, chunk->first_unit + unit);
    if (tiling->scheme == POINTWISE) {
        YocoReader rows = yoco_reader(from.data, (int)from.tile_stride);
        pixel_kernels(pass)->copy(&rows, 0, pass->out, tiles.first, tiles.count,
                                  tiling->out.channels, sums);
    } else {
        tile_kernels(pass, tiling->out.channels)->scatter(tiling, from, tiles, pass->out, sums);
    }
}

// ---- Whole passes ----

static void multiply(const Pass *pass, YocoPool *pool, YocoProducts products) {
    products.kernels = YOCO_SIMD_PICK(yoco_isa_for(pass->cpu, (int)products.weights.columns),
                                      yoco_multiply_kernels);
    yoco_multiply_all(pool, &products);
}

static void run_group(void *context, size_t group, int worker) {
    const Pass *pass = context;
    const YocoLayout *layout = &pass->layout;
    YocoPool *pool = layout->shared ? pass->cpu->pool : NULL;
    float *room = pass->scratch + worker * layout->room;
    Chunk chunk = {pass, 0, layout->in, layout->in_again, layout->spread, layout->out};
    chunk.in.data = room + layout->in_at;
    chunk.in_again.data = room + layout->in_again_at;
    chunk.spread.data = chunk.out.data = room + layout->out_at;
    YocoPanels gradient = layout->weight_gradient;
    gradient.data = room + layout->weight_gradient_at;

    YocoRange units = yoco_share(layout->units, layout->groups, group);
    for (size_t done = 0; done < units.count; done += layout->chunk_units) {
        size_t count = YOCO_MIN(layout->chunk_units, units.count - done);
        chunk.first_unit = units.first + done;
        size_t tiles = tiles_of(layout, chunk.first_unit, count).count;
        yoco_parallel_for(pool, count, gather_unit, &chunk);
        if (pass->weight_gradient)
            multiply(pass, pool,
                     (YocoProducts){NULL, &pass->weight_terms, chunk.in_again, chunk.spread,
                                    gradient, tiles, done > 0});
        if (pass->out) {
            multiply(pass, pool,
                     (YocoProducts){NULL, &pass->tile_terms, chunk.in, chunk.out, layout->weights,
                                    tiles, false});
            yoco_parallel_for(pool, count, scatter_unit, &chunk);
        }
    }
    if (pass->weight_gradient) {
        WeightJob job = {.gradient = pass->weight_gradient, .accumulate = layout->groups == 1};
        if (layout->groups > 1)
            job.gradient =
                pass->scratch + layout->group_gradients_at + group * yoco_weight_count(pass->layer);
        transform_weights(pass, pool, gradient, job);
    }
}

static void run_pass(Pass *pass) {
    const YocoLayout *layout = &pass->layout;
    pass->tile_terms = yoco_terms(layout->tiling.scheme, false);
    if (pass->weight_gradient)
        pass->weight_terms = yoco_terms(layout->tiling.scheme, true);
    yoco_parallel_for(layout->shared ? NULL : pass->cpu->pool, layout->groups, run_group, pass);
    if (pass->out)
        pixel_kernels(pass)->add_partial_sums(pass->out, pass->scratch + layout->partial_sums_at,
                                              layout->tiling.out.channels, layout->units);
}

void yoco_convolution_pack(const YocoCpu *cpu, const YocoConvolution *layer, const float *weights,
                           const float *scale, float *packed) {
    Pass pass = {.cpu = cpu, .layer = layer, .layout = yoco_layout(cpu, layer, false)};
    pass.layout.weights.data = packed;
    transform_weights(&pass, cpu->pool, pass.layout.weights,
                      (WeightJob){.weights = weights, .scale = scale});
}

void yoco_convolution_forward(const YocoCpu *cpu, const YocoConvolution *layer,
                              const YocoReader *input, const float *packed,
                              const YocoWriter *output, float *scratch) {
    Pass pass = {cpu, layer, yoco_layout(cpu, layer, false), input, output, .scratch = scratch};
    pass.layout.weights.data = (float *)packed; // only read
    run_pass(&pass);
}

enum { WEIGHTS_AN_ITEM = 256 };

// Adds the groups' shares to the weights' gradient, in order.
static void add_group_gradients(void *context, size_t item, int worker) {
    (void)worker;
    const Pass *pass = context;
    size_t total = yoco_weight_count(pass->layer), first = item * WEIGHTS_AN_ITEM;
    YOCO_SIMD_PICK(pass->cpu->isa, yoco_pixel_kernels)
        ->add_rows(pass->scratch + pass->layout.group_gradients_at + first, pass->layout.groups,
                   total, pass->weight_gradient + first, YOCO_MIN(WEIGHTS_AN_ITEM, total - first));
}

void yoco_convolution_backward(const YocoCpu *cpu, const YocoConvolution *layer,
                               const YocoReader *input, const float *weights,
                               const YocoReader *output_gradient, const YocoWriter *input_gradient,
                               float *weight_gradient, float *scratch) {
    Pass pass = {cpu,
                 layer,
                 yoco_layout(cpu, layer, true),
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
