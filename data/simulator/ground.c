// Builds the ground from coarse to fine, one octave of sizes at a time. Each octave adds its
// landforms, its roughness, its knobs and its craters. So a crater lies on top of all that is much
// larger, and smooths all that is much smaller: small things are worn away fast, and so are young.
#include <string.h>

#include "data/simulator/kernels/noise.h"
#include "data/simulator/scene.h"

enum { MOST_LANDFORMS = 5, DUNE_OCTAVE = 32 };

// A sum of octaves of noise, each half as long as the one before.
typedef struct {
    float wavelength, stretch, angle;
    float persistence; // each octave's strength, as a share of the one before
    float crease;
    int octaves;
} Fractal;

typedef struct {
    Fractal fractal;
    YocoRamp ramp;
    float cover; // about the share of the ground that has it
    YocoRandom random;
} Landform;

// The ground's roughness at every scale.
typedef struct {
    float slope;    // that an octave of wavelength 8 adds
    float exponent; // slopes grow as wavelength to this power
    float mottle;   // the same for albedo
    float stretch, angle, crease;
} Roughness;

typedef struct {
    float low, high;
} Range;

// Landforms that get no label, though parts of them look like craters, dunes or mountains.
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

static void fill(const YocoSimulator *simulator, float *plane, float value) {
    size_t stride = (size_t)simulator->canvas.stride;
    for (size_t i = 0; i < stride; i++)
        plane[i] = value;
    for (size_t start = stride; start < simulator->area; start += stride)
        memcpy(plane + start, plane, stride * sizeof(float));
}

// Of a plane that is known at every `step`th row and the last, fills in the rows halfway between.
static void interpolate_rows(const YocoSimulator *simulator, float *plane, int step) {
    int last = simulator->canvas.size - 1, stride = simulator->canvas.stride;
    for (int row = step / 2; row < last; row += step) {
        int above = row - step / 2, below = YOCO_MIN(row + step / 2, last);
        simulator->planes->blend(plane + row * stride, plane + above * stride,
                                 plane + below * stride, stride,
                                 (float)(row - above) / (float)(below - above));
    }
}

// Noise is most of the simulator's work, so long waves are worked out on only some of the rows;
// `sum` must start as smooth as they are. Waves fade out near a pixel's size, where they would
// alias.
static void add_fractal(YocoSimulator *simulator, float *sum, float *const position[2],
                        Fractal fractal, float weight, YocoRandom random) {
    int last = simulator->canvas.size - 1, stride = simulator->canvas.stride, step = 0;
    for (int octave = 0; octave < fractal.octaves; octave++) {
        YocoPlace place = yoco_place_anywhere(simulator, &random, 1.5 * fractal.wavelength);
        place.stretch = fractal.stretch;
        place.angle = fractal.stretch > 1 ? fractal.angle + 0.04 * place.angle : place.angle;
        YocoFrame frame = yoco_place_frame(place, &random);
        float pixels = (float)(fractal.wavelength / simulator->view.camera.scale);
        if (pixels <= 1)
            break;
        int wanted = pixels > 70 * fractal.stretch ? 4 : pixels > 14 * fractal.stretch ? 2 : 1;
        for (; step > wanted; step /= 2)
            interpolate_rows(simulator, sum, step);
        step = wanted;
        for (int row = 0; row < last + step; row += step) {
            int at = YOCO_MIN(row, last) * stride;
            simulator->planes->add_noise(sum + at, position[0] + at, position[1] + at, stride,
                                         frame, weight * saturate(pixels - 1), fractal.crease);
        }
        fractal.wavelength *= 0.5f;
        weight *= fractal.persistence;
    }
    for (; step > 1; step /= 2)
        interpolate_rows(simulator, sum, step);
}

static Landform choose_landform(YocoRandom *random, bool moon, float pixel) {
    size_t kind;
    do
        kind = yoco_random_below(random, YOCO_COUNT(LANDFORMS));
    while (moon && LANDFORMS[kind].needs_air);
    Landform form = {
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

static void add_landform(YocoSimulator *simulator, Landform form) {
    float *field = simulator->scratch[0], *region = simulator->scratch[1];
    Fractal patches = {fmaxf(250, form.fractal.wavelength), 1, 0, 0.4f, 0, 2};
    fill(simulator, field, 0);
    add_fractal(simulator, field, simulator->warped, form.fractal, 1, branch(&form.random));
    fill(simulator, region, 2.5f * form.cover - 0.9f);
    add_fractal(simulator, region, simulator->warped, patches, 1.8f, branch(&form.random));
    simulator->planes->add_landform(&simulator->canvas, field, region, form.ramp);
}

static Roughness choose_roughness(YocoRandom *random) {
    Roughness roughness;
    roughness.slope = spread(random, 0.007, 0.065);
    roughness.exponent = between(random, -0.7, 0.15);
    roughness.mottle = spread(random, 0.003, 0.035);
    roughness.stretch = 1 + sometimes(random, 0.3, 0, 1.1);
    roughness.angle = between(random, 0, YOCO_PI);
    roughness.crease = sometimes(random, 0.6, -0.8, 0.8);
    return roughness;
}

static void add_roughness(YocoSimulator *simulator, const Roughness *roughness, float size,
                          YocoRandom random) {
    const YocoCanvas *canvas = &simulator->canvas;
    float *octave = simulator->scratch[0];
    Fractal fractal = {size, roughness->stretch, roughness->angle, 0, roughness->crease, 1};
    fractal.wavelength *= between(&random, 0.8, 1.25);
    float slope = roughness->slope * (float)yoco_pow(size / 8, roughness->exponent);
    slope = fminf(slope * spread(&random, 0.7, 1.4), size > 16 ? 0.06f : 0.15f);
    fill(simulator, octave, 0);
    add_fractal(simulator, octave, simulator->warped, fractal, 0.5f * slope * size,
                branch(&random));
    simulator->planes->add_product(canvas->height, octave, canvas->texture, simulator->area);
    fractal.crease = 0;
    fill(simulator, octave, 0);
    add_fractal(simulator, octave, simulator->warped, fractal,
                roughness->mottle * (float)yoco_pow(size / 16, 0.25), branch(&random));
    simulator->planes->add_product(canvas->albedo, octave, canvas->texture, simulator->area);
}

// Level ground, rougher in some places than in others.
static void begin_ground(YocoSimulator *simulator, YocoRandom *random) {
    const YocoCanvas *canvas = &simulator->canvas;
    float *const position[2] = {canvas->x, canvas->y};
    float flow = spread(random, 100, 300), bend = between(random, 0.02, 0.14);
    for (int axis = 0; axis < 2; axis++) {
        memcpy(simulator->warped[axis], position[axis], simulator->area * sizeof(float));
        add_fractal(simulator, simulator->warped[axis], position, (Fractal){flow, 1, 0, 0.3f, 0, 2},
                    bend * flow, branch(random));
    }
    simulator->outcrop = sometimes(random, 0.55, -0.1, 0.45);
    simulator->dune_field_count = 0;
    memset(canvas->owner, 0, simulator->area * sizeof(int32_t));
    fill(simulator, canvas->height, 0);
    fill(simulator, canvas->older, 0);
    fill(simulator, canvas->albedo, 1);
    fill(simulator, canvas->texture, 1);
    float unevenness = between(random, 0.1, 0.7);
    add_fractal(simulator, canvas->texture, simulator->warped, (Fractal){flow, 1, 0, 0.6f, 0, 3},
                unevenness, branch(random));
}

// The octave in which a landform is added: craters much wider than its relief wipe it out.
static float landform_size(const Landform *form) {
    return YOCO_CLAMP(12 * fabsf(form->ramp.height), 16, 256);
}

// All that is chosen once for a terrain.
typedef struct {
    Landform landforms[MOST_LANDFORMS];
    size_t landform_count;
    int dune_fields;
    bool young;
    Roughness roughness;
    YocoCraterStyle craters;
    YocoKnobStyle knobs;
} Terrain;

static void choose_terrain(Terrain *terrain, const YocoSimulator *simulator, YocoRandom *random) {
    bool moon = simulator->moon;
    // A descent's ground must not change with the altitude.
    float pixel = simulator->simulation.descent_frames ? 1 : (float)simulator->view.camera.scale;
    terrain->dune_fields =
        !moon && chance(random, pixel < 1 ? 0.4 : 0.22) ? 1 + chance(random, 0.2) : 0;
    bool plain = moon || terrain->dune_fields > 0; // sand gathers on level ground
    terrain->landform_count = yoco_random_below(random, (plain ? 2 : MOST_LANDFORMS) + 1);
    // From close by, most of Mars is sand or eroded rock, and neither keeps many craters.
    terrain->young = !moon && chance(random, pixel < 1 ? 0.8 : 0.1);
    bool eroded = terrain->young && !plain;
    if (eroded)
        terrain->landform_count = 2 + yoco_random_below(random, MOST_LANDFORMS - 1);
    for (size_t i = 0; i < terrain->landform_count; i++) {
        terrain->landforms[i] = choose_landform(random, moon, pixel);
        terrain->landforms[i].cover += eroded ? 0.4f : 0;
    }
    terrain->roughness = choose_roughness(random);
    terrain->craters = yoco_crater_style(random, moon);
    if (terrain->young)
        terrain->craters.population.density *= 0.1;
    terrain->knobs = yoco_knob_style(random);
}

// From here on, a new crater wipes out only what is added after this moment.
static void settle(YocoSimulator *simulator) {
    memcpy(simulator->canvas.older, simulator->canvas.height, simulator->area * sizeof(float));
}

// A power law seldom gives a crater that fills the frame, so some pictures are aimed at one.
static void add_close_up(YocoSimulator *simulator, const Terrain *terrain, YocoRandom random) {
    double radius = simulator->view.extent * spread(&random, 0.08, 0.55);
    YocoPlace place = yoco_place_anywhere(simulator, &random, radius);
    place.centre = (YocoPoint){0.7 * place.centre.x, 0.7 * place.centre.y};
    settle(simulator);
    yoco_add_crater(simulator, &terrain->craters, place, &random);
}

static void add_octave(YocoSimulator *simulator, const Terrain *terrain, float size,
                       YocoRandom random) {
    if (size == DUNE_OCTAVE) {
        for (int i = 0; i < terrain->dune_fields; i++)
            simulator->dune_fields[i] = yoco_add_dunes(simulator, branch(&random));
        simulator->dune_field_count = terrain->dune_fields;
    }
    for (size_t i = 0; i < terrain->landform_count; i++) {
        float own_size = landform_size(&terrain->landforms[i]);
        if (own_size >= size && own_size < 2 * size)
            add_landform(simulator, terrain->landforms[i]);
    }
    add_roughness(simulator, &terrain->roughness, size, branch(&random));
    if (size < terrain->knobs.largest && size > 3 * simulator->view.camera.scale)
        yoco_scatter(simulator, &terrain->knobs.population, size, yoco_add_knob, &terrain->knobs);
    settle(simulator);
    if (size < 0.5 * simulator->view.extent)
        yoco_scatter(simulator, &terrain->craters.population, size, yoco_add_crater,
                     &terrain->craters);
}

void yoco_ground_build(YocoSimulator *simulator, YocoRandom random) {
    Terrain terrain;
    choose_terrain(&terrain, simulator, &random);
    begin_ground(simulator, &random);
    for (int count = 0; chance(&random, count == 0 ? 0.25 : 0.5); count++)
        yoco_add_mountain(simulator, branch(&random));
    while (!simulator->moon && chance(&random, terrain.young && !terrain.dune_fields ? 0.5 : 0.12))
        yoco_add_ridge(simulator, branch(&random));
    if (simulator->simulation.descent_frames == 0 && chance(&random, terrain.young ? 0.1 : 0.3))
        add_close_up(simulator, &terrain, branch(&random));
    for (int octave = 8; ldexp(1, octave) > 1.4 * simulator->view.camera.scale; octave--)
        add_octave(simulator, &terrain, ldexpf(1, octave), branch(&random));
}
