// yoco.h: the same results as the command's detector, with no allocation in a frame.
#include <pthread.h>

#include "models/detection/detector.h"
#include "nn/layers.h"
#include "tests/api/allocator.h"
#include "tests/check.h"
#include "yoco.h"

// A tiny model whose every prediction is a small, sure box: the most that a frame can ask for.
static void save_eager_model(const char *path, YocoFit fit) {
    char *names[] = {"one", "two"};
    YocoDescription description = {{names, 2, 2}, 64, 64, 1, fit, .sun_on_left = true};
    YocoModel *model = yoco_model_create(
        "yolov3 widths 2 2 2 2 2 2 blocks 1 1 1 1 1 heads 2 2 2 pairs 1 slope 0.1", &description,
        &error);
    REQUIRE(model);
    yoco_model_initialise(model, 1, NULL);
    for (int h = 0; h < model->description.head_count; h++) {
        YocoParameter *bias = model->outputs[h]->inputs[2]->parameter;
        for (int i = 0; i < bias->shape.channels; i++)
            bias->values[i] = i % (YOCO_FIRST_CLASS + 2) >= YOCO_OBJECTNESS ? 3 : 0;
        // Anchors too unlike to suppress each other.
        for (int a = 0; a < model->description.heads[h].anchor_count; a++) {
            model->description.heads[h].anchors[a][0] = 2 + 6 * a;
            model->description.heads[h].anchors[a][1] = 14 - 6 * a;
        }
    }
    REQUIRE(yoco_model_save(model, path, false, &error));
    yoco_model_free(model);
}

static YocoFrameDetector *open_or_stop(YocoOptions options) {
    YocoFrameDetector *detector = yoco_open(&options, error.message);
    REQUIRE(detector);
    return detector;
}

static uint8_t *random_bytes(size_t count, uint64_t seed) {
    uint8_t *bytes = yoco_allocate(count, 1, &error);
    REQUIRE(bytes);
    YocoRandom random = yoco_random(seed, 0, 0);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)yoco_random_bits(&random);
    return bytes;
}

// The widest is tiled, and has more sizes of input than a network keeps plans for.
static void a_frame_allocates_nothing(void) {
    static const int sizes[][2] = {{1, 1}, {96, 64}, {33, 200}, {2100, 40}};
    static const double suns[] = {YOCO_SUN_UNKNOWN, 0, 90, 180, 270};
    for (size_t i = 0; i < YOCO_COUNT(sizes) + 1; i++) {
        const int *size = sizes[i < YOCO_COUNT(sizes) ? i : 1];
        uint8_t *pixels = random_bytes((size_t)size[0] * size[1], i);
        size_t before_opening = allocations;
        YocoFrameDetector *detector = open_or_stop(
            (YocoOptions){size[0], size[1], .model = i < YOCO_COUNT(sizes) ? "eager" : "letterbox",
                          .threads = 1 + i % 2});
        size_t before = allocations;
        CHECK(before > before_opening); // so the counting works
        for (size_t s = 0; s < YOCO_COUNT(suns); s++) {
            YocoFindings found = yoco_detect_frame(detector, pixels, (size_t)size[0], suns[s]);
            CHECK(!found.problem && found.count >= (size_t)size[0] * size[1] / 64);
        }
        CHECK(allocations == before);
        yoco_close(detector);
        free(pixels);
    }
}

static void padded_rows_give_the_results_of_a_file(void) {
    enum { WIDTH = 70, HEIGHT = 45, PADDING = 13 };
    YocoModel *model = yoco_model_load("eager", &error);
    REQUIRE(model);
    YocoDetector plain = {yoco_model_network(model, &(YocoCpu){0}, &error), .confidence = 0.25};
    for (int channels = 1; channels <= 4; channels++) {
        size_t row = (size_t)WIDTH * channels, stride = row + PADDING;
        uint8_t *padded = random_bytes(HEIGHT * stride, 7), packed[HEIGHT * WIDTH * 4];
        for (size_t y = 0; y < HEIGHT; y++)
            memcpy(packed + y * row, padded + y * stride, row);
        REQUIRE(yoco_png_write("frame.png", &(YocoImage){WIDTH, HEIGHT, channels, .pixels = packed},
                               &error));
        REQUIRE(yoco_detect_file(&plain, "frame.png", NAN, &error));
        YocoFrameDetector *detector =
            open_or_stop((YocoOptions){WIDTH, HEIGHT, channels, .model = "eager"});
        YocoFindings found = yoco_detect_frame(detector, padded, stride, YOCO_SUN_UNKNOWN);
        REQUIRE(found.count > 0 && found.count == plain.found.count && found.sun == plain.sun);
        for (size_t i = 0; i < found.count; i++) {
            YocoDetection expected = plain.found.items[i];
            CHECK(found.items[i].x == expected.box.x &&
                  found.items[i].height == expected.box.height &&
                  found.items[i].score == expected.score);
            CHECK(strcmp(found.items[i].class_name, expected.class_index ? "two" : "one") == 0);
        }
        CHECK(yoco_detect_frame(detector, padded, row - 1, 0).problem);
        yoco_close(detector);
        free(padded);
    }
    plain.network->free(plain.network);
    yoco_detector_free(&plain);
    yoco_model_free(model);
}

typedef struct {
    YocoFrameDetector *detector;
    uint8_t *pixels;
    double total;
} Flight;

static void *fly(void *context) {
    Flight *flight = context;
    flight->total = 0;
    for (int frame = 0; frame < 12; frame++) {
        YocoFindings found = yoco_detect_frame(flight->detector, flight->pixels, 64, 90 * frame);
        for (size_t i = 0; i < found.count; i++)
            flight->total += found.items[i].score * found.items[i].x;
    }
    return NULL;
}

static void two_detectors_run_in_two_threads(void) {
    Flight flights[2];
    double alone[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        flights[i] =
            (Flight){open_or_stop((YocoOptions){64, 64, .model = "eager", .threads = 1 + i}),
                     .pixels = random_bytes(4096, (uint64_t)i)};
        fly(&flights[i]);
        alone[i] = flights[i].total;
    }
    for (int i = 0; i < 2; i++)
        REQUIRE(pthread_create(&threads[i], NULL, fly, &flights[i]) == 0);
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        CHECK(alone[i] > 0 && flights[i].total == alone[i]);
        yoco_close(flights[i].detector);
        free(flights[i].pixels);
    }
}

static void bad_options_are_named(void) {
    CHECK_FAILS(yoco_open(&(YocoOptions){0}, error.message), "0 x 0 pixels");
    CHECK_FAILS(yoco_open(&(YocoOptions){8, 4097, .channels = 1}, error.message), "1 to 4096");
    CHECK_FAILS(yoco_open(&(YocoOptions){8, 8, .channels = 5}, error.message), "5 channels");
    CHECK_FAILS(yoco_open(&(YocoOptions){8, 8, .confidence = NAN}, error.message), "confidence");
    CHECK_FAILS(yoco_open(&(YocoOptions){8, 8, .model = "absent"}, error.message), "absent");
    CHECK_FAILS(yoco_open(&(YocoOptions){8, 8, .model = "eager", .threads = -1}, error.message),
                "threads");
    yoco_close(open_or_stop((YocoOptions){8, 8, .model = NULL}));
}

#ifndef SANITIZED
// Fails the last allocations, which are yoco_open's own; the model loader's come first.
static void opening_survives_a_failed_allocation(void) {
    YocoOptions options = {8, 8, .model = "eager"};
    size_t start = allocations;
    yoco_close(open_or_stop(options));
    size_t count = allocations - start, live = live_blocks;
    for (size_t back = 1; back <= 30; back++) {
        failing_allocation = allocations + count - back;
        YocoFrameDetector *detector = yoco_open(&options, error.message);
        CHECK(detector || strstr(error.message, "memory"));
        yoco_close(detector);
        CHECK(live_blocks == live);
    }
    failing_allocation = SIZE_MAX;
}
#endif

int main(void) {
    save_eager_model("eager", YOCO_FIT_NATIVE);
    save_eager_model("letterbox", YOCO_FIT_LETTERBOX);
    RUN(a_frame_allocates_nothing);
    RUN(padded_rows_give_the_results_of_a_file);
    RUN(two_detectors_run_in_two_threads);
    RUN(bad_options_are_named);
#ifndef SANITIZED
    RUN(opening_survives_a_failed_allocation);
#endif
    return 0;
}
