// Scores the lander against the simulator's ground truth, beside "always the centre". Descent n has
// the frames and labels of `yoco simulate --descent --count FRAMES --seed SEED+n`.
#include <math.h>
#include <stdio.h>

#include "apps/files/networks.h"
#include "apps/terminal/progress.h"
#include "data/simulator/simulator.h"
#include "models/landing/lander.h"

enum { SIZE = 416 };

typedef struct {
    int frames, with_site;                 // the rest have no clear site at all
    int right, wrong, declined, unusable;  // of the frames with one
    int centre_right, rash, sun_within_60; // rash: a site chosen where there is none
} Tally;

// Whether the disc lies in the frame, and touches no true box.
static bool is_clear(const YocoScene *scene, double x, double y, double radius) {
    for (size_t i = 0; i < scene->label_count; i++) {
        YocoBox box = scene->labels[i].box;
        double across = x - YOCO_CLAMP(x, box.x, box.x + box.width);
        double down = y - YOCO_CLAMP(y, box.y, box.y + box.height);
        if (across * across + down * down < radius * radius)
            return false;
    }
    return fmin(x, y) >= radius && fmax(x, y) <= SIZE - radius;
}

static bool has_clear_site(const YocoScene *scene, double radius) {
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            if (is_clear(scene, x, y, radius))
                return true;
    return false;
}

static void count_frame(Tally *tally, const YocoScene *scene, const YocoLander *lander) {
    tally->frames++;
    tally->sun_within_60 += fabs(remainder(lander->sun_used - scene->sun, 360)) <= 60;
    if (!has_clear_site(scene, lander->radius)) {
        tally->rash += lander->site_count > 0;
        return;
    }
    tally->with_site++;
    tally->centre_right += is_clear(scene, SIZE / 2.0, SIZE / 2.0, lander->radius);
    if (lander->map.problem)
        tally->unusable++;
    else if (!lander->site_count)
        tally->declined++;
    else if (is_clear(scene, lander->sites[0].x, lander->sites[0].y, lander->radius))
        tally->right++;
    else
        tally->wrong++;
}

static void fly(const YocoSimulation *simulation, YocoIsa isa, YocoLander lander, bool knows_sun,
                Tally *tally) {
    YocoError error;
    YocoPicture frame;
    YocoSimulator *simulator = yoco_simulator_create(simulation, isa, &error);
    require(simulator && yoco_picture_create(&frame, SIZE, SIZE,
                                             lander.network->description->channels, &error),
            &error);
    for (int i = 0; i < simulation->descent_frames; i++) {
        YocoScene scene;
        require(yoco_simulator_render(simulator, (size_t)i, &scene, &error), &error);
        yoco_stretch_apply(&(YocoStretch){.white = 255}, &scene.image, frame.channels,
                           frame.pixels);
        lander.sun = knows_sun ? scene.sun : NAN;
        require(yoco_lander_look(&lander, &frame, &error), &error);
        count_frame(tally, &scene, &lander);
    }
    yoco_picture_free(&frame);
    yoco_simulator_free(simulator);
    yoco_lander_free(&lander);
}

static void print_share(const char *what, int count, int total) {
    printf("  %-42s %5d  %5.1f%%\n", what, count, 100.0 * count / YOCO_MAX(total, 1));
}

static void print_tally(const Tally *tally) {
    printf("Of %d frames with a clear site:\n", tally->with_site);
    print_share("the chosen site is clear", tally->right, tally->with_site);
    print_share("it touches a hazard", tally->wrong, tally->with_site);
    print_share("no safe site was found", tally->declined, tally->with_site);
    print_share("the frame was called unusable", tally->unusable, tally->with_site);
    print_share("baseline: the centre is clear", tally->centre_right, tally->with_site);
    printf("Of %d frames with none:\n", tally->frames - tally->with_site);
    print_share("a site was chosen all the same", tally->rash, tally->frames - tally->with_site);
    printf("Of all %d frames:\n", tally->frames);
    print_share("the sun's side is within 60 degrees", tally->sun_within_60, tally->frames);
}

int main(int count, char **words) {
    static const Command command = {"landing-score", "Score landing sites on simulated descents.",
                                    "[FLAGS]", .example = "make landing-score ARGS='--descents 5'"};
    const char *model = NULL;
    int descents = 100, frames = 30, seed = 900000;
    bool knows_sun = false;
    YocoLander lander = {NULL, YOCO_DEFAULT_RADIUS, .confidence = YOCO_DEFAULT_CONFIDENCE};
    const Option options[] = {
        MODEL_FLAG(model),
        {"--descents", "N", "default 100", .integer = &descents, .minimum = 1, .maximum = 1e4},
        {"--frames", "N", "in each (default 30)", .integer = &frames, .minimum = 1, .maximum = 1e4},
        {"--seed", "S", "of the first (default 900000)", .integer = &seed, .maximum = 1e9},
        {"--radius", "PX", "default 20", .number = &lander.radius, .minimum = 1, .maximum = SIZE},
        {"--conf", "P", "the least score of a hazard", .number = &lander.confidence, .maximum = 1},
        {"--true-sun", NULL, "tell the lander where the sun is", .flag = &knows_sun},
        {0}};
    Invocation invocation = command_begin(&command, options, count - 1, words + 1);
    OpenNetwork open = open_network(model, &invocation.cpu);
    lander.network = open.network;
    Tally tally = {0};
    Progress progress = progress_begin("descents", 0, (size_t)descents);
    for (int i = 0; i < descents; i++) {
        fly(&(YocoSimulation){(uint64_t)seed + i, SIZE, .descent_frames = frames},
            invocation.cpu.isa, lander, knows_sun, &tally);
        progress_update(&progress, (size_t)i + 1, "");
    }
    progress_clear(&progress);
    print_tally(&tally);
    close_network(&open);
    command_end(&invocation);
    return 0;
}
