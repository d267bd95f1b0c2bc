// Chooses a pass's scheme by its cost, divides its tiles, and places its scratch space.
#include "ops/tuned/convolution/layout.h"

// Tuned on cores with 1 MB of L2 cache and a share of 32 MB of L3.
enum {
    // In floats. Small weights stay in L2 beside a small chunk; past medium they come from memory.
    SMALL_WEIGHTS = 100000,
    MEDIUM_WEIGHTS = 400000,
    SMALL_CHUNK = 100000,
    LARGE_CHUNK = 1500000,
    // The fewest tiles that are worth a trip over large weights, a thread, or a weight gradient.
    LEAST_WIDE_TILES = 128,
    LEAST_OWN_TILES = 48,
    GROUP_TILES = 64,
    WIDE_GROUP_TILES = 192,
    // For choosing a scheme: fetching a weight takes as long as using it on this many tiles, and
    // transforming a value as long as this many multiply-adds.
    TILES_A_FETCH = 24,
    TRANSFORM_COST = 12,

    MOST_GROUPS = 64,
    SLICE_STEP = 64, // channels: a whole number of panels on every instruction set
    THIN_CHANNELS = 3
};

static size_t squared(int side) {
    return (size_t)side * side;
}

static YocoLayout tiled(YocoSchemeName scheme, YocoShape in, YocoShape out, bool bf16) {
    int side = SCHEMES[scheme].outputs;
    YocoTiling tiling = {
        scheme, in,  out, YOCO_DIVIDE_UP(out.height, side), YOCO_DIVIDE_UP(out.width, side),
        false,  NULL};
    return (YocoLayout){.tiling = tiling,
                        .bf16 = bf16,
                        .tiles = (size_t)out.batch * tiling.tiles_down * tiling.tiles_across};
}

// In multiply-adds for each pair of an input and an output channel.
static double cost(const YocoLayout *layout) {
    const YocoScheme *scheme = &SCHEMES[layout->tiling.scheme];
    double products = (double)squared(scheme->products) * layout->tiles +
                      squared(scheme->weight_points) * TILES_A_FETCH;
    double transforms = (double)squared(scheme->in_points) / layout->tiling.out.channels +
                        (double)squared(scheme->out_points) / layout->tiling.in.channels;
    return products / (1 + layout->bf16) + transforms * layout->tiles * TRANSFORM_COST;
}

// Large tiles multiply less, but waste more at the edges and have more weights to fetch. They also
// magnify rounding, which fp32 can afford and bf16 cannot.
static YocoLayout choose_scheme(const YocoCpu *cpu, const YocoConvolution *layer, bool backward) {
    enum { CHOICES = 3 };
    static const YocoSchemeName pointwise[] = {POINTWISE, POINTWISE_DOWN, POINTWISE_UP};
    static const YocoSchemeName choices[][CHOICES] = {
        {DIRECT, SAME_2, SAME_4}, {DIRECT_DOWN, DOWN_2, DOWN_4}, {UP_2, UP_2, UP_4}};
    int direction = layer->stride == 1 ? 0 : 1 + backward;
    YocoShape output = yoco_convolution_output(layer);
    YocoShape in = backward ? output : layer->input, out = backward ? layer->input : output;
    bool bf16 = cpu->precision == YOCO_BF16 && in.channels % 2 == 0 &&
                YOCO_MIN(in.channels, out.channels) >= 32;
    if (layer->size == 1)
        return tiled(pointwise[direction], in, out, bf16);
    YocoLayout best = tiled(choices[direction][CHOICES - 1], in, out, false);
    for (int i = CHOICES - 2; i >= 0; i--) {
        YocoLayout smaller = tiled(choices[direction][i], in, out, bf16);
        best = cost(&smaller) <= cost(&best) ? smaller : best;
    }
    return best;
}

// With few weights, they and a chunk share the L2 cache. With many, they stream past the chunk,
// which must be large enough to be worth the trip.
static size_t tiles_a_chunk(const YocoLayout *layout, size_t weights) {
    const YocoScheme *scheme = &SCHEMES[layout->tiling.scheme];
    size_t per_tile = squared(scheme->in_points) * yoco_padded(layout->tiling.in.channels) +
                      squared(scheme->out_points) * yoco_padded(layout->tiling.out.channels);
    if (weights > MEDIUM_WEIGHTS)
        return YOCO_CLAMP(LARGE_CHUNK / per_tile, LEAST_WIDE_TILES, 2 * LEAST_WIDE_TILES);
    return YOCO_CLAMP(SMALL_CHUNK / per_tile, 24, 192);
}

static void choose_slices(YocoLayout *layout, size_t wanted) {
    int channels = layout->tiling.out.channels, steps = YOCO_DIVIDE_UP(channels, SLICE_STEP);
    layout->slice_channels = YOCO_MIN(YOCO_DIVIDE_UP(steps, (int)wanted) * SLICE_STEP, channels);
    layout->slices = YOCO_DIVIDE_UP(channels, layout->slice_channels);
}

// The groups fix the order of the weights' sums, so the threads have no say in their number.
static void divide_backward(YocoLayout *layout, size_t threads, size_t weights) {
    size_t least = (weights > MEDIUM_WEIGHTS ? WIDE_GROUP_TILES : GROUP_TILES) *
                   (layout->tiling.scheme == POINTWISE ? 4 : 1);
    size_t most = YOCO_MIN(MOST_GROUPS, 2 * (size_t)YOCO_MAX(layout->tiling.in.batch, 4));
    layout->groups = 1;
    while (2 * layout->groups <= YOCO_MIN(most, layout->tiles / least))
        layout->groups *= 2;
    choose_slices(layout, YOCO_DIVIDE_UP(threads, layout->groups));
}

static void divide_forward(YocoLayout *layout, size_t threads, size_t weights, size_t chunk_units) {
    choose_slices(layout,
                  weights > SMALL_WEIGHTS
                      ? YOCO_MIN(YOCO_DIVIDE_UP(threads * LEAST_OWN_TILES, layout->tiles), threads)
                      : 1);
    size_t across = YOCO_DIVIDE_UP(threads, (size_t)layout->slices);
    layout->groups =
        YOCO_MIN(YOCO_ROUND_UP(YOCO_DIVIDE_UP(layout->units, chunk_units), across), layout->units);
}

static void divide(YocoLayout *layout, size_t threads) {
    const YocoScheme *scheme = &SCHEMES[layout->tiling.scheme];
    size_t weights =
        squared(scheme->weight_points) * layout->tiling.in.channels * layout->tiling.out.channels;
    bool pointwise = scheme->products == 1;
    layout->unit =
        YOCO_CLAMP(layout->tiles / 128 * 2, pointwise ? 6 : 2, pointwise ? 96 : 12); // even
    layout->units = YOCO_DIVIDE_UP(layout->tiles, layout->unit);
    size_t most = YOCO_MAX(tiles_a_chunk(layout, weights) / layout->unit, 1);
    if (layout->tiling.backward)
        divide_backward(layout, threads, weights);
    else
        divide_forward(layout, threads, weights, most);
    layout->shared = layout->groups * layout->slices * 3 < threads * 2;
    if (layout->shared)
        choose_slices(layout, 1);
    size_t per_group = YOCO_DIVIDE_UP(layout->units, layout->groups);
    layout->chunk_units = YOCO_DIVIDE_UP(per_group, YOCO_MAX((per_group + most / 2) / most, 1));
}

// Strides of an odd number of cache lines spread rows and points over all of the cache's sets.
static size_t odd_lines(size_t floats) {
    return (YOCO_DIVIDE_UP(floats, YOCO_WIDEST_VECTOR) | 1) * YOCO_WIDEST_VECTOR;
}

static YocoTiles lay_out_tiles(const YocoLayout *layout, int channels, YocoTileFormat format) {
    format = layout->bf16 ? format : YOCO_FLOATS;
    size_t row = yoco_padded(channels) / (format == YOCO_CHANNEL_PAIRS ? 2 : 1);
    size_t rows = layout->chunk_units * layout->unit / (format == YOCO_TILE_PAIRS ? 2 : 1);
    row = row > 64 ? odd_lines(row) : row;
    return (YocoTiles){NULL, odd_lines(rows * row), row, format};
}

static size_t take(size_t *used, size_t floats) {
    size_t start = *used;
    *used += YOCO_ROUND_UP(floats, YOCO_WIDEST_VECTOR);
    return start;
}

static void place_scratch(YocoLayout *layout, const YocoConvolution *layer, size_t threads,
                          bool backward) {
    const YocoScheme *scheme = &SCHEMES[layout->tiling.scheme];
    size_t used = 0, weight_points = squared(scheme->weight_points),
           in_points = squared(scheme->in_points);
    layout->packed = yoco_panel_offset(&layout->weights, weight_points, 0);
    layout->weights_at = take(&used, backward * layout->packed);
    layout->partial_sums_at =
        take(&used, layout->units * yoco_partial_sums_size(layout->tiling.out.channels));
    layout->group_gradients_at =
        take(&used, backward && layout->groups > 1 ? layout->groups * yoco_weight_count(layer) : 0);
    layout->in_at = take(&used, in_points * layout->in.point_stride);
    layout->in_again_at = backward && layout->bf16
                              ? take(&used, in_points * layout->in_again.point_stride)
                              : layout->in_at;
    layout->out_at = take(&used, squared(scheme->out_points) * layout->out.point_stride);
    layout->weight_gradient_at =
        take(&used, backward * yoco_panel_offset(&layout->weight_gradient, weight_points, 0));
    layout->room = used - layout->in_at;
    layout->scratch = used + (layout->shared ? 0 : (threads - 1) * layout->room);
}

// The extra line keeps the points from all falling into one set of the cache.
static YocoPanels lay_out_panels(const YocoCpu *cpu, int rows, int columns, bool bf16) {
    YocoPanels panels = {NULL,
                         (size_t)rows,
                         yoco_padded(columns),
                         YOCO_SIMD_PICK(cpu->isa, yoco_multiply_kernels)->panel,
                         bf16,
                         0};
    panels.point_stride = yoco_panel_height(&panels) * panels.columns + YOCO_WIDEST_VECTOR;
    return panels;
}

// An image's one or three channels would leave a transform's vectors nearly empty. Such a layer
// becomes a 1x1 convolution of whole patches, whose weights lie in the same order.
YocoLayout yoco_layout(const YocoCpu *cpu, const YocoConvolution *layer, YocoConvolutionPass pass) {
    bool backward = pass != YOCO_FORWARD_PASS;
    bool thin =
        layer->size == 3 && layer->input.channels <= THIN_CHANNELS && pass != YOCO_BACKWARD_PASS;
    YocoConvolution computed =
        thin ? (YocoConvolution){yoco_convolution_output(layer), layer->filters, 1, 1} : *layer;
    computed.input.channels = layer->input.channels * (thin ? 9 : 1);
    YocoLayout layout = choose_scheme(cpu, &computed, backward);
    layout.layer = computed;
    layout.tiling.backward = backward;
    layout.tiling.patches_of = thin ? layer : NULL;
    size_t threads = (size_t)yoco_pool_threads(cpu->pool);
    divide(&layout, threads);

    int in = layout.tiling.in.channels;
    layout.weights = lay_out_panels(cpu, in, layout.tiling.out.channels, layout.bf16);
    layout.weight_gradient = lay_out_panels(cpu, layout.slice_channels, in, false);
    layout.in = lay_out_tiles(&layout, in, YOCO_CHANNEL_PAIRS);
    layout.in_again = lay_out_tiles(&layout, in, YOCO_TILE_PAIRS);
    layout.spread = lay_out_tiles(&layout, layout.slice_channels, YOCO_TILE_PAIRS);
    layout.out = lay_out_tiles(&layout, layout.slice_channels, YOCO_FLOATS);
    place_scratch(&layout, layer, threads, backward);
    return layout;
}

YocoConvolutionNeeds yoco_convolution_needs(const YocoCpu *cpu, const YocoConvolution *layer,
                                            bool backward) {
    YocoLayout layout = yoco_layout(cpu, layer, backward ? YOCO_WEIGHTS_PASS : YOCO_FORWARD_PASS);
    const YocoScheme *scheme = &SCHEMES[layout.tiling.scheme];
    size_t other_scratch = backward ? yoco_layout(cpu, layer, YOCO_BACKWARD_PASS).scratch : 0;
    return (YocoConvolutionNeeds){layout.packed, YOCO_MAX(layout.scratch, other_scratch),
                                  layout.tiling.patches_of ? "patches" : scheme->name, layout.bf16,
                                  (double)squared(scheme->products) * layout.tiles *
                                      layout.layer.input.channels * layer->filters};
}
