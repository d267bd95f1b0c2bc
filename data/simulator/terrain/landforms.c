// Landforms that get no label, though parts of them look like craters, dunes or mountains. Each is
// a ramp applied to a field of fractal noise, so its edges follow the field's contours.
#include "data/simulator/terrain/terrain.h"

typedef struct {
    float low, high;
} Range;

static const struct {
    Range wavelength, stretch, persistence, level, width, slope, cover;
    float fold, stairs, rest, crease, tint;
    int octaves;
    bool needs_air;
} LANDFORMS[] = {
    // clang-format off
    // wavelength stretch     persistence   level          width          slope          cover        fold stairs rest crease tint octaves air
    {{200, 700}, {1, 1.6f},   {.35f, .55f}, {-.3f, .4f},   {.03f, .3f},   {.15f, .7f},   {.8f, 2},    0, 0, .5f, 0,   .15f, 6, false}, // scarps
    {{120, 500}, {1, 2.2f},   {.45f, .62f}, {0, .3f},      {.02f, .07f},  {.06f, .35f},  {.4f, 1.5f}, 0, 1, 0,   0,   .04f, 6, false}, // lava flows, strata
    {{250, 800}, {1, 1.6f},   {.25f, .5f},  {.004f, .1f},  {.02f, .35f},   {.15f, .7f},   {.5f, 1.5f}, 1, 0, 1,   0,   .12f, 5, true},  // channels
    {{120, 500}, {1.6f, 4},      {.2f, .45f},  {.002f, .04f}, {.02f, .08f},  {.15f, .7f},   {.3f, .9f},  1, 0, 1,   0,   .05f, 4, false}, // faults
    {{150, 500}, {1.2f, 2.5f},{.45f, .6f},  {.001f, .01f}, {.03f, .14f},  {-.35f, -.06f},{.3f, .9f},  1, 0, 1,   0,   .05f, 5, false}, // wrinkle ridges
    {{30, 110},  {1, 1.2f},     {.25f, .45f}, {.0f, .08f},  {.25f, .9f},   {.2f, .7f},       {.3f, 1},    1, 0, .7f, 0,   .08f, 3, true},  // chaos
    {{10, 50},   {1, 1.3f},     {.3f, .55f},  {-.1f, .4f},   {.4f, 1},      {.1f, .6f},    {.3f, 1},    0, 0, 0,   0,   .1f,  3, false}, // hummocks
    {{10, 60},   {1.4f, 3},   {.4f, .65f},  {-.5f, .2f},   {.5f, 1.2f},   {.08f, .6f},   {.3f, 1.2f}, 0, 0, .3f, -.7f,.08f, 4, true},  // yardangs
    {{50, 220},  {1, 1.5f},      {.42f, .55f}, {-.7f, -.3f},  {1.3f, 1.6f},  {.25f, .9f},   {.3f, 1.2f}, 0, 0, .4f, -1,  .1f,  6, false}, // rugged highland
    {{20, 110},  {1, 1.8f},   {.5f, .7f},   {-.2f, .5f},   {.08f, .3f},   {-.4f, .4f},   {.3f, 1.2f}, 0, 0, .3f, 0,   .2f,  5, true},  // etched rock
    {{60, 400},  {1, 1.6f},   {.5f, .75f},  {-.2f, .5f},   {.1f, 1.2f},   {0, 0},               {.6f, 2},    0, 0, .3f, 0,   .3f,  6, false}, // dust and bare rock
    {{150, 500}, {1, 2.5f},   {.4f, .6f},   {-.4f, .1f},   {.3f, .9f},    {.3f, 1},      {.8f, 2},    0, 0, .5f, 0,   .2f,  7, true},  // canyon walls
    {{25, 120},  {1.5f, 2.6f},{.4f, .6f},   {0, .35f},     {.25f, .7f},   {.25f, .8f},   {.6f, 2},    0, 0, 0,   0,   .06f, 5, true},  // streamlined hills
    {{30, 150},  {2.5f, 6},   {.5f, .8f},   {0, .5f},      {.5f, 1.5f},   {0, 0},               {.4f, 1.2f}, 0, 0, 0,   0,   .25f, 4, true},  // wind streaks
    {{5, 22},    {1, 1.3f},   {.4f, .7f},   {.4f, .75f},   {.15f, .4f},   {-.1f, .4f},   {.3f, 1},    0, 0, 0,   0,   .4f,  2, false}, // spots, boulders
    // clang-format on
};

static float within(YocoRandom *random, Range range) {
    return range.low > 0 ? spread(random, range.low, range.high)
                         : between(random, range.low, range.high);
}

YocoLandform yoco_choose_landform(YocoRandom *random, bool moon, float pixel) {
    size_t kind;
    do
        kind = yoco_random_below(random, YOCO_COUNT(LANDFORMS));
    while (moon && LANDFORMS[kind].needs_air);
    YocoLandform form = {
        .fractal = {.crease = LANDFORMS[kind].crease, .octaves = LANDFORMS[kind].octaves},
        .ramp = {.fold = LANDFORMS[kind].fold,
                 .stairs = LANDFORMS[kind].stairs,
                 .rest = LANDFORMS[kind].rest}};
    form.fractal.wavelength = within(random, LANDFORMS[kind].wavelength);
    form.fractal.stretch = within(random, LANDFORMS[kind].stretch);
    form.fractal.angle = between(random, 0, YOCO_PI);
    form.fractal.persistence = within(random, LANDFORMS[kind].persistence);
    form.ramp.level = within(random, LANDFORMS[kind].level);
    form.ramp.width = within(random, LANDFORMS[kind].width);
    form.ramp.round = between(random, 0, 1);
    // How fast the field climbs, with all its octaves, gives the ramp's length on the ground.
    double squares = 0;
    for (int octave = 0; octave < form.fractal.octaves; octave++)
        squares += yoco_pow(2 * form.fractal.persistence, 2 * octave);
    float climb = 1.6f * form.fractal.stretch * (float)yoco_pow(squares, 0.4);
    float length = form.ramp.width * form.fractal.wavelength / climb;
    form.ramp.height = length * within(random, LANDFORMS[kind].slope);
    form.ramp.tint = LANDFORMS[kind].tint * between(random, -1, 1);
    if (!moon && length > 6 * pixel && chance(random, 0.35)) {
        float bed = fmaxf(length / spread(random, 2, 14), 3 * pixel);
        form.ramp.layers = length / bed / form.ramp.width;
        form.ramp.ledges = bed * between(random, 0, 0.2);
        form.ramp.bands = sometimes(random, 0.6, 0, 0.35);
    }
    form.cover = within(random, LANDFORMS[kind].cover);
    form.random = branch(random);
    return form;
}

void yoco_add_landform(YocoSimulator *simulator, YocoLandform form) {
    float *field = simulator->scratch[0], *region = simulator->scratch[1];
    YocoFractal patches = {fmaxf(250, form.fractal.wavelength), 1, 0, 0.4f, 0, 2};
    yoco_plane_fill(simulator, field, 0);
    yoco_add_fractal(simulator, field, simulator->warped, form.fractal, 1, branch(&form.random));
    yoco_plane_fill(simulator, region, 2.5f * form.cover - 0.9f);
    yoco_add_fractal(simulator, region, simulator->warped, patches, 1.8f, branch(&form.random));
    simulator->planes->add_landform(&simulator->canvas, field, region, form.ramp);
}
