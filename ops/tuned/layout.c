#include "ops/tuned/layout.h"

#define TUNE(name, value) (getenv(#name) ? atol(getenv(#name)) : (value))
// Sizes in floats. They were tuned on cores with 1 MB of L2 cache and a share of 32 MB of L3.
#define NARROW_WEIGHTS TUNE(NW, 100000)
#define NARROW_CHUNK TUNE(NC, 100000)
#define WIDE_CHUNK TUNE(WC, 2500000)
#define LEAST_WIDE_TILES TUNE(WT, 128)
// Fetching a transformed weight from memory takes as long as using it on this many tiles.
#define TILES_A_FETCH TUNE(TF, 24)

static YocoTiling tile(YocoSchemeName scheme, YocoShape in, YocoShape out) {
    int side = SCHEMES[scheme].outputs;
    return (YocoTiling){scheme, in, out, YOCO_DIVIDE_UP(out.height, side),
                        YOCO_DIVIDE_UP(out.width, side)};
}

static size_t tile_count(const YocoTiling *tiling) {
    return (size_t)tiling->out.batch * tiling->tiles_down * tiling->tiles_across;
}

static size_t point_count(const YocoTiling *tiling) {
    return (size_t)SCHEMES[tiling->scheme].points * SCHEMES[tiling->scheme].points;
}

static size_t cost(const YocoTiling *tiling) {
    return point_count(tiling) * (tile_count(tiling) + TILES_A_FETCH);
}

// Large tiles multiply less, but waste more at the edges and have more weights to fetch.
static YocoTiling choose_tiling(const YocoConvolution *layer, bool backward) {
    static const YocoSchemeName choices[2][3][2] = {
        {{POINTWISE, POINTWISE}, {POINTWISE_DOWN, POINTWISE_DOWN}, {POINTWISE_UP, POINTWISE_UP}},
        {{SAME_2, SAME_4}, {DOWN_2, DOWN_4}, {UP_2, UP_4}}};
    const YocoSchemeName *pair = choices[layer->size == 3][layer->stride == 1 ? 0 : 1 + backward];
    YocoShape output = yoco_convolution_output(layer);
    YocoShape in = backward ? output : layer->input, out = backward ? layer->input : output;
    YocoTiling small = tile(pair[0], in, out), large = tile(pair[1], in, out);
    return cost(&small) <= cost(&large) ? small : large;
}

static void choose_chunks(YocoLayout *layout, bool backward) {
    const YocoTiling *tiling = &layout->tiling;
    size_t in = yoco_padded(tiling->in.channels), out = yoco_padded(tiling->out.channels);
    size_t per_tile = layout->points * (in + out);
    layout->narrow =
        layout->points * tiling->in.channels * tiling->out.channels <= (size_t)NARROW_WEIGHTS;
    layout->groups = 1;
    size_t most = YOCO_MAX(WIDE_CHUNK / per_tile, (size_t)LEAST_WIDE_TILES);
    if (layout->narrow) {
        most = YOCO_CLAMP(NARROW_CHUNK / per_tile / 24 * 24, 24, 192);
        // Backward, each group has a weight gradient of its own to add up, so there are fewer.
        size_t wanted = backward ? YOCO_MAX(2 * (size_t)tiling->in.batch, 8) : YOCO_TILE_PARTS;
        layout->groups = YOCO_CLAMP(layout->tiles / 24, 1, YOCO_MIN(wanted, YOCO_TILE_PARTS));
    }
    size_t per_group = YOCO_DIVIDE_UP(layout->tiles, layout->groups);
    size_t chunks = YOCO_MAX((per_group + most / 2) / most, 1);
    layout->chunk = YOCO_DIVIDE_UP(per_group, chunks);
}

// Strides of an odd number of cache lines spread rows and points over all of the cache's sets.
static size_t odd_lines(size_t floats) {
    return (floats / YOCO_WIDEST_VECTOR | 1) * YOCO_WIDEST_VECTOR;
}

static YocoTiles lay_out_tiles(size_t chunk, int channels) {
    size_t tile_stride = channels > 64 ? odd_lines(yoco_padded(channels)) : yoco_padded(channels);
    return (YocoTiles){NULL, odd_lines(chunk * tile_stride), tile_stride};
}

static size_t take(size_t *used, size_t floats) {
    size_t start = *used;
    *used += YOCO_ROUND_UP(floats, YOCO_WIDEST_VECTOR);
    return start;
}

static void place_scratch(YocoLayout *layout, const YocoConvolution *layer, int threads,
                          bool backward) {
    size_t used = 0, points = layout->points;
    layout->weights_at = take(&used, backward * yoco_panel_offset(&layout->weights, points, 0));
    layout->partial_sums_at =
        take(&used, 2 * yoco_padded(layout->tiling.out.channels) * YOCO_TILE_PARTS);
    layout->group_gradients_at =
        take(&used, backward && layout->narrow ? layout->groups * yoco_weight_count(layer) : 0);
    layout->in_at = take(&used, points * layout->in.point_stride);
    layout->out_at = take(&used, points * layout->out.point_stride);
    layout->weight_gradient_at =
        take(&used, backward * yoco_panel_offset(&layout->weight_gradient, points, 0));
    layout->room = used - layout->in_at;
    layout->scratch = used + (layout->narrow ? (threads - 1) * layout->room : 0);
}

YocoLayout yoco_layout(const YocoCpu *cpu, const YocoConvolution *layer, bool backward) {
    YocoLayout layout = {.tiling = choose_tiling(layer, backward)};
    layout.points = point_count(&layout.tiling);
    layout.tiles = tile_count(&layout.tiling);
    choose_chunks(&layout, backward);

    int in = layout.tiling.in.channels, out = layout.tiling.out.channels;
    size_t panel = YOCO_SIMD_PICK(cpu->isa, yoco_multiply_kernels)->panel;
    layout.weights = (YocoPanels){NULL, (size_t)in, yoco_padded(out), panel};
    layout.weight_gradient = (YocoPanels){NULL, (size_t)out, yoco_padded(in), panel};
    layout.in = lay_out_tiles(layout.chunk, in);
    layout.out = lay_out_tiles(layout.chunk, out);
    place_scratch(&layout, layer, yoco_pool_threads(cpu->pool), backward);
    return layout;
}

YocoConvolutionNeeds yoco_convolution_needs(const YocoCpu *cpu, const YocoConvolution *layer,
                                            bool backward) {
    YocoLayout layout = yoco_layout(cpu, layer, backward);
    return (YocoConvolutionNeeds){yoco_panel_offset(&layout.weights, layout.points, 0),
                                  layout.scratch, SCHEMES[layout.tiling.scheme].name,
                                  (double)layout.points * layout.tiles * layer->input.channels *
                                      layer->filters};
}
