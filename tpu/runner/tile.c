#include "tpu/runner/tile.h"

// The loop is for the rare panel whose ratios or sums are too large for the kernel.
void yoco_tile_requantise(const Tile *tile, const int32_t *sums, uint8_t *bytes) {
    const YocoPanel *panel = tile_panel(tile);
    if (panel->is_ordinary) {
        tile->kernels->requantise(sums, tile->size, panel, tile->step->range, bytes);
        return;
    }
    for (int at = 0; at < tile->pixels * tile->span; at += tile->span)
        for (int i = 0; i < tile->channels; i++) {
            YocoRatio ratio = {panel->fractions[i], -panel->shifts[i]};
            bytes[at + i] = yoco_to_byte(yoco_rescale(sums[at + i], ratio), tile->step->range);
        }
}

void yoco_tile_gather(const Tile *tile, const YocoMap *map, uint8_t *bytes) {
    for (const Run *run = tile->runs; run < tile->runs + tile->run_count; run++)
        tile->kernels->copy_pixels(bytes + run->first * tile->span, tile->span,
                                   pixel_at(map, run->y, run->x) + tile->channel,
                                   map->shape.channels, run->count, tile->channels);
}

// Maps take turns in the same memory, so each run of pixels renews the border that it touches.
void yoco_draw_border(const YocoMap *map, Run run) {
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

void yoco_tile_finish(const Tile *tile, uint8_t *bytes) {
    const YocoInt8Step *step = tile->step;
    _Alignas(YOCO_CACHE_LINE) uint8_t shortcut[YOCO_TILE];
    if (step->table)
        tile->kernels->look_up(bytes, tile->size, step->table);
    if (step->shortcut) {
        if (tile->has_gaps)
            memset(shortcut, 0, tile->size);
        yoco_tile_gather(tile, step->shortcut, shortcut);
        if (step->addition.cases)
            tile->kernels->look_up_pairs(bytes, shortcut, tile->size, step->addition.cases);
        else
            tile->kernels->add(bytes, shortcut, tile->size, step->addition.plane);
    }
    int channel = step->first_channel + tile->channel;
    for (const Run *run = tile->runs; run < tile->runs + tile->run_count; run++) {
        tile->kernels->copy_pixels(pixel_at(step->output, run->y, run->x) + channel,
                                   step->output->shape.channels, bytes + run->first * tile->span,
                                   tile->span, run->count, tile->channels);
        if (channel == 0)
            yoco_draw_border(step->output, *run);
    }
}

// Without a flag, __builtin_prefetch would only fetch for reading.
static void prefetch_to_write(const uint8_t *byte) {
#if defined(__GNUC__) && defined(__x86_64__)
    __asm__ volatile("prefetchw %0" : : "m"(*byte));
#else
    (void)byte;
#endif
}

void yoco_tile_claim(const Tile *tile) {
    const YocoMap *map = tile->step->output;
    size_t channels = (size_t)map->shape.channels, stride = YOCO_MAX(channels, YOCO_CACHE_LINE);
    for (const Run *run = tile->runs; run < tile->runs + tile->run_count; run++) {
        const uint8_t *first =
            pixel_at(map, run->y, run->x) + tile->step->first_channel + tile->channel;
        for (size_t at = 0; at < run->count * channels; at += stride)
            prefetch_to_write(first + at);
    }
}
