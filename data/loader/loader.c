#include "data/loader/loader.h"

#include <math.h>

#include "data/image/raster.h"

// A box is dropped if it is thinner than this, or if the view shows less than this share of it.
static const double LEAST_SIDE = 3, LEAST_VISIBLE_SHARE = 0.3;

// A shuffle with no table: a keyed permutation of the next power of two, repeated until it lands
// inside the data set. Odd multipliers and right shifts are both reversible.
size_t yoco_sample_of_draw(const YocoLoader *loader, uint64_t draw) {
    uint64_t index = draw % loader->count;
    if (loader->augmenter.kind == YOCO_AUGMENT_NONE)
        return (size_t)index;
    int bits = 1;
    while ((uint64_t)1 << bits < loader->count)
        bits++;
    do {
        YocoRandom keys = yoco_random(loader->seed, draw / loader->count, 0);
        for (int round = 0; round < 4; round++) {
            uint64_t key = yoco_random_bits(&keys);
            index = (index * (key | 1) + (key >> 32)) & (((uint64_t)1 << bits) - 1);
            index ^= index >> (bits + 1) / 2;
        }
    } while (index >= loader->count);
    return (size_t)index;
}

typedef enum { DROPPED, IGNORED, KEPT } Fate;

// What becomes of a label whose box is the part of `whole` that the view shows.
static Fate fate_of(const YocoLabel *label, YocoBox whole, YocoBox view) {
    YocoBox seen = label->box;
    double area = seen.width * seen.height, of_view = area / (view.width * view.height);
    if (seen.width < LEAST_SIDE || seen.height < LEAST_SIDE)
        return DROPPED;
    if (label->is_crowd || area >= LEAST_VISIBLE_SHARE * whole.width * whole.height)
        return KEPT;
    // Any good piece of a dune field shows dunes. The inside of a crater may show nothing.
    if (label->is_field)
        return of_view > 0.2 ? KEPT : IGNORED;
    return of_view > 0.6 ? IGNORED : DROPPED;
}

static bool place_labels(const YocoLoader *loader, const YocoView *view, YocoExample *example) {
    const YocoSample *sample = example->sample;
    example->count = 0;
    for (size_t i = 0; i < sample->label_count; i++) {
        YocoLabel label = sample->labels[i];
        YocoBox whole = yoco_box_to_view(view, label.box);
        label.box = yoco_box_clip(whole, view->placed.width, view->placed.height);
        label.is_field = loader->has_sand && label.class_index == loader->sand_class;
        Fate fate = fate_of(&label, whole, view->placed);
        if (fate == DROPPED)
            continue;
        if (!yoco_reserve(&example->labels, &example->capacity, example->count + 1, sizeof label,
                          &example->error))
            return false;
        label.is_crowd |= fate == IGNORED;
        example->labels[example->count++] = label;
    }
    return true;
}

// Bilinear sampling skips pixels when it shrinks a lot, so halve the picture first.
static void shrink_for(YocoView *view, YocoPicture *picture) {
    size_t channels = (size_t)picture->channels;
    while (view->region.width > 4 * view->width && picture->width > 1) {
        size_t row = picture->width * channels, half_row = (picture->width + 1) / 2 * channels;
        for (int y = 0; y < picture->height; y += 2)
            yoco_halve_rows(picture->pixels + y * row,
                            picture->pixels + YOCO_MIN(y + 1, picture->height - 1) * row,
                            picture->width, picture->channels, picture->pixels + y / 2 * half_row);
        picture->width = (picture->width + 1) / 2;
        picture->height = (picture->height + 1) / 2;
        YocoBox old = view->region;
        view->region = (YocoBox){old.x / 2, old.y / 2, old.width / 2, old.height / 2};
    }
}

// Reads only the part that the view shows, which matters for huge images.
static bool render(YocoRaster *raster, YocoView view, float *input, YocoError *error) {
    YocoBox around = {view.region.x - 1, view.region.y - 1, ceil(view.region.width) + 2,
                      ceil(view.region.height) + 2};
    YocoBox window = yoco_box_clip(around, raster->width, raster->height);
    YocoPicture picture;
    if (!yoco_raster_read(
            raster,
            (YocoWindow){(int)window.x, (int)window.y, (int)window.width, (int)window.height},
            &picture, error))
        return false;
    view.region.x -= window.x;
    view.region.y -= window.y;
    shrink_for(&view, &picture);
    yoco_view_render(&view, &picture, input);
    yoco_picture_free(&picture);
    return true;
}

typedef struct {
    const YocoLoader *loader;
    uint64_t first;
    float *input;
    YocoExample *examples;
} Batch;

static void load_example(void *context, size_t slot, int worker) {
    (void)worker;
    const Batch *batch = context;
    const YocoLoader *loader = batch->loader;
    YocoExample *example = &batch->examples[slot];
    size_t pixels = (size_t)loader->augmenter.size * loader->augmenter.size;
    float *input = batch->input + slot * pixels * loader->reading.channels;
    YocoRandom random = yoco_random(loader->seed, batch->first + slot, 1);
    example->sample = &loader->samples[yoco_sample_of_draw(loader, batch->first + slot)];

    YocoRaster raster;
    example->failed =
        !yoco_raster_open(&raster, example->sample->path, loader->reading, &example->error);
    if (example->failed)
        return;
    YocoView view = yoco_random_view(&loader->augmenter, raster.width, raster.height,
                                     example->sample->sun, &random);
    example->failed =
        !render(&raster, view, input, &example->error) || !place_labels(loader, &view, example);
    yoco_raster_close(&raster);
    if (example->failed)
        return;
    yoco_augment_look(&loader->augmenter, input, loader->reading.channels, &random);
    yoco_normalise(loader->normalisation, input, pixels, loader->reading.channels);
}

bool yoco_load_batch(const YocoLoader *loader, YocoPool *pool, uint64_t first, int count,
                     float *input, YocoExample *examples, YocoError *error) {
    yoco_parallel_for(pool, (size_t)count, load_example, &(Batch){loader, first, input, examples});
    for (int i = 0; i < count; i++)
        if (examples[i].failed)
            return YOCO_FAIL(error, "%s", examples[i].error.message);
    return true;
}
