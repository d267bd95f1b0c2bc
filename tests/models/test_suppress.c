// Non-maximum suppression against comparing every pair.
#include "models/detection/suppress.h"
#include "tests/check.h"

enum { COUNT = 400 };

// Takes the best box that is left, and strikes out its rivals.
static size_t suppress_naively(YocoDetection *items, double overlap, YocoDetection *kept) {
    for (size_t count = 0;; count++) {
        YocoDetection *best = items;
        for (YocoDetection *item = items; item < items + COUNT; item++)
            best = item->score > best->score ? item : best;
        if (best->score < 0)
            return count;
        kept[count] = *best;
        best->score = -1;
        for (YocoDetection *item = items; item < items + COUNT; item++)
            if (item->class_index == best->class_index &&
                yoco_box_iou(item->box, best->box) > overlap)
                item->score = -1;
    }
}

// Most boxes are a near miss of an earlier one, at sizes from under a pixel to thousands.
static void scatter(YocoDetection *items, YocoRandom *random) {
    for (size_t i = 0; i < COUNT; i++) {
        YocoBox box = items[yoco_random_below(random, i + 1)].box;
        if (i % 8 == 0 || box.width == 0) {
            box.width = yoco_random_log_uniform(random, 0.3, 3000);
            box.height = box.width * yoco_random_log_uniform(random, 0.1, 10);
            box.x = yoco_random_uniform(random, -500, 500);
            box.y = yoco_random_uniform(random, -500, 500);
        }
        box.x += box.width * yoco_random_uniform(random, -0.4, 0.4);
        box.y += box.height * yoco_random_uniform(random, -0.2, 0.2);
        box.width *= yoco_random_log_uniform(random, 0.5, 2);
        items[i] = (YocoDetection){box, i % 5 == 0, yoco_random_uniform(random, 0, 1)};
    }
}

static void the_grid_keeps_what_the_quadratic_loop_keeps(void) {
    static const double overlaps[] = {0.1, 0.3, 0.45, 0.7, 1};
    for (size_t seed = 0; seed < 40; seed++) {
        YocoDetection items[COUNT] = {0}, copy[COUNT], expected[COUNT];
        size_t workspace[2 * COUNT];
        double overlap = overlaps[seed % YOCO_COUNT(overlaps)];
        scatter(items, &(YocoRandom){seed});
        size_t count = suppress_naively(memcpy(copy, items, sizeof items), overlap, expected);
        REQUIRE(yoco_suppress(items, COUNT, overlap, workspace) == count);
        CHECK((count == COUNT) == (overlap == 1));
        for (size_t i = 0; i < count; i++)
            CHECK(items[i].score == expected[i].score && items[i].box.x == expected[i].box.x);
    }
    CHECK(yoco_suppress(NULL, 0, 0.5, NULL) == 0);
}

int main(void) {
    RUN(the_grid_keeps_what_the_quadratic_loop_keeps);
}
