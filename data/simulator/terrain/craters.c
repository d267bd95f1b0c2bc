// Chooses what each crater looks like; shapes_simd.c draws it.
//
// A fresh simple crater is a bowl a fifth as deep as it is wide, under a rim a fifth as high as
// that. A large one collapses into terraces around a flat floor and a central peak. With age the
// slopes relax and the crest rounds off, or sediment fills the bowl and leaves only a ring.
#include "data/simulator/kernels/noise.h"
#include "data/simulator/terrain/terrain.h"

YocoCraterStyle yoco_crater_style(YocoRandom *random, bool moon) {
    YocoCraterStyle style;
    // The Moon's old plains are saturated at 0.079 / D^2, which is 3e-4 at D = 16.
    style.population.seed = yoco_random_bits(random);
    style.population.density = moon ? spread(random, 6e-5, 3e-4) : spread(random, 6e-6, 2e-4);
    style.population.exponent = between(random, 1.3, 2.4);
    style.population.clustering = sometimes(random, 0.4, 0, 0.6);
    style.population.cluster_size = spread(random, 80, 400);
    // Ground that has gathered many craters has also had the time to wear them down.
    style.age =
        between(random, 0, 0.45) + 0.35f * saturate((float)style.population.density / 1e-4f);
    style.filled = moon ? between(random, 0, 0.2) : between(random, 0.05, 0.7);
    style.complex_radius = spread(random, 18, 200);
    style.ragged = spread(random, 0.5, 1.8);
    style.floor_tint = moon ? 0 : sometimes(random, 0.3, -0.35, 0.15);
    style.rim_tint = sometimes(random, 0.3, -0.08, 0.22);
    style.ejecta_tint = moon ? between(random, 0, 0.6) : sometimes(random, 0.5, -0.35, 0.3);
    style.streak_tint = moon ? 0 : sometimes(random, 0.12, -0.3, 0.25);
    style.airless = moon;
    style.wind = between(random, 0, 2 * YOCO_PI);
    return style;
}

static void choose_bowl(YocoCraterShape *shape, const YocoCraterStyle *style, float radius,
                        float age, YocoRandom *random) {
    float steepness = 0.5f * (float)yoco_exp(-2.2 * age); // the depth for each radius of wall
    bool filled = chance(random, style->filled);
    shape->floor = filled ? between(random, 0.4, 0.85) : sometimes(random, 0.5, 0, 0.3);
    shape->cone = between(random, 0, 0.7);
    shape->softness = 0.02f + age * between(random, 0.03, filled ? 0.14 : 0.28);
    shape->peak_width = between(random, 0.12, 0.32);
    if (radius > style->complex_radius) {
        shape->floor = fmaxf(shape->floor, 0.4f) + between(random, 0, 0.08);
        shape->terraces = radius * steepness * between(random, 0.03, 0.25) * (1 - shape->floor);
        shape->peak = radius * steepness * sometimes(random, 0.65, -0.15, 0.55);
        shape->scallops = 0.02f;
    }
    shape->depth = radius * steepness * (1 - shape->floor) * (filled ? 1.4f : 1);
    bool buried = filled && chance(random, 0.3); // its floor is level with the plain
    shape->rim = shape->depth * (buried ? between(random, 0.6, 1) : between(random, 0.06, 0.32));
    shape->rim_width = buried ? between(random, 0.15, 0.45) : between(random, 0.3, 1);
    shape->breach = between(random, 0.1, buried ? 1.3 : 0.4 + 0.6 * age);
    shape->lobes = style->ragged * between(random, 0.015, 0.05 + 0.05 * age);
    shape->scallops += style->ragged * between(random, 0, 0.022);
    shape->gullies = shape->depth * sometimes(random, 0.6, 0, 0.03);
    shape->ripples = radius * sometimes(random, 0.25, 0.005, 0.03);
    shape->rim_texture = sometimes(random, 0.7, 0, 2.5) * saturate(radius / 40);
    shape->floor_texture = between(random, 0.25, filled ? 1.1 : 0.7 + 0.4 * age);
}

static void choose_ejecta(YocoCraterShape *shape, float radius, float age, YocoRandom *random) {
    shape->reach = 1.15f + shape->rim_width;
    if (chance(random, 1 - 1.1 * age)) {
        shape->reach = between(random, 2.2, 3.6);
        shape->blanket = radius * sometimes(random, 0.4, 0.004, 0.03);
        shape->grooves = radius * sometimes(random, 0.7, 0, 0.009);
        shape->hummocks = radius * spread(random, 0.002, 0.02) * (1 - age);
        shape->ejecta_texture = between(random, -0.5, 1.5);
    }
}

static void choose_tints(YocoCraterShape *shape, const YocoCraterStyle *style, float age,
                         YocoRandom *random) {
    shape->floor_tint = style->floor_tint * between(random, 0, 1);
    shape->patch_tint = sometimes(random, 0.12, -0.3, 0.12);
    shape->rim_tint = style->rim_tint * between(random, 0.2, 1) * (1 - 0.7f * age);
    shape->ejecta_tint = style->ejecta_tint * between(random, 0, 1) * square(1 - age);
}

// Relief finer than the pixels would only alias.
static void limit_detail(YocoCraterShape *shape, float pixels) {
    float detail = saturate((pixels - 4) / 12);
    shape->softness = fmaxf(shape->softness, fminf(0.4f / pixels, 0.4f));
    shape->grooves *= detail;
    shape->gullies *= detail;
    shape->ripples *= detail;
    shape->hummocks *= detail;
    shape->terraces *= detail;
}

// The wind strips or drops dust in a crater's lee.
static void add_streak(YocoSimulator *simulator, const YocoCraterStyle *style, YocoPlace place,
                       YocoRandom *random) {
    YocoHillShape streak = {.flank = 1, .lobes = 0.2f, .spurs = 0.2f, .texture = 1};
    streak.tint = style->streak_tint * between(random, 0.3, 1);
    place.stretch = between(random, 1.4, 2);
    place.radius *= 1.1 * place.stretch;
    place.angle = style->wind;
    place.centre.x += 0.7 * place.radius * place.stretch * yoco_cos(place.angle);
    place.centre.y += 0.7 * place.radius * place.stretch * yoco_sin(place.angle);
    YocoFrame frame = yoco_place_frame(place, random);
    YocoPatch patch;
    if (yoco_camera_patch(simulator, place, 1.5, &patch))
        simulator->shapes->hill(&simulator->canvas, patch, frame, 0, &streak);
}

void yoco_add_crater(YocoSimulator *simulator, const void *crater_style, YocoPlace place,
                     YocoRandom *random) {
    const YocoCraterStyle *style = crater_style;
    float radius = (float)place.radius, age = style->age + between(random, -0.35, 0.35);
    // Large craters take longer to wear down.
    age = saturate(chance(random, radius > 30 ? 0.45 : 0.2) ? 0.3f * age : age);
    YocoCraterShape shape = {0};
    choose_bowl(&shape, style, radius, age, random);
    choose_ejecta(&shape, radius, age, random);
    choose_tints(&shape, style, age, random);
    if (style->airless)
        shape.ripples = shape.blanket = 0;
    limit_detail(&shape, (float)(radius / simulator->view.camera.scale));
    place.stretch = between(random, 1, 1.04);
    place.stretch += sometimes(random, 0.15, 0, 0.12);
    if (style->streak_tint != 0 && radius > 2 && radius < 30)
        add_streak(simulator, style, place, random);

    YocoPatch patch;
    if (!yoco_camera_patch(simulator, place, shape.reach, &patch))
        return;
    int32_t id = yoco_object_begin(simulator, YOCO_CRATER, place);
    simulator->shapes->crater(&simulator->canvas, patch, yoco_place_frame(place, random), id,
                              &shape);
    yoco_object_end(simulator, id);
}
