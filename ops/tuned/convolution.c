// A convolution's passes as phases over chunks of tiles: gather, multiply, scatter.
//
// The input's gradient is itself a convolution, of the output's gradient with the mirrored
// weights, so the backward pass runs the same phases. The weights' gradient reuses its gathered
// tiles: at each point it is (the spread input)' times (the gathered gradient), summed over tiles.
#include "ops/tuned/layout.h"

typedef struct {
    const YocoCpu *cpu;
    const YocoConvolution *layer;
    YocoLayout layout;
    const YocoReader *in;
    const YocoWriter *out;         // may be NULL going backward
    const YocoReader *layer_input; // only for the weights' gradient
    float *weight_gradient;
    float *scratch;
} Pass;

// A chunk of tiles on its way through the phases.
typedef struct {
    const Pass *pass;
    YocoRange tiles;
    size_t parts;
    YocoTiles in, out;
    float *partial_sums; // a narrow layer's, for the whole group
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
    job.kernels = YOCO_SIMD_PICK(pass->cpu->isa, yoco_weight_kernels);
    yoco_parallel_for(pool,
                      YOCO_DIVIDE_UP(panels.rows, YOCO_WIDEST_VECTOR) *
                          YOCO_DIVIDE_UP(panels.columns, panels.panel),
                      transform_weight_block, &job);
}

// ---- Gather and scatter ----

static YocoRange part_of(const Chunk *chunk, size_t part, YocoTiles *tiles) {
    YocoRange range = yoco_share(chunk->tiles.count, chunk->parts, part);
    tiles->data += range.first * tiles->tile_stride;
    range.first += chunk->tiles.first;
    return range;
}

// A 1x1 convolution has nothing to transform: its tiles are the pixels.
static void read_tiles(const Chunk *chunk, size_t part, bool spreading) {
    const Pass *pass = chunk->pass;
    const YocoTiling *tiling = &pass->layout.tiling;
    const YocoReader *from = spreading ? pass->layer_input : pass->in;
    YocoTiles to = spreading ? chunk->out : chunk->in;
    YocoRange tiles = part_of(chunk, part, &to);
    const YocoTileKernels *kernels = YOCO_SIMD_PICK(pass->cpu->isa, yoco_tile_kernels);
    if (tiling->scheme == POINTWISE) {
        YocoWriter rows = yoco_writer(to.data, (int)to.tile_stride);
        YOCO_SIMD_PICK(pass->cpu->isa, yoco_pixel_kernels)
            ->copy(from, tiles.first, &rows, 0, tiles.count,
                   spreading ? tiling->out.channels : tiling->in.channels, NULL);
    } else {
        (spreading ? kernels->spread : kernels->gather)(tiling, from, tiles, to);
    }
}

static void gather_part(void *context, size_t part, int worker) {
    (void)worker;
    const Chunk *chunk = context;
    read_tiles(chunk, part, false);
    if (chunk->pass->weight_gradient)
        read_tiles(chunk, part, true);
}

static void scatter_part(void *context, size_t part, int worker) {
    (void)worker;
    const Chunk *chunk = context;
    const Pass *pass = chunk->pass;
    const YocoTiling *tiling = &pass->layout.tiling;
    float *sums = chunk->partial_sums;
    if (!pass->layout.narrow)
        sums = yoco_partial_sums_begin(pass->out, pass->scratch + pass->layout.partial_sums_at,
                                       tiling->out.channels, part);
    YocoTiles from = chunk->out;
    YocoRange tiles = part_of(chunk, part, &from);
    if (tiling->scheme == POINTWISE) {
        YocoReader rows = yoco_reader(from.data, (int)from.tile_stride);
        YOCO_SIMD_PICK(pass->cpu->isa, yoco_pixel_kernels)
            ->copy(&rows, 0, pass->out, tiles.first, tiles.count, tiling->out.channels, sums);
    } else {
        YOCO_SIMD_PICK(pass->cpu->isa, yoco_tile_kernels)
            ->scatter(tiling, from, tiles, pass->out, sums);
    }
}

static void add_partial_sums(const Pass *pass, size_t parts, bool first) {
    YOCO_SIMD_PICK(pass->cpu->isa, yoco_pixel_kernels)
        ->add_partial_sums(pass->out, pass->scratch + pass->layout.partial_sums_at,
                           pass->layout.tiling.out.channels, parts, first);
}

// ---- Multiply ----

// The products at all points, as items of (point, panel, band of rows).
typedef struct {
    const Chunk *chunk;
    YocoPanels panels;
    bool of_weight_gradient, accumulate;
    size_t rows, panel_count, bands;
} Products;

static void multiply_item(void *context, size_t item, int worker) {
    (void)worker;
    const Products *all = context;
    const Chunk *chunk = all->chunk;
    const YocoPanels *panels = &all->panels;
    size_t point = item / all->bands / all->panel_count;
    size_t column = item / all->bands % all->panel_count * panels->panel;
    size_t width = yoco_panel_width(panels, column),
           offset = yoco_panel_offset(panels, point, column);
    YocoRange band = yoco_share(all->rows, all->bands, item % all->bands);
    float *in = chunk->in.data + point * chunk->in.point_stride;
    float *out = chunk->out.data + point * chunk->out.point_stride;

    YocoProduct product = {.rows = band.count, .columns = width, .accumulate = all->accumulate};
    if (all->of_weight_gradient) {
        product.depth = chunk->tiles.count;
        product.a = out + band.first;
        product.a_row_stride = 1;
        product.a_depth_stride = chunk->out.tile_stride;
        product.b = in + column;
        product.b_stride = chunk->in.tile_stride;
        product.c = panels->data + offset + band.first * width;
        product.c_stride = width;
    } else {
        product.depth = panels->rows;
        product.a = in + band.first * chunk->in.tile_stride;
        product.a_row_stride = chunk->in.tile_stride;
        product.a_depth_stride = 1;
        product.b = panels->data + offset;
        product.b_stride = width;
        product.c = out + band.first * chunk->out.tile_stride + column;
        product.c_stride = chunk->out.tile_stride;
        // The next panel lies right behind this one; each band fetches its share of it.
        size_t next = offset + panels->rows * width;
        size_t left = yoco_panel_offset(panels, chunk->pass->layout.points, 0) - next;
        YocoRange share =
            yoco_share(YOCO_MIN(panels->rows * width, left), all->bands, item % all->bands);
        product.upcoming = panels->data + next + share.first;
        product.upcoming_size = share.count;
    }
    YOCO_SIMD_PICK(chunk->pass->cpu->isa, yoco_multiply_kernels)->multiply(&product);
}

static void multiply(YocoPool *pool, Products all) {
    all.rows = all.of_weight_gradient ? all.panels.rows : all.chunk->tiles.count;
    all.panel_count = YOCO_DIVIDE_UP(all.panels.columns, all.panels.panel);
    size_t products = all.chunk->pass->layout.points * all.panel_count;
    // Bands do not change any sum's order, so their number may follow the threads.
    size_t wanted = pool ? 8 * (size_t)yoco_pool_threads(pool) : 1;
    all.bands = YOCO_CLAMP(YOCO_DIVIDE_UP(wanted, products), 1, YOCO_DIVIDE_UP(all.rows, 12));
    yoco_parallel_for(pool, products * all.bands, multiply_item, &all);
}

// ---- Whole passes ----

static void run_group(void *context, size_t group, int worker) {
    const Pass *pass = context;
    const YocoLayout *layout = &pass->layout;
    YocoPool *pool = layout->narrow ? NULL : pass->cpu->pool;
    float *room = pass->scratch + worker * layout->room;
    Chunk chunk = {.pass = pass, .in = layout->in, .out = layout->out};
    chunk.in.data = room + layout->in_at;
    chunk.out.data = room + layout->out_at;
    YocoPanels gradient = layout->weight_gradient;
    gradient.data = room + layout->weight_gradient_at;
    if (pass->out)
        chunk.partial_sums = yoco_partial_sums_begin(
            pass->out, pass->scratch + layout->partial_sums_at, layout->tiling.out.channels, group);

    YocoRange tiles = yoco_share(layout->tiles, layout->groups, group);
    size_t least_part = layout->points == 1 ? 16 : 1;
    for (size_t done = 0; done < tiles.count; done += layout->chunk) {
        chunk.tiles = (YocoRange){tiles.first + done, YOCO_MIN(layout->chunk, tiles.count - done)};
        chunk.parts =
            layout->narrow ? 1 : YOCO_CLAMP(chunk.tiles.count / least_part, 1, YOCO_TILE_PARTS);
        yoco_parallel_for(pool, chunk.parts, gather_part, &chunk);
        if (pass->weight_gradient) // first: it reads the spread input, which `out` then replaces
            multiply(pool, (Products){&chunk, gradient, .of_weight_gradient = true,
                                      .accumulate = done > 0});
        if (!pass->out)
            continue;
        multiply(pool, (Products){.chunk = &chunk, .panels = layout->weights});
        yoco_parallel_for(pool, chunk.parts, scatter_part, &chunk);
        if (!layout->narrow)
            add_partial_sums(pass, chunk.parts, done == 0);
    }
    if (pass->weight_gradient) {
        float *own = pass->scratch + layout->group_gradients_at;
        transform_weights(pass, pool, gradient,
                          (WeightJob){.gradient = layout->narrow
                                                      ? own + group * yoco_weight_count(pass->layer)
                                                      : pass->weight_gradient,
                                      .accumulate = !layout->narrow});
    }
}

static void run_pass(Pass *pass) {
    yoco_parallel_for(pass->cpu->pool, pass->layout.groups, run_group, pass);
    if (pass->out && pass->layout.narrow)
        add_partial_sums(pass, pass->layout.groups, true);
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

enum { WEIGHTS_AN_ITEM = 512 };

// Adds a narrow layer's groups to the weights' gradient, in order.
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
                 scratch};
    pass.layout.weights.data = scratch + pass.layout.weights_at;
    if (input_gradient)
        transform_weights(&pass, cpu->pool, pass.layout.weights,
                          (WeightJob){.weights = weights, .backward = true});
    run_pass(&pass);
    if (weight_gradient && pass.layout.narrow)
        yoco_parallel_for(cpu->pool, YOCO_DIVIDE_UP(yoco_weight_count(layer), WEIGHTS_AN_ITEM),
                          add_group_gradients, &pass);
}
