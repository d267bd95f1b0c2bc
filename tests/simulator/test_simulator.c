// The simulator, judged by its pictures and boxes alone.
#include "data/simulator/simulator.h"
#include "ops/numbers/maths.h"
#include "tests/check.h"

static YocoSimulator *create(YocoSimulation simulation) {
    YocoSimulator *simulator = yoco_simulator_create(&simulation, yoco_isa_best(), &error);
    REQUIRE(simulator);
    return simulator;
}

static YocoScene render(YocoSimulator *simulator, size_t index) {
    YocoScene scene;
    REQUIRE(yoco_simulator_render(simulator, index, &scene, &error));
    return scene;
}

static double pixel(const YocoScene *scene, double x, double y) {
    int last = scene->image.width - 1;
    const uint8_t *pixels = scene->image.pixels;
    return pixels[(int)YOCO_CLAMP(y, 0, last) * (last + 1) + (int)YOCO_CLAMP(x, 0, last)];
}

static uint64_t digest_labels(const YocoScene *scene) {
    uint64_t digest = 0;
    for (size_t i = 0; i < scene->label_count; i++) {
        YocoLabel label = scene->labels[i];
        uint8_t numbers[] = {(uint8_t)label.class_index, (uint8_t)label.box.x, (uint8_t)label.box.y,
                             (uint8_t)label.box.width, (uint8_t)label.box.height};
        digest = yoco_hash(digest, numbers, sizeof numbers);
    }
    return digest;
}

// For scenes under 256 pixels wide.
static uint64_t digest(YocoScene scene) {
    size_t size = (size_t)scene.image.width * scene.image.height;
    return yoco_hash(digest_labels(&scene), scene.image.pixels, size);
}

static void every_instruction_set_gives_the_same_bytes(void) {
    YocoSimulation simulation = {.seed = 5, .size = 75};
    YocoSimulator *best = create(simulation);
    for (YocoIsa isa = 0; isa < yoco_isa_best(); isa++) {
        if (!yoco_isa_supported(isa))
            continue;
        YocoSimulator *other = yoco_simulator_create(&simulation, isa, &error);
        REQUIRE(other);
        for (size_t index = 0; index < 30; index++)
            CHECK(digest(render(best, index)) == digest(render(other, index)));
        yoco_simulator_free(other);
    }
    yoco_simulator_free(best);
}

static void a_scene_depends_on_its_seed_and_index_only(void) {
    YocoSimulator *forwards = create((YocoSimulation){.seed = 1, .size = 64});
    YocoSimulator *backwards = create((YocoSimulation){.seed = 1, .size = 64});
    YocoSimulator *reseeded = create((YocoSimulation){.seed = 2, .size = 64});
    uint64_t digests[20];
    for (size_t index = 0; index < 20; index++)
        digests[index] = digest(render(forwards, index));
    for (size_t index = 20; index-- > 0;) {
        CHECK(digest(render(backwards, index)) == digests[index]);
        uint64_t other = digest(render(reseeded, index));
        for (size_t i = 0; i < 20; i++)
            CHECK(other != digests[i] && (i == index || digests[i] != digests[index]));
    }
    yoco_simulator_free(forwards);
    yoco_simulator_free(backwards);
    yoco_simulator_free(reseeded);
}

// The first harmonic of brightness around an ellipse `share` times the box: its size along the
// direction to the sun, and across it.
static void harmonic(const YocoScene *scene, YocoBox box, double share, double *along,
                     double *across) {
    *along = *across = 0;
    for (int step = 0; step < 24; step++) {
        double turn = step * YOCO_PI / 12, bearing = scene->sun * YOCO_PI / 180 + turn;
        double value = pixel(scene, box.x + 0.5 * box.width * (1 + share * yoco_sin(bearing)),
                             box.y + 0.5 * box.height * (1 - share * yoco_cos(bearing)));
        *along += value * yoco_cos(turn) / 12;
        *across += value * yoco_sin(turn) / 12;
    }
}

static bool is_whole(YocoBox box, int size) {
    return box.x > 0 && box.y > 0 && box.x + box.width < size && box.y + box.height < size;
}

// Inside a crater the wall nearest the sun is dark. Outside the crest, and on a mountain, that
// side is lit. So the sign changes at the box's edge only if the sun and the box are both right.
static void shading_follows_the_sun_and_turns_at_the_box(void) {
    YocoSimulator *simulator = create((YocoSimulation){.seed = 3, .size = 160});
    int craters = 0, dark_inside = 0, lit_outside = 0, mountains = 0, lit_mountains = 0;
    double sum_along = 0, sum_across = 0, along, across;
    for (size_t index = 0; index < 200; index++) {
        YocoScene scene = render(simulator, index);
        for (size_t i = 0; i < scene.label_count; i++) {
            YocoLabel label = scene.labels[i];
            if (!is_whole(label.box, 160) || label.box.width < 14)
                continue;
            harmonic(&scene, label.box, 0.8, &along, &across);
            mountains += label.class_index == YOCO_MOUNTAIN;
            lit_mountains += label.class_index == YOCO_MOUNTAIN && along > 0;
            if (label.class_index != YOCO_CRATER)
                continue;
            craters++;
            dark_inside += along < 0;
            sum_along += along;
            sum_across += across;
            harmonic(&scene, label.box, 1.2, &along, &across);
            lit_outside += along > 0;
        }
    }
    CHECK(craters > 80 && dark_inside > 0.93 * craters && lit_outside > 0.75 * craters);
    CHECK(mountains > 8 && lit_mountains > 0.85 * mountains);
    CHECK_NEAR(yoco_atan2(sum_across, -sum_along) * 180 / YOCO_PI, 0, 3);
    yoco_simulator_free(simulator);
}

// With N(> D) ~ D^-b, each octave of sizes holds 2^b times as many as the next; b is about 2.
static void crater_sizes_follow_a_power_law(void) {
    YocoSimulator *simulator = create((YocoSimulation){.size = 256, .moon = true});
    double counts[3] = {0};
    for (size_t index = 0; index < 40; index++) {
        YocoScene scene = render(simulator, index);
        for (size_t i = 0; i < scene.label_count; i++) {
            YocoLabel label = scene.labels[i];
            CHECK(label.class_index != YOCO_SAND);
            for (int octave = 0; octave < 3; octave++)
                counts[octave] += label.class_index == YOCO_CRATER &&
                                  label.box.width >= 8 << octave && label.box.width < 16 << octave;
        }
    }
    for (int octave = 0; octave < 2; octave++)
        CHECK_NEAR(yoco_log(counts[octave] / counts[octave + 1]) / yoco_log(2), 1.9, 0.5);
    yoco_simulator_free(simulator);
}

static void boxes_lie_in_the_image_at_any_size(void) {
    int seen[YOCO_TERRAIN_CLASSES] = {0}, empty = 0;
    for (int size = YOCO_SCENE_SMALLEST; size < 140; size += 15) {
        YocoSimulator *simulator = create((YocoSimulation){.seed = (uint64_t)size, .size = size});
        for (size_t index = 0; index < 20; index++) {
            YocoScene scene = render(simulator, index);
            CHECK(scene.image.width == size && scene.sun >= 0 && scene.sun <= 360);
            empty += scene.label_count == 0;
            for (size_t i = 0; i < scene.label_count; i++) {
                YocoBox box = scene.labels[i].box;
                CHECK(box.width >= 3 && box.height >= 3);
                CHECK(yoco_box_iou(box, yoco_box_clip(box, size, size)) == 1);
                seen[scene.labels[i].class_index]++;
            }
        }
        yoco_simulator_free(simulator);
    }
    CHECK(empty > 0 && seen[YOCO_CRATER] > 0 && seen[YOCO_SAND] > 0 && seen[YOCO_MOUNTAIN] > 0);
}

static void statistics(const YocoScene *scene, double *mean, double *deviation) {
    const uint8_t *pixels = scene->image.pixels;
    int count = scene->image.width * scene->image.height;
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        sum += pixels[i];
        squares += pixels[i] * pixels[i];
    }
    *mean = sum / count;
    *deviation = sqrt(squares / count - *mean * *mean);
}

static void fading_changes_the_look_but_not_the_labels(void) {
    YocoSimulator *clean = create((YocoSimulation){.size = 96, .look = YOCO_LOOK_CLEAN});
    YocoSimulator *faded = create((YocoSimulation){.size = 96, .look = YOCO_LOOK_FADED});
    for (size_t index = 0; index < 10; index++) {
        YocoScene before = render(clean, index), after = render(faded, index);
        double mean, deviation, faded_mean, faded_deviation;
        statistics(&before, &mean, &deviation);
        statistics(&after, &faded_mean, &faded_deviation);
        CHECK(digest_labels(&before) == digest_labels(&after));
        CHECK(faded_mean > mean && faded_deviation < 0.2 * deviation + 1.6);
    }
    yoco_simulator_free(clean);
    yoco_simulator_free(faded);
}

// A box laid on the ground, by intersecting its centre's ray from the recorded camera.
static YocoBox on_the_ground(const YocoScene *scene, YocoBox box) {
    YocoCamera camera = scene->camera;
    double size = scene->image.width, degree = YOCO_PI / 180, half = camera.field_of_view / 2;
    double focal = size / 2 * yoco_cos(half * degree) / yoco_sin(half * degree);
    double u = box.x + (box.width - size) / 2, v = box.y + (box.height - size) / 2;
    double sine = yoco_sin(camera.tilt * degree), cosine = yoco_cos(camera.tilt * degree);
    double length = scene->altitude / (focal * cosine + v * sine), width = length * box.width;
    double right = length * u;
    double back = scene->altitude * sine / cosine + length * (v * cosine - focal * sine);
    sine = yoco_sin(camera.heading * degree);
    cosine = yoco_cos(camera.heading * degree);
    return (YocoBox){camera.x + right * cosine - back * sine - width / 2,
                     camera.y + right * sine + back * cosine - width / 2, width, width};
}

// A crater in one frame was in the frame before too, at the same place on the ground.
// A box that the frame cuts has no true centre or width to compare.
static void a_descent_keeps_its_ground(void) {
    int craters = 0, found_before = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        YocoSimulation simulation = {.seed = seed, .size = 192, .descent_frames = 5};
        YocoSimulator *earlier = create(simulation), *later = create(simulation);
        double fall = 1;
        for (size_t frame = 1; frame < 5; frame++) {
            YocoScene before = render(earlier, frame - 1), now = render(later, frame);
            fall *= before.altitude / now.altitude;
            for (size_t i = 0; i < now.label_count; i++) {
                YocoLabel label = now.labels[i];
                if (label.class_index != YOCO_CRATER || label.box.width < 14 ||
                    !is_whole(label.box, 192))
                    continue;
                double best = 0;
                for (size_t j = 0; j < before.label_count; j++)
                    best = fmax(best, yoco_box_iou(on_the_ground(&now, label.box),
                                                   on_the_ground(&before, before.labels[j].box)));
                craters++;
                found_before += best > 0.5;
            }
        }
        CHECK(fall > 3.9 && fall < 8.1);
        yoco_simulator_free(earlier);
        yoco_simulator_free(later);
    }
    CHECK(craters > 30 && found_before > 0.8 * craters);
}

static void bad_requests_are_refused(void) {
    CHECK_FAILS(yoco_simulator_create(&(YocoSimulation){.size = 31}, 0, &error), "32 to 4096");
    CHECK_FAILS(yoco_simulator_create(&(YocoSimulation){.size = 4097}, 0, &error), "32 to 4096");
    YocoSimulator *simulator = create((YocoSimulation){.size = 32, .descent_frames = 1});
    YocoScene scene = render(simulator, 0);
    CHECK_FAILS(yoco_simulator_render(simulator, 1, &scene, &error), "no frame 1");
    yoco_simulator_free(simulator);
}

int main(void) {
    RUN(every_instruction_set_gives_the_same_bytes);
    RUN(a_scene_depends_on_its_seed_and_index_only);
    RUN(shading_follows_the_sun_and_turns_at_the_box);
    RUN(crater_sizes_follow_a_power_law);
    RUN(boxes_lie_in_the_image_at_any_size);
    RUN(fading_changes_the_look_but_not_the_labels);
    RUN(a_descent_keeps_its_ground);
    RUN(bad_requests_are_refused);
    return 0;
}
