// The simulator's loops over pixels, and the numbers that steer them.
#ifndef YOCO_DATA_SIMULATOR_KERNELS_H
#define YOCO_DATA_SIMULATOR_KERNELS_H

#include "ops/simd/dispatch.h"

// Every run of pixels given to a kernel is a multiple of this long, so no loop has a slow tail.
enum { YOCO_RUN = 16 };
enum { YOCO_NO_DATA = -1 };

// The ground as the camera sees it: planes of [size, stride], one value a pixel.
typedef struct {
    int size, stride;
    float *x, *y;   // where the pixel's ray meets the level ground
    float *height;  // in the same units
    float *older;   // the height before the latest craters, which is what a new one digs into
    float *albedo;  // around 1
    float *texture; // scales finer relief: 0 on sand, low on crater floors, above 1 on ejecta
    int32_t *owner; // the instance mask: 1 + the index of the object seen here, 0 or YOCO_NO_DATA
} YocoCanvas;

typedef struct {
    int left, top, width, height;
} YocoPatch;

// A map from the ground to a shape's own coordinates (u, v), and the shape's random seed.
typedef struct {
    float x, y; // the origin
    float u_x, u_y, v_x, v_y;
    uint32_t seed;
} YocoFrame;

// In the shapes below, lengths are in radii, heights in ground units, and a tint is a relative
// change of albedo.
typedef struct {
    float reach;                  // nothing changes beyond it
    float depth, floor, cone;     // from the crest; the flat floor's radius; 1 for straight walls
    float rim, rim_width, breach; // the crest's height, its outer flank, how much the height varies
    float softness;               // the width over which the crest is rounded
    float lobes, scallops;        // the outline's coarse and fine irregularity
    float terraces, peak, peak_width;
    float blanket, grooves, hummocks, gullies; // ejecta's thickness, and three kinds of roughness
    float ripples;                             // the height of wind ripples on the floor
    float floor_texture, rim_texture, ejecta_texture;
    float floor_tint, patch_tint, rim_tint, ejecta_tint;
} YocoCraterShape;

typedef struct {
    float height;
    float flank; // the sloping share of the radius: under 1 leaves a mesa's flat top
    float dome;  // 0 for a pointed profile, 1 for a round one
    float lobes; // the outline's irregularity
    float spurs; // the strength of ridges and gullies
    float tint, texture;
} YocoHillShape;

typedef struct {
    float height, tint;
    float frequency; // a field's crests in one radius
    float bare;      // the share of a field's relief that lies under the bedrock
    float sinuosity;
    float horns;                 // how far a barchan's slip face cuts into it: 0 leaves a dome
    float edge;                  // sand hides the ground from a thickness of 1 / edge
    float frost;                 // darkens the margins, as thawing does
    float spots, spot_frequency; // and dots the rest
} YocoDuneShape;

// Turns a noise field f into a landform: a ramp from 0 to 1 as f, or |f|, passes `level`.
typedef struct {
    float fold;         // 1 takes |f|, whose zero lines wind like channels
    float level, width; // where the ramp starts, and its length, in f
    float stairs;       // 1 repeats the ramp, like strata or stacked lava flows
    float round;        // 0 for sharp edges
    float rest;         // the value of the ramp that leaves the ground as it is
    float height, tint;
    float layers, ledges, bands; // beds of rock for each unit of f, their height, and their tint
} YocoRamp;

typedef struct {
    float sun[3], eye[3];  // a unit vector, and the camera's position
    float lunar;           // the Lunar-Lambert weight: 0 is Lambert, 1 is Lommel-Seeliger
    float sky;             // light that reaches shadows too
    float shadow_softness; // the depth under a shadow's edge at which it is full
    float outcrop;         // the tint of steep slopes
    float backscatter;     // extra brightness when looking away from the sun
} YocoLighting;

// Each adds one object to the patch, and writes `id`, unless it is 0, over the object's mask.
typedef struct {
    void (*crater)(const YocoCanvas *, YocoPatch, YocoFrame, int32_t id, const YocoCraterShape *);
    void (*hill)(const YocoCanvas *, YocoPatch, YocoFrame, int32_t id, const YocoHillShape *);
    void (*barchan)(const YocoCanvas *, YocoPatch, YocoFrame, int32_t id, const YocoDuneShape *);
    void (*ridges)(const YocoCanvas *, YocoPatch, YocoFrame, int32_t id, const YocoDuneShape *);
} YocoShapeKernels;
YOCO_SIMD_DECLARE(YocoShapeKernels, yoco_shape_kernels);

typedef struct {
    // sum += weight * noise(x, y). A `crease` of 1 makes sharp valleys, and -1 sharp crests.
    void (*add_noise)(float *sum, const float *x, const float *y, size_t count, YocoFrame frame,
                      float weight, float crease);
    // sum += weight * values, and sum += values * scales.
    void (*add_scaled)(float *sum, const float *values, size_t count, float weight);
    void (*add_product)(float *sum, const float *values, const float *scales, size_t count);
    void (*blend)(float *between, const float *from, const float *to, size_t count, float share);
    // Adds the landform of `field` wherever `region` is above 0, in full from 1.
    void (*add_landform)(const YocoCanvas *, const float *field, const float *region, YocoRamp);
    // The brightness of a row, from the depth of each of its pixels under a shadow's edge.
    void (*shade)(const YocoCanvas *, int row, const float *depth, YocoLighting, float *brightness);
    void (*add_grain)(float *values, size_t count, uint32_t seed, float deviation);
    // JPEG's loss on one 8 x 8 block. All three tables are [8, 8].
    void (*compress)(float *block, int stride, const float *basis, const float *transposed,
                     const float *steps);
    // values = offset + gain * values, held in 0 to 1 and bent by `curve` as by a gamma.
    void (*expose)(float *values, size_t count, float gain, float offset, float curve);
    void (*quantise)(const float *values, uint8_t *pixels, int count);
} YocoPlaneKernels;
YOCO_SIMD_DECLARE(YocoPlaneKernels, yoco_plane_kernels);

#endif
