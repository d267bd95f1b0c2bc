#include "ops/tuned/convolution/products.h"

YocoTerms yoco_terms(YocoSchemeName name, bool into_weights) {
    const YocoScheme *scheme = &SCHEMES[name];
    const unsigned char *destination = into_weights ? scheme->weight_of : scheme->out_of;
    int side = into_weights ? scheme->weight_points : scheme->out_points, count = 0;
    YocoTerms all = {.sums = (size_t)side * side, .into_weights = into_weights};
    for (int sum = 0; sum < side * side; sum++) {
        for (int y = 0; y < scheme->products; y++)
            for (int x = 0; destination[y] == sum / side && x < scheme->products; x++) {
                if (destination[x] != sum % side)
                    continue;
                all.terms[count].in =
                    (unsigned char)(scheme->in_of[y] * scheme->in_points + scheme->in_of[x]);
                all.terms[count].weight =
                    (unsigned char)(scheme->weight_of[y] * scheme->weight_points +
                                    scheme->weight_of[x]);
                all.terms[count++].out =
                    (unsigned char)(scheme->out_of[y] * scheme->out_points + scheme->out_of[x]);
            }
        all.starts[sum + 1] = (unsigned char)count;
    }
    return all;
}

// An item is one sum, one panel of columns and one band of rows.
typedef struct {
    const YocoProducts *all;
    size_t rows, bands, panels;
} Items;

static YocoProduct weight_product(const YocoProducts *all, size_t term, size_t column,
                                  YocoRange band) {
    size_t width = yoco_panel_width(&all->weights, column);
    bool bf16 = all->in.format == YOCO_TILE_PAIRS;
    float *panel = all->weights.data +
                   yoco_panel_offset(&all->weights, all->terms->terms[term].weight, column);
    return (YocoProduct){
        band.count,
        width,
        bf16 ? (all->tiles + 1) / 2 : all->tiles,
        .a = all->out.data + all->terms->terms[term].out * all->out.point_stride + band.first,
        .b = all->in.data + all->terms->terms[term].in * all->in.point_stride + column,
        .c = panel + band.first * width,
        .a_row_stride = 1,
        .a_depth_stride = all->out.tile_stride,
        .b_stride = all->in.tile_stride,
        .c_stride = width,
        .bf16 = bf16};
}

static YocoProduct tile_product(const YocoProducts *all, size_t term, size_t column,
                                YocoRange band) {
    size_t width = yoco_panel_width(&all->weights, column);
    return (YocoProduct){
        band.count,
        width,
        yoco_panel_height(&all->weights),
        .a = yoco_tile_at(&all->in, band.first) + all->terms->terms[term].in * all->in.point_stride,
        .b = all->weights.data +
             yoco_panel_offset(&all->weights, all->terms->terms[term].weight, column),
        .c = yoco_tile_at(&all->out, band.first) +
             all->terms->terms[term].out * all->out.point_stride + column,
        .a_row_stride = all->in.tile_stride,
        .a_depth_stride = 1,
        .b_stride = width,
        .c_stride = all->out.tile_stride,
        .bf16 = all->weights.bf16};
}

// Weights and their gradients come from far away, so each product fetches the next one's panel.
static YocoPrefetch look_ahead(const YocoProducts *all, size_t sum, size_t term, size_t column,
                               const YocoProduct *product) {
    const YocoPanels *weights = &all->weights;
    if (++term == all->terms->starts[sum + 1]) {
        column += weights->panel;
        term = column < weights->columns ? all->terms->starts[sum] : term;
        column = column < weights->columns ? column : 0;
    }
    YocoPrefetch next;
    next.count = 1;
    next.runs[0].next =
        weights->data + yoco_panel_offset(weights, all->terms->terms[term].weight, column);
    next.runs[0].left = yoco_panel_height(weights) * yoco_panel_width(weights, column);
    next.pace = 1 + next.runs[0].left * YOCO_BLOCK_ROWS / (product->rows * product->depth);
    return next;
}

static void multiply_item(void *context, size_t item, int worker) {
    (void)worker;
    const Items *items = context;
    const YocoProducts *all = items->all;
    size_t sum = item / items->bands / items->panels,
           column = item / items->bands % items->panels * all->weights.panel;
    YocoRange band = yoco_share(items->rows, items->bands, item % items->bands);
    for (size_t first = all->terms->starts[sum], term = first; term < all->terms->starts[sum + 1];
         term++) {
        YocoProduct product =
            (all->terms->into_weights ? weight_product : tile_product)(all, term, column, band);
        product.accumulate = all->accumulate || term > first;
        YocoPrefetch next_panel = look_ahead(all, sum, term, column, &product);
        product.weights = &next_panel;
        product.pixels = all->pixels;
        all->kernels->multiply(&product);
    }
}

void yoco_multiply_all(YocoPool *pool, const YocoProducts *products) {
    Items items = {products,
                   products->terms->into_weights ? products->weights.rows : products->tiles,
                   .panels = YOCO_DIVIDE_UP(products->weights.columns, products->weights.panel)};
    // Bands do not change any sum's order, so their number may follow the threads.
    size_t whole = products->terms->sums * items.panels,
           wanted = pool ? 4 * (size_t)yoco_pool_threads(pool) : 1;
    items.bands = YOCO_CLAMP(YOCO_DIVIDE_UP(wanted, whole), 1, YOCO_DIVIDE_UP(items.rows, 6));
    yoco_parallel_for(pool, whole * items.bands, multiply_item, &items);
}
