// The ingredients that ground.c mixes into a terrain.
#ifndef YOCO_DATA_SIMULATOR_TERRAIN_H
#define YOCO_DATA_SIMULATOR_TERRAIN_H

#include "data/simulator/scene.h"

// fractal.c: a sum of octaves of noise, each half as long as the one before.
typedef struct {
    float wavelength, stretch, angle;
    float persistence; // each octave's strength, as a share of the one before
    float crease;
    int octaves;
} YocoFractal;
void yoco_plane_fill(const YocoSimulator *simulator, float *plane, float value);
// sum += weight * fractal(position). All three planes are [size, stride].
void yoco_add_fractal(YocoSimulator *simulator, float *sum, float *const position[2],
                      YocoFractal fractal, float weight, YocoRandom random);

// landforms.c
typedef struct {
    YocoFractal fractal;
    YocoRamp ramp;
    float cover; // about the share of the ground that has it
    YocoRandom random;
} YocoLandform;
// `pixel` is a pixel's width on the ground.
YocoLandform yoco_choose_landform(YocoRandom *random, bool moon, float pixel);
void yoco_add_landform(YocoSimulator *simulator, YocoLandform form);

// scatter.c
YocoFrame yoco_place_frame(YocoPlace place, YocoRandom *random);
// A round place with a random angle, somewhere in the widest view.
YocoPlace yoco_place_anywhere(const YocoSimulator *simulator, YocoRandom *random, double radius);

// Objects strewn at random, with N(diameter > D) = density * (D / 16)^-exponent per unit of area.
typedef struct {
    uint64_t seed;
    double density, exponent;
    double clustering, cluster_size; // from 0 for even to 1 for tight groups, and their spacing
} YocoPopulation;
typedef void YocoAddObject(YocoSimulator *simulator, const void *style, YocoPlace place,
                           YocoRandom *random);
// Adds the members near the view that are from `diameter` to twice that wide.
void yoco_scatter(YocoSimulator *simulator, const YocoPopulation *population, double diameter,
                  YocoAddObject *add, const void *style);

// craters.c: what the craters of one terrain have in common.
typedef struct {
    YocoPopulation population;
    float age;            // the typical one: 0 is fresh, 1 all but gone
    float filled;         // the share with a flat floor of sediment or lava
    float complex_radius; // above it, craters have terraces and a central peak
    float ragged;
    float floor_tint, rim_tint, ejecta_tint, streak_tint;
    float wind;
    bool airless; // no ripples, and no ejecta that flow like mud
} YocoCraterStyle;
YocoCraterStyle yoco_crater_style(YocoRandom *random, bool moon);
YocoAddObject yoco_add_crater;

// landmarks.c: what the knobs of one terrain have in common.
typedef struct {
    YocoPopulation population;
    float largest; // diameter
    float slope, tables, stretch, angle, tint;
    bool pits; // long hollows in place of hills
} YocoKnobStyle;
YocoKnobStyle yoco_knob_style(YocoRandom *random);
YocoAddObject yoco_add_knob;
void yoco_add_mountain(YocoSimulator *simulator, YocoRandom random);
void yoco_add_ridge(YocoSimulator *simulator, YocoRandom random);
YocoPlace yoco_add_dunes(YocoSimulator *simulator, YocoRandom random);

#endif
