// The hazard map against a plain search, frames that must never be safe, and following the sun.
#include "data/simulator/simulator.h"
#include "models/landing/lander.h"
#include "ops/numbers/maths.h"
#include "tests/check.h"

enum { SIZE = 160, AREA = SIZE * SIZE };
static const double RADIUS = 12;

static float terrain[AREA], pixels[AREA];
static const YocoPicture FRAME = {SIZE, SIZE, 1, pixels};
static YocoHazardMap map;
static YocoSite sites[YOCO_MOST_SITES];

static void simulate_terrain(void) {
    YocoScene scene;
    YocoSimulator *simulator = yoco_simulator_create(
        &(YocoSimulation){1, SIZE, .descent_frames = 1}, yoco_isa_best(), &error);
    REQUIRE(simulator && yoco_simulator_render(simulator, 0, &scene, &error));
    for (int i = 0; i < AREA; i++)
        terrain[i] = ((uint8_t *)scene.image.pixels)[i] / 255.0f;
    yoco_simulator_free(simulator);
}

static int choose(YocoDetection *items, size_t count, double radius) {
    REQUIRE(yoco_map_visibility(&map, &FRAME, &error));
    return yoco_choose_sites(&map, &(YocoDetections){items, count, count}, 0.25, radius, sites);
}

static double true_clearance(double x, double y, const YocoDetection *items, size_t count) {
    double least = fmin(fmin(x, SIZE - x), fmin(y, SIZE - y));
    for (size_t i = 0; i < count; i++) {
        YocoBox box = items[i].box;
        double across = x - YOCO_CLAMP(x, box.x, box.x + box.width);
        double down = y - YOCO_CLAMP(y, box.y, box.y + box.height);
        least = fmin(least, sqrt(across * across + down * down));
    }
    return least;
}

// Cells round boxes outwards and centres to the nearest, which can cost 1.5 diagonals of a cell.
static void sites_are_clear_and_none_is_overlooked(void) {
    int with = 0, without = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        YocoRandom random = yoco_random(seed, 0, 0);
        for (int i = 0; i < AREA; i++) // squares, so that all of the ground is seen
            pixels[i] = (i % SIZE / 6 + i / SIZE / 6) % 2 ? 0.3f : 0.6f;
        YocoDetection items[20];
        double radius = yoco_random_uniform(&random, 2, 40), roomiest = 0;
        for (size_t i = 0; i < YOCO_COUNT(items); i++) {
            double x = yoco_random_uniform(&random, 0, SIZE);
            double y = yoco_random_uniform(&random, 0, SIZE);
            double side = yoco_random_log_uniform(&random, 1, 40);
            items[i] = (YocoDetection){{x, y, side, side / 2}, 0, 0.5};
        }
        int count = choose(items, YOCO_COUNT(items), radius);
        for (int i = 0; i < count; i++) {
            double room = true_clearance(sites[i].x, sites[i].y, items, YOCO_COUNT(items));
            CHECK(sites[i].clearance >= radius && room >= sites[i].clearance - 1e-4);
            CHECK(i == 0 || sites[i].risk >= sites[i - 1].risk);
            CHECK(i == 0 ||
                  fabs(sites[i].x - sites[0].x) + fabs(sites[i].y - sites[0].y) >= 2 * radius);
        }
        for (int y = 0; !count && y < SIZE; y++)
            for (int x = 0; x < SIZE; x++)
                roomiest = fmax(roomiest, true_clearance(x, y, items, YOCO_COUNT(items)));
        CHECK(roomiest < radius + 2.2 * YOCO_CELL);
        with += count > 0;
        without += count == 0;
    }
    CHECK(with > 10 && without > 10);
}

static void a_weak_detection_moves_the_site_but_forbids_none(void) {
    memcpy(pixels, terrain, sizeof pixels);
    REQUIRE(choose(NULL, 0, RADIUS) == YOCO_MOST_SITES);
    YocoDetection hint = {{sites[0].x - 4, sites[0].y - 4, 8, 8}, 0, 0.2};
    CHECK(choose(&hint, 1, RADIUS) && true_clearance(sites[0].x, sites[0].y, &hint, 1) > RADIUS);
    hint.box = (YocoBox){0, 0, SIZE, SIZE};
    CHECK(choose(&hint, 1, RADIUS) > 0);
    hint.score = 0.25;
    CHECK(choose(&hint, 1, RADIUS) == 0 && !map.problem);
}

enum { BLACK, WHITE, GREY, NO_DATA, NOISE, HAZE, DUST, GLARE, CLOUD, VEIL, FAULTS };

static float spoil(int fault, int x, int y, YocoRandom *random) {
    double noise = yoco_random_normal(random), ground = terrain[y * SIZE + x];
    const double values[FAULTS] = {[BLACK] = 0,
                                   [WHITE] = 1,
                                   [GREY] = 0.5,
                                   [NO_DATA] = NAN,
                                   [NOISE] = 0.5 + 0.12 * noise,
                                   [HAZE] = 0.2 + 0.6 * y / SIZE + 0.01 * noise,
                                   [DUST] = 0.6 + 0.02 * ground + 0.006 * noise,
                                   [VEIL] = 0.3 + 0.4 * y / SIZE + 0.1 * ground + 0.006 * noise,
                                   [GLARE] = fmin(0.8 + ground, 1),
                                   [CLOUD] = 0.5 + 0.2 * yoco_sin(x / 11.0) * yoco_cos(y / 14.0) +
                                             0.004 * noise};
    return (float)values[fault];
}

static void a_spoilt_frame_is_never_safe(void) {
    YocoRandom random = yoco_random(1, 0, 0);
    for (int fault = 0; fault < FAULTS; fault++) {
        for (int i = 0; i < AREA; i++)
            pixels[i] = spoil(fault, i % SIZE, i / SIZE, &random);
        CHECK(choose(NULL, 0, RADIUS) == 0 && map.problem);
    }
    for (int side = 1; side < 40; side += 3)
        CHECK(yoco_map_visibility(&map, &(YocoPicture){side, 50, 1, terrain}, &error) &&
              map.problem);
}

// The hazard leaves only the spoilt strip free.
static void spoilt_ground_is_no_site(void) {
    enum { STRIP = 50 };
    YocoRandom random = yoco_random(2, 0, 0);
    YocoDetection rest = {{STRIP + 6, 0, SIZE, SIZE}, 0, 0.9};
    memcpy(pixels, terrain, sizeof pixels);
    CHECK(choose(&rest, 1, RADIUS) > 0);
    for (int fault = 0; fault < CLOUD; fault++) {
        for (int i = 0; i < AREA; i++)
            pixels[i] = i % SIZE < STRIP ? spoil(fault, i % SIZE, i / SIZE, &random) : terrain[i];
        CHECK(choose(&rest, 1, RADIUS) == 0);
        CHECK(choose(NULL, 0, RADIUS) == 0 ? fault == WHITE || fault == GLARE
                                           : sites[0].x >= STRIP + RADIUS - 1);
    }
}

// ---- The sun ----

// Finds a crater in its first cells, but only if the input is brighter on the left.
typedef struct {
    YocoNetwork network;
    float input[AREA], output[5 * 5 * 6];
    int passes;
} Mock;

static float *prepare_mock(YocoNetwork *network, int height, int width, YocoError *unused) {
    (void)unused;
    REQUIRE(height == SIZE && width == SIZE);
    return ((Mock *)network)->input;
}

static void run_mock(YocoNetwork *network, const float *outputs[YOCO_MAX_HEADS]) {
    Mock *self = (Mock *)network;
    double tilt = 0;
    for (int i = 0; i < AREA; i++)
        tilt += i % SIZE < SIZE / 2 ? self->input[i] : -self->input[i];
    for (int cell = 0; cell < 25; cell++)
        self->output[6 * cell + YOCO_OBJECTNESS] = self->output[6 * cell + YOCO_FIRST_CLASS] =
            cell < 2 && tilt > 0.05 * AREA ? 5 : -9;
    outputs[0] = self->output;
    self->passes++;
}

static void light_from(int degrees) {
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++) {
            int towards = degrees == 0     ? SIZE - y
                          : degrees == 90  ? x
                          : degrees == 180 ? y
                                           : SIZE - x;
            pixels[y * SIZE + x] = 0.4f * terrain[y * SIZE + x] + 0.5f * towards / SIZE;
        }
}

static Mock mock;

static YocoNetwork *mock_network(float anchor) {
    static char *names[] = {"crater"};
    static YocoDescription description;
    description = (YocoDescription){{names, 1, 1},
                                    SIZE,
                                    SIZE,
                                    1,
                                    .sun_on_left = true,
                                    .heads = {{32, 1, {{anchor, anchor}}, 1}},
                                    .head_count = 1};
    mock.network = (YocoNetwork){&description, .prepare = prepare_mock, .run = run_mock};
    return &mock.network;
}

static void the_sun_is_found_once_and_then_followed(void) {
    YocoLander lander = {mock_network(10), RADIUS, 0.25, .sun = NAN};
    memset(pixels, 0, sizeof pixels);
    CHECK(yoco_lander_look(&lander, &FRAME, &error) && mock.passes == 0 && !lander.site_count);
    light_from(90);
    CHECK(yoco_lander_look(&lander, &FRAME, &error) && mock.passes == 4);
    CHECK(lander.sun_used == 90 && lander.hazards.count == 2 && lander.site_count);
    for (int degrees = 90; degrees <= 360; degrees += 90) {
        light_from(degrees % 360);
        int trials = 0;
        for (int frame = 0; frame < 7; frame++) { // three of rest, three trials, and the new side
            mock.passes = 0;
            CHECK(yoco_lander_look(&lander, &FRAME, &error) && mock.passes <= 2);
            trials += mock.passes - 1;
        }
        CHECK(degrees != 90 || trials == 2);
        CHECK(lander.sun_used == degrees % 360);
    }
    yoco_lander_free(&lander);
    lander = (YocoLander){&mock.network, RADIUS, 0.25, .sun = 170};
    mock.passes = 0;
    CHECK(yoco_lander_look(&lander, &FRAME, &error) && mock.passes == 1 && lander.sun_used == 180);
    yoco_lander_free(&lander);
}

// With an anchor this large, the mock's boxes fill the frame. No evidence leaves the first side.
static void boxes_that_fill_the_frame_do_not_choose_the_sun(void) {
    YocoLander lander = {mock_network(4 * SIZE), RADIUS, 0.25, .sun = NAN};
    light_from(90);
    CHECK(yoco_lander_look(&lander, &FRAME, &error) && lander.sun_used == 270);
    yoco_lander_free(&lander);
}

int main(void) {
    simulate_terrain();
    RUN(sites_are_clear_and_none_is_overlooked);
    RUN(a_weak_detection_moves_the_site_but_forbids_none);
    RUN(a_spoilt_frame_is_never_safe);
    RUN(spoilt_ground_is_no_site);
    RUN(the_sun_is_found_once_and_then_followed);
    RUN(boxes_that_fill_the_frame_do_not_choose_the_sun);
    free(map.cells);
    return 0;
}
