// The detector round a fake network that finds painted rectangles exactly. Like a real one, it
// also reports the part of an object that the edge of its input has cut off.
#include "models/detection/detector.h"
#include "tests/check.h"

enum { MOST_BLOBS = 100, STRIDE = 8, ANCHORS = 2, FIELDS = YOCO_FIRST_CLASS + 1, LARGEST = 1024 };
static const float LIGHT = 0.25f;

// Each blob has a shade of its own, which no blend with black can be. Blob 0 has no data's.
static float shade(int blob) {
    return blob ? 1 - blob / 512.0f : 0.5f;
}

// ---- The network ----

static struct {
    YocoNetwork network;
    YocoDescription description;
    int width, height, first_blob;
    float input[LARGEST * LARGEST], output[LARGEST / STRIDE * (LARGEST / STRIDE) * ANCHORS][FIELDS];
} fake;

static float *prepare(YocoNetwork *network, int height, int width, YocoError *unused) {
    (void)network;
    (void)unused;
    REQUIRE(height <= LARGEST && width <= LARGEST && height % 32 == 0 && width % 32 == 0);
    fake.height = height;
    fake.width = width;
    return fake.input;
}

static float logit(double p) {
    return (float)log(p / (1 - p));
}

typedef struct {
    int left, top, right, bottom;
    bool lit; // from the left
} Extent;

// Later blobs are less certain.
static void report(int blob, Extent extent) {
    double x = (extent.left + extent.right) / 2.0 / STRIDE,
           y = (extent.top + extent.bottom) / 2.0 / STRIDE;
    float *raw = fake.output[((int)y * (fake.width / STRIDE) + (int)x) * ANCHORS + blob % ANCHORS];
    raw[YOCO_X] = logit((x - floor(x) + 0.5) / 2);
    raw[YOCO_Y] = logit((y - floor(y) + 0.5) / 2);
    raw[YOCO_WIDTH] = (float)log((extent.right - extent.left) / 10.0);
    raw[YOCO_HEIGHT] = (float)log((extent.bottom - extent.top) / 20.0);
    raw[YOCO_OBJECTNESS] = logit(0.99 - blob / 200.0);
    raw[YOCO_FIRST_CLASS] = 30;
}

static void run(YocoNetwork *network, const float *outputs[YOCO_MAX_HEADS]) {
    Extent extents[MOST_BLOBS];
    for (int blob = 0; blob < MOST_BLOBS; blob++)
        extents[blob] = (Extent){LARGEST, LARGEST, 0, 0, false};
    for (int i = 0; i < fake.width * fake.height; i++) {
        int x = i % fake.width, y = i / fake.width;
        int blob = fake.input[i] == shade(0) ? 0 : (int)((1 - fake.input[i]) * 512);
        if (blob >= MOST_BLOBS || fake.input[i] != shade(blob))
            continue;
        Extent *e = &extents[blob];
        *e = (Extent){YOCO_MIN(e->left, x), YOCO_MIN(e->top, y), YOCO_MAX(e->right, x + 1), y + 1,
                      e->lit || (x > 0 && fake.input[i - 1] == LIGHT)};
    }
    for (int i = 0; i < fake.width / STRIDE * (fake.height / STRIDE) * ANCHORS; i++)
        fake.output[i][YOCO_OBJECTNESS] = -30;
    for (int blob = fake.first_blob; blob < MOST_BLOBS; blob++)
        if (extents[blob].right && (extents[blob].lit || !network->description->sun_on_left))
            report(blob, extents[blob]);
    outputs[0] = (float *)fake.output;
}

// ---- The scene ----

static YocoPicture picture;
static YocoDetector detector;
static YocoBox blobs[MOST_BLOBS];
static int blob_count;

static void begin(int width, int height, int tile) {
    static char *names[] = {"blob"};
    yoco_picture_free(&picture);
    REQUIRE(yoco_picture_create(&picture, width, height, 1, &error));
    fake.description = (YocoDescription){
        {names, 1, 1},  192, 192, 1, .heads = {{STRIDE, ANCHORS, {{10, 20}, {10, 20}}, 2}},
        .head_count = 1};
    fake.network = (YocoNetwork){&fake.description, .prepare = prepare, .run = run};
    fake.first_blob = 1;
    yoco_detector_free(&detector);
    detector = (YocoDetector){&fake.network, YOCO_DEFAULT_CONFIDENCE, .tile = tile};
    blob_count = 0;
}

static void paint(YocoBox box, float value) {
    for (int y = (int)box.y; y < box.y + box.height; y++)
        for (int x = (int)box.x; x < box.x + box.width; x++)
            picture.pixels[y * picture.width + x] = value;
}

static void add_blob(YocoBox box) {
    blobs[blob_count++] = box;
    paint(box, shade(blob_count));
}

static size_t detect(double sun) {
    REQUIRE(yoco_detect_picture(&detector, &picture, sun, &error));
    return detector.found.count;
}

// Each blob once, in order, and nothing else.
static void check_blobs(double sun, double least_iou) {
    CHECK_NEAR(detect(sun), blob_count, 0);
    for (int i = 0; detector.found.count == (size_t)blob_count && i < blob_count; i++)
        CHECK_NEAR(yoco_box_iou(detector.found.items[i].box, blobs[i]), 1, 1 - least_iou);
}

// Tries to add a blob somewhere with room round it.
static void add_random_blob(YocoRandom *random, double side, double aspect) {
    YocoBox box = {0, 0, floor(side), floor(side * aspect)};
    box.x = floor(yoco_random_uniform(random, 0, picture.width - box.width + 1));
    box.y = floor(yoco_random_uniform(random, 0, picture.height - box.height + 1));
    YocoBox room = {box.x - 8, box.y - 8, box.width + 16, box.height + 16};
    for (int i = 0; i < blob_count; i++)
        if (yoco_box_intersection(room, blobs[i]) > 0)
            return;
    add_blob(box);
}

static void seams_neither_double_nor_lose_boxes(void) {
    YocoRandom random = yoco_random(1, 0, 0);
    for (int i = 0; i < 8; i++) {
        begin(500 + 37 * i, 700 - 41 * i, i % 2 ? 96 : 256);
        if (i % 4 == 3)
            fake.network.fixed_width = fake.network.fixed_height = 160;
        for (int blob = 0; blob < 80; blob++)
            add_random_blob(&random, yoco_random_log_uniform(&random, 6, 31), 1);
        check_blobs(NAN, 0.8);
    }
}

static void a_large_object_is_not_also_found_in_pieces(void) {
    YocoRandom random = yoco_random(2, 0, 0);
    for (int i = 0; i < 12; i++) {
        begin(600, 500, i % 2 ? 96 : 320);
        for (int blob = 0; blob < 20; blob++)
            add_random_blob(&random, yoco_random_log_uniform(&random, 60, 300), i % 3 ? 1 : 0.5);
        check_blobs(NAN, 0.7);
    }
}

static void a_small_object_inside_a_large_one_survives(void) {
    begin(640, 480, 0);
    add_blob((YocoBox){160, 80, 320, 320});
    add_blob((YocoBox){312, 232, 16, 16});
    check_blobs(NAN, 0.99);
}

static void the_floor_and_the_limit_keep_the_best(void) {
    begin(200, 40, 0);
    for (int i = 0; i < 5; i++)
        add_blob((YocoBox){40.0 * i, 0, 20, 20});
    detector.confidence = 0.972;
    CHECK(detect(NAN) == 3 && detector.dropped == 0);
    detector.most = 2;
    blob_count = 2;
    check_blobs(NAN, 0.99);
    CHECK(detector.dropped == 1);
}

// The network cannot tell no data from mid grey, but the detector can.
static void nothing_is_found_on_no_data(void) {
    begin(256, 256, 0);
    fake.first_blob = 0;
    paint((YocoBox){40, 100, 48, 48}, shade(0));
    CHECK(detect(NAN) == 1);
    paint((YocoBox){40, 100, 48, 48}, NAN);
    CHECK(detect(NAN) == 0);
    fake.first_blob = 1;
    add_blob((YocoBox){120, 20, 30, 30});
    paint((YocoBox){135, 35, 1, 1}, NAN);
    check_blobs(NAN, 0.99);
}

// The wider picture is too large to try four times, so it is judged by samples.
static void light_from_any_side_is_turned_to_the_left(void) {
    for (int i = 0; i < 8; i++) {
        int side = i % 4, dx = (side == 1) - (side == 3), dy = (side == 2) - (side == 0);
        begin(i < 4 ? 300 : 1300, 170, 0);
        fake.description.sun_on_left = true;
        for (int x = 16; x + 40 < picture.width; x += 88) {
            YocoBox box = {x, 16 + x % 96, 32, 16};
            paint((YocoBox){box.x + 4 * dx, box.y + 4 * dy, box.width, box.height}, LIGHT);
            add_blob(box);
        }
        check_blobs(90 * side + 30, 0.99);
        CHECK(detect(90 * side + 180) == 0);
        check_blobs(NAN, 0.99);
        CHECK(detector.sun == 90 * side);
    }
}

static void shrunk_pictures_give_boxes_in_their_own_pixels(void) {
    static const double scales[] = {0.25, 1, 4};
    for (int i = 0; i < 6; i++) {
        double s = scales[i / 2];
        begin((int)(400 * s) + 1, (int)(240 * s) + 1, 0);
        fake.description.fit = i % 2 ? YOCO_FIT_STRETCH : YOCO_FIT_LETTERBOX;
        add_blob((YocoBox){280 * s, 120 * s, 100 * s, 80 * s});
        add_blob((YocoBox){0, 20 * s, 120 * s, 160 * s});
        check_blobs(NAN, 0.9);
    }
}

int main(void) {
    RUN(seams_neither_double_nor_lose_boxes);
    RUN(a_large_object_is_not_also_found_in_pieces);
    RUN(a_small_object_inside_a_large_one_survives);
    RUN(the_floor_and_the_limit_keep_the_best);
    RUN(nothing_is_found_on_no_data);
    RUN(light_from_any_side_is_turned_to_the_left);
    RUN(shrunk_pictures_give_boxes_in_their_own_pixels);
    yoco_picture_free(&picture);
    yoco_detector_free(&detector);
}
