// Builds the ground from coarse to fine, one octave of sizes at a time. Each octave adds its
// landforms, its roughness, its knobs and its craters. So a crater lies on top of all that is much
// larger, and smooths all that is much smaller: small things are worn away fast, and so are young.
#include <string.h>

#include "data/simulator/kernels/noise.h"
#include "data/simulator/terrain/terrain.h"

enum { MOST_LANDFORMS = 5, DUNE_OCTAVE = 32 };

// The ground's roughness at every scale.
typedef struct {
    float slope;    // that an octave of wavelength 8 adds
    float exponent; // slopes grow as wavelength to this power
    float mottle;   // the same for albedo
    float stretch, angle, crease;
} Roughness;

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
    YocoFractal fractal = {size, roughness->stretch, roughness->angle, 0, roughness->crease, 1};
    fractal.wavelength *= between(&random, 0.8, 1.25);
    float slope = roughness->slope * (float)yoco_pow(size / 8, roughness->exponent);
    slope = fminf(slope * spread(&random, 0.7, 1.4), size > 16 ? 0.06f : 0.15f);
    yoco_plane_fill(simulator, octave, 0);
    yoco_add_fractal(simulator, octave, simulator->warped, fractal, 0.5f * slope * size,
                     branch(&random));
    simulator->planes->add_product(canvas->height, octave, canvas->texture, simulator->area);
    fractal.crease = 0;
    yoco_plane_fill(simulator, octave, 0);
    yoco_add_fractal(simulator, octave, simulator->warped, fractal,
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
        yoco_add_fractal(simulator, simulator->warped[axis], position,
                         (YocoFractal){flow, 1, 0, 0.3f, 0, 2}, bend * flow, branch(random));
    }
    simulator->outcrop = sometimes(random, 0.55, -0.1, 0.45);
    simulator->dune_field_count = 0;
    memset(canvas->owner, 0, simulator->area * sizeof(int32_t));
    yoco_plane_fill(simulator, canvas->height, 0);
    yoco_plane_fill(simulator, canvas->older, 0);
    yoco_plane_fill(simulator, canvas->albedo, 1);
    yoco_plane_fill(simulator, canvas->texture, 1);
    float unevenness = between(random, 0.1, 0.7);
    yoco_add_fractal(simulator, canvas->texture, simulator->warped,
                     (YocoFractal){flow, 1, 0, 0.6f, 0, 3}, unevenness, branch(random));
}

// The octave in which a landform is added: craters much wider than its relief wipe it out.
static float landform_size(const YocoLandform *form) {
    return YOCO_CLAMP(12 * fabsf(form->ramp.height), 16, 256);
}

// All that is chosen once for a terrain.
typedef struct {
    YocoLandform landforms[MOST_LANDFORMS];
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
        !moon && chance(random, pixel < 1 ? 0.45 : 0.22) ? 1 + chance(random, 0.2) : 0;
    bool plain = moon || terrain->dune_fields > 0; // sand gathers on level ground
    terrain->landform_count = yoco_random_below(random, (plain ? 2 : MOST_LANDFORMS) + 1);
    // From close by, most of Mars is sand or eroded rock, and neither keeps many craters.
    terrain->young = !moon && chance(random, pixel < 1 ? 0.8 : 0.1);
    bool eroded = terrain->young && !plain;
    if (eroded)
        terrain->landform_count = 2 + yoco_random_below(random, MOST_LANDFORMS - 1);
    for (size_t i = 0; i < terrain->landform_count; i++) {
        terrain->landforms[i] = yoco_choose_landform(random, moon, pixel);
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
            yoco_add_landform(simulator, terrain->landforms[i]);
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
