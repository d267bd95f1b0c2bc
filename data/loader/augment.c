#include "data/loader/augment.h"

#include "ops/numbers/maths.h"

// Users know the sun only roughly, so the network also sees it this many degrees further off.
static const double SUN_DOUBT = 20;

static void choose_orientation(const YocoAugmenter *augmenter, double sun, YocoRandom *random,
                               YocoView *view) {
    bool varies = augmenter->kind != YOCO_AUGMENT_NONE;
    view->flipped =
        varies && yoco_random_chance(random, 0.5); // upside down keeps a sun on the left
    if (augmenter->sun_on_left && !isnan(sun))
        view->turns =
            yoco_turns_for_sun(sun + varies * yoco_random_uniform(random, -SUN_DOUBT, SUN_DOUBT));
    else if (augmenter->kind == YOCO_AUGMENT_TERRAIN)
        view->turns = (int)yoco_random_below(random, 4);
    else
        view->turns = view->flipped ? 2 : 0; // together, a left-right mirror
}

// A crop of `wanted` pixels from `available`, or all of them and some padding.
static double choose_start(const YocoAugmenter *augmenter, double available, double wanted,
                           YocoRandom *random) {
    double where = augmenter->kind == YOCO_AUGMENT_NONE ? 0.5 : yoco_random_uniform(random, 0, 1);
    return floor((available - wanted) * where);
}

YocoView yoco_random_view(const YocoAugmenter *augmenter, int width, int height, double sun,
                          YocoRandom *random) {
    int size = augmenter->size;
    YocoView view = {.placed = {0, 0, size, size}, .width = size, .height = size};
    choose_orientation(augmenter, sun, random, &view);

    double scale = augmenter->letterboxes ? (double)size / YOCO_MAX(width, height) : 1, aspect = 1;
    if (augmenter->kind == YOCO_AUGMENT_PAPER) {
        scale *= yoco_random_uniform(random, 0.25, 2);
        aspect = yoco_random_uniform(random, 0.7, 1.3);
        aspect /= yoco_random_uniform(random, 0.7, 1.3);
    } else if (augmenter->kind != YOCO_AUGMENT_NONE && yoco_random_chance(random, 0.7)) {
        // The other views stay as sharp as they will be in use. A few close-ups supply large
        // objects.
        bool close_up = augmenter->kind == YOCO_AUGMENT_TERRAIN && yoco_random_chance(random, 0.15);
        scale *= yoco_random_log_uniform(random, close_up ? 1.5 : 0.6, close_up ? 3 : 1.5);
        aspect = yoco_random_log_uniform(random, 0.9, 1 / 0.9);
    }
    // In use, an image is padded on the right and below to the size that the network takes, and
    // the coarsest level of its pyramid can be half as wide as a crop.
    if (augmenter->kind == YOCO_AUGMENT_TERRAIN && yoco_random_chance(random, 0.2)) {
        view.placed.width -= (double)yoco_random_below(random, (size_t)size / 2);
        view.placed.height -= (double)yoco_random_below(random, (size_t)size / 2);
    }
    view.region.width =
        (view.turns % 2 ? view.placed.height : view.placed.width) / (scale * sqrt(aspect));
    view.region.height =
        (view.turns % 2 ? view.placed.width : view.placed.height) * sqrt(aspect) / scale;
    view.region.x = choose_start(augmenter, width, view.region.width, random);
    view.region.y = choose_start(augmenter, height, view.region.height, random);
    return view;
}

// Mixes each value with its neighbours `step` before and after it. A negative share sharpens.
static void blur_along(float *values, size_t count, size_t step, float share) {
    enum { STRIP = 256 };
    float before[STRIP];
    for (size_t first = 0; first < step; first += STRIP) {
        size_t width = YOCO_MIN(STRIP, step - first);
        for (size_t at = first; at < count; at += step)
            for (size_t i = 0; i < width; i++) {
                float value = values[at + i],
                      after = at + step < count ? values[at + step + i] : value;
                values[at + i] += share * ((at == first ? value : before[i]) + after - 2 * value);
                before[i] = value;
            }
    }
}

// A wide lens darkens its corners, and the ground is brightest opposite the sun. A network that has
// not seen that takes the whole frame for one crater.
static void light_unevenly(float *input, int size, int channels, YocoRandom *random) {
    float centre_x = (float)yoco_random_uniform(random, -0.2, 1.2) * size;
    float centre_y = (float)yoco_random_uniform(random, -0.2, 1.2) * size;
    float radius = (float)yoco_random_log_uniform(random, 0.25, 1.5) * size;
    float depth = (float)yoco_random_uniform(random, 0.2, 0.9);
    bool bright_centre = yoco_random_chance(random, 0.7);
    float relief =
        (float)yoco_random_log_uniform(random, 0.25, 1); // from afar, the light dominates
    for (int y = 0; y < size; y++)
        for (int x = 0; x < size; x++) {
            float distance = ((x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y)) /
                             (radius * radius);
            float light = 1 - depth * (bright_centre ? distance : 1) / (1 + distance);
            for (int c = 0; c < channels; c++, input++)
                *input = light * (0.6f + relief * (*input - 0.6f));
        }
}

static void vary_terrain(float *input, int size, int channels, YocoRandom *random) {
    size_t row = (size_t)size * channels, count = row * size;
    if (yoco_random_chance(random, 0.4)) {
        float share = (float)yoco_random_uniform(random, -0.2, 0.3);
        blur_along(input, count, row, share);
        for (int y = 0; y < size; y++)
            blur_along(input + y * row, row, (size_t)channels, share);
    }
    if (yoco_random_chance(random, 0.2))
        light_unevenly(input, size, channels, random);
    float bend = (float)yoco_random_uniform(random, -0.8, 0.8); // of the tone curve
    float contrast = (float)yoco_random_log_uniform(random, 0.4, 1.3);
    float brightness = (float)yoco_random_uniform(random, 0, 1) * (1 - contrast);
    float noise = yoco_random_chance(random, 0.5)
                      ? (float)yoco_random_log_uniform(random, 0.002, 0.03) * contrast
                      : 0;
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++, bits >>= 16) {
        bits = i % 4 ? bits : yoco_random_bits(random);
        float grain =
            (float)((int)(bits & 255) - (int)(bits >> 8 & 255)) * (1 / 104.5f); // deviation 1
        float value = input[i] + bend * input[i] * (1 - input[i]);
        input[i] = brightness + contrast * value + noise * grain;
    }
}

// Hue turns the colour about the grey axis, and saturation stretches it away from that axis.
static void vary_colour(float *input, size_t pixels, int channels, YocoRandom *random) {
    double hue = yoco_random_uniform(random, -0.1, 0.1) * 2 * YOCO_PI;
    double saturation = yoco_random_log_uniform(random, 1 / 1.5, 1.5);
    float value = (float)yoco_random_log_uniform(random, 1 / 1.5, 1.5);
    float along = (float)(saturation * yoco_cos(hue)),
          round = (float)(saturation * yoco_sin(hue) / sqrt(3));
    for (float *pixel = input; pixel < input + pixels * channels; pixel += channels) {
        float old[3] = {pixel[0], pixel[1 % channels], pixel[2 % channels]};
        float grey = (old[0] + old[1] + old[2]) / 3;
        for (int c = 0; c < channels && c < 3; c++) {
            float changed = value * (grey + along * (old[c] - grey) +
                                     round * (old[(c + 2) % 3] - old[(c + 1) % 3]));
            pixel[c] = changed < 0 ? 0 : changed > 1 ? 1 : changed; // keeps NaN
        }
    }
}

void yoco_augment_look(const YocoAugmenter *augmenter, float *input, int channels,
                       YocoRandom *random) {
    if (augmenter->kind == YOCO_AUGMENT_TERRAIN)
        vary_terrain(input, augmenter->size, channels, random);
    else if (augmenter->kind == YOCO_AUGMENT_PAPER)
        vary_colour(input, (size_t)augmenter->size * augmenter->size, channels, random);
}
