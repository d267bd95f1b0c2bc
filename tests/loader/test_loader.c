// The shuffle, and batches whose labels must still fit their pixels after augmentation.
#include "data/loader/loader.h"
#include "tests/loader/painted.h"

enum { SIZE = 64, PIXELS = SIZE * SIZE, BATCH = 24 };

static void each_epoch_is_a_new_order_of_all_samples(void) {
    for (size_t count = 1; count < 1100; count += 1 + count / 8) {
        YocoLoader loader = {.count = count, .seed = 3, .augmenter = {.kind = YOCO_AUGMENT_PLAIN}};
        int seen[1100] = {0}, repeats = 0, wrong = 0;
        for (uint64_t draw = 0; draw < 3 * count; draw++) {
            size_t sample = yoco_sample_of_draw(&loader, draw);
            REQUIRE(sample < count);
            wrong += seen[sample]++ != (int)(draw / count);
            repeats += sample == yoco_sample_of_draw(&loader, draw + count);
        }
        CHECK(wrong == 0 && repeats < 30);
    }
}

static void any_sample_is_as_likely_to_come_first(void) {
    YocoLoader loader = {.count = 10, .augmenter = {.kind = YOCO_AUGMENT_PLAIN}};
    int firsts[10] = {0};
    for (uint64_t epoch = 0; epoch < 10000; epoch++)
        firsts[yoco_sample_of_draw(&loader, epoch * 10)]++;
    for (int i = 0; i < 10; i++)
        CHECK_NEAR(firsts[i], 1000, 150);
}

static float input[BATCH][PIXELS];
static YocoExample examples[BATCH];

static void load(const YocoLoader *loader, YocoPool *pool, uint64_t first) {
    REQUIRE(yoco_load_batch(loader, pool, first, BATCH, (float *)input, examples, &error));
}

// Padding is mid grey, and the paper's recipe may darken white to two thirds.
static YocoBox bright_box(const float *pixels) {
    int left = SIZE, top = SIZE, right = 0, bottom = 0;
    for (int i = 0; i < PIXELS; i++)
        if (pixels[i] > 0.55f) {
            left = YOCO_MIN(left, i % SIZE);
            top = YOCO_MIN(top, i / SIZE);
            right = YOCO_MAX(right, i % SIZE + 1);
            bottom = i / SIZE + 1;
        }
    return (YocoBox){left, top, right - left, bottom - top};
}

// The largest picture is halved on its way.
static void labels_follow_their_pixels(void) {
    static const struct {
        YocoAugmentation kind;
        bool letterboxes;
        double scale;
    } cases[] = {{YOCO_AUGMENT_NONE, false, 1},
                 {YOCO_AUGMENT_NONE, true, 5},
                 {YOCO_AUGMENT_PLAIN, false, 1},

                 {YOCO_AUGMENT_PAPER, true, 3}};
    for (size_t i = 0; i < YOCO_COUNT(cases); i++) {
        double s = cases[i].scale;
        YocoLabel label = {{45 * s, 50 * s, 40 * s, 24 * s}, .class_index = 2};
        YocoSample sample = {"box.png", 0, (int)(140 * s), (int)(121 * s), NAN, &label, 1};
        paint_sample(&sample);
        YocoLoader loader = {&sample,
                             1,
                             7,
                             {cases[i].kind, SIZE, cases[i].letterboxes, false},
                             {.channels = 1},
                             .normalisation = YOCO_NORMALISE_NONE};
        load(&loader, NULL, 0);
        int labelled = 0;
        for (int n = 0; n < BATCH; n++) {
            if (!examples[n].count)
                continue;
            YocoBox seen = bright_box(input[n]), told = examples[n].labels[0].box;
            CHECK(fabs(seen.x - told.x) < 1 && fabs(seen.y - told.y) < 1);
            CHECK(fabs(seen.width - told.width) < 1.7 && fabs(seen.height - told.height) < 1.7);
            labelled += examples[n].labels[0].class_index == 2;
        }
        CHECK(labelled > BATCH / 2);
    }
}

static void the_sunny_side_ends_up_on_the_left(void) {
    static const YocoBox sides[] = {
        {0, 0, 200, 100}, {100, 0, 100, 200}, {0, 100, 200, 100}, {0, 0, 100, 200}};
    for (int side = 0; side < 4; side++) {
        YocoSample sample = {"sun.png", 0, 200, 200, 90.0 * side, &(YocoLabel){.box = sides[side]},
                             1};
        paint_sample(&sample);
        load(&(YocoLoader){&sample,
                           1,
                           7,
                           {YOCO_AUGMENT_PLAIN, SIZE, true, true},
                           {.channels = 1},
                           .normalisation = YOCO_NORMALISE_IMAGE},
             NULL, 0);
        for (int n = 0; n < BATCH; n++) {
            double rightwards = 0, downwards = 0; // where the brightness lies
            for (int y = 0; y < SIZE; y++)
                for (int x = 0; x < SIZE; x++) {
                    rightwards += x * input[n][y * SIZE + x];
                    downwards += y * input[n][y * SIZE + x];
                }
            CHECK(rightwards < -10 * fabs(downwards));
        }
    }
}

static void terrain_with_no_known_sun_is_seen_all_eight_ways_and_keeps_its_shape(void) {
    YocoAugmenter augmenter = {YOCO_AUGMENT_TERRAIN, SIZE, false, true};
    YocoRandom random = yoco_random(1, 0, 0);
    int ways[8] = {0};
    for (int i = 0; i < 800; i++) {
        YocoView view = yoco_random_view(&augmenter, 300, 200, NAN, &random);
        YocoBox square = yoco_box_to_view(&view, (YocoBox){0, 0, 10, 10});
        CHECK_NEAR(square.width / square.height, 1, 0.2);
        CHECK(yoco_box_intersection(view.region, (YocoBox){0, 0, 300, 200}) >
              0.999 * view.region.width * view.region.height);
        ways[view.turns + 4 * view.flipped]++;
    }
    for (int way = 0; way < 8; way++)
        CHECK_NEAR(ways[way], 100, 40);
}

static void a_draw_depends_on_its_number_alone(void) {
    YocoSample sample = {"box.png", 0, 90, 70, NAN, &(YocoLabel){.box = {20, 20, 30, 9}}, 1};
    paint_sample(&sample);
    YocoLoader loader = {&sample,
                         1,
                         7,
                         {YOCO_AUGMENT_TERRAIN, SIZE, false, false},
                         {.channels = 1},
                         .normalisation = YOCO_NORMALISE_IMAGE};
    YocoPool *pool = yoco_pool_create(3, &error);
    load(&loader, NULL, 0);
    uint64_t sixth = yoco_hash(0, input[5], sizeof input[0]);
    load(&loader, pool, 5);
    CHECK(yoco_hash(0, input[0], sizeof input[0]) == sixth);
    CHECK(yoco_hash(0, input[5], sizeof input[0]) != sixth);
    sample.path = "gone.png";
    CHECK_FAILS(yoco_load_batch(&loader, pool, 0, BATCH, (float *)input, examples, &error),
                "gone.png");
    yoco_pool_free(pool);
}

// In the middle 64 px of the picture: a whole box, a sliver, a small corner, and a huge box's
// inside.
static void pieces_of_boxes_are_dropped_or_ignored(void) {
    YocoLabel labels[] = {{{80, 80, 20, 20}, .class_index = 0},
                          {{90, 90, 2, 20}, .class_index = 1},
                          {{40, 40, 34, 34}, .class_index = 2},
                          {{0, 0, 200, 200}, .class_index = 3}};
    YocoSample sample = {"box.png", 0, 200, 200, NAN, labels, YOCO_COUNT(labels)};
    paint_sample(&sample);
    YocoLoader loader = {&sample, 1, .augmenter = {.size = SIZE}, .reading.channels = 1};
    load(&loader, NULL, 0);
    REQUIRE(examples[0].count == 2);
    CHECK(examples[0].labels[0].class_index == 0 && !examples[0].labels[0].is_crowd);
    CHECK(examples[0].labels[1].class_index == 3 && examples[0].labels[1].is_crowd);
    // The inside of a dune field is sand, and its corner is no proof of bare ground.
    loader.has_sand = true;
    for (loader.sand_class = 2; loader.sand_class <= 3; loader.sand_class++) {
        load(&loader, NULL, 0);
        const YocoLabel *sand = &examples[0].labels[1];
        CHECK(sand->class_index == loader.sand_class && sand->is_field &&
              sand->is_crowd == (loader.sand_class == 2));
    }
}

int main(void) {
    RUN(each_epoch_is_a_new_order_of_all_samples);
    RUN(any_sample_is_as_likely_to_come_first);
    RUN(labels_follow_their_pixels);
    RUN(the_sunny_side_ends_up_on_the_left);
    RUN(terrain_with_no_known_sun_is_seen_all_eight_ways_and_keeps_its_shape);
    RUN(pieces_of_boxes_are_dropped_or_ignored);
    RUN(a_draw_depends_on_its_number_alone);
    for (int n = 0; n < BATCH; n++)
        free(examples[n].labels);
}
