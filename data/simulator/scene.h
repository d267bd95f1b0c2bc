// What the simulator's stages share. A scene is made in this order:
//
//   camera.c   aims the camera, and finds the point on the ground under each pixel
//   terrain/   builds height and albedo there, from coarse to fine; start at ground.c
//   light.c    shades the ground and casts shadows
//   sensor.c   blurs, exposes and spoils the picture as real cameras do
//   labels.c   boxes the objects that can still be seen
//
// The ground is a function of position and a seed, never a stored map. It has no edge and no
// finest detail, so each frame of a descent sees the same ground as sharply as its pixels allow.
#ifndef YOCO_DATA_SIMULATOR_SCENE_H
#define YOCO_DATA_SIMULATOR_SCENE_H

#include "data/simulator/kernels/kernels.h"
#include "data/simulator/simulator.h"
#include "ops/numbers/maths.h"
#include "ops/numbers/random.h"

#define YOCO_DEGREE (YOCO_PI / 180)

typedef struct {
    double x, y;
} YocoPoint;

// A camera, with what follows from it.
typedef struct {
    YocoCamera camera;
    double focal, distance; // in pixels, and in ground units to the image's centre
    double cos_heading, sin_heading, cos_tilt, sin_tilt;
    YocoPoint least, most; // bounds on the ground in view
    double extent;         // the width of the widest view of this terrain
} YocoView;

typedef struct {
    double elevation; // in degrees
    double steepness; // its tangent
    YocoPoint ground; // unit vectors towards the sun, on the ground and in the image
    YocoPoint image;
} YocoSun;

// Where an object lies: an ellipse on the ground.
typedef struct {
    YocoPoint centre;
    double radius;  // the geometric mean of the two half axes
    double stretch; // the axis along `angle` is this many times the radius
    double angle;
} YocoPlace;

enum { YOCO_MOST_DUNE_FIELDS = 2 };
enum { YOCO_PROBES_ACROSS = 16, YOCO_PROBES = YOCO_PROBES_ACROSS * YOCO_PROBES_ACROSS };

// An object that gets a label if it turns out to be visible.
typedef struct {
    int class_index;
    YocoBox whole;                // where it would be if nothing hid it or cut it off
    YocoPatch probed;             // its surroundings, in which a grid of pixels is probed
    float signature[YOCO_PROBES]; // the change in brightness that it should make at each
    int left, top, right, bottom; // the bounds of its visible mask
} YocoObject;

struct YocoSimulator {
    YocoSimulation simulation;
    const YocoShapeKernels *shapes;
    const YocoPlaneKernels *planes;
    YocoView view;
    bool moon; // of this scene
    YocoSun sun;
    YocoCanvas canvas;
    size_t area;       // of a plane: size * stride
    float *warped[2];  // canvas.x and canvas.y, bent so that patterns seem to flow
    float *scratch[2]; // planes for any stage to use
    float *brightness; // the picture so far
    float outcrop;     // the tint of steep slopes, where rock shows through the dust
    YocoPlace dune_fields[YOCO_MOST_DUNE_FIELDS]; // those drawn so far
    int dune_field_count;
    YocoImage image;
    YocoObject *objects;
    YocoLabel *labels;
    size_t object_count, object_capacity, label_count, label_capacity;
    YocoError *error; // of the render under way
    bool failed;      // set with it, and checked once at the end
};

// Short names for the random draws, of which there are hundreds. They stay doubles: when GCC 12
// vectorises a pair of values that go to float and back, it skips the rounding, and the bits
// change.
static inline double between(YocoRandom *random, double low, double high) {
    return yoco_random_uniform(random, low, high);
}

static inline double spread(YocoRandom *random, double low, double high) {
    return yoco_random_log_uniform(random, low, high);
}

static inline bool chance(YocoRandom *random, double probability) {
    return yoco_random_chance(random, probability);
}

// between(low, high) with some probability, or else 0.
static inline double sometimes(YocoRandom *random, double probability, double low, double high) {
    return chance(random, probability) ? between(random, low, high) : 0;
}

// A stream of its own for a part whose number of draws depends on the view.
static inline YocoRandom branch(YocoRandom *random) {
    return (YocoRandom){yoco_random_bits(random)};
}

// camera.c
void yoco_camera_aim(YocoSimulator *simulator, YocoRandom random, size_t frame);
YocoPoint yoco_camera_position(const YocoView *view);
// The bounds in the image of a place, enlarged `reach` times.
YocoBox yoco_camera_bounds(const YocoSimulator *simulator, YocoPlace place, double reach);
// The pixels that a kernel must visit to cover those bounds. False if there are none.
bool yoco_camera_patch(const YocoSimulator *simulator, YocoPlace place, double reach,
                       YocoPatch *patch);
// The row at which a canvas pixel appears once its height is allowed for.
float yoco_camera_raised_row(const YocoSimulator *simulator, int column, int row);
// Moves the brightness and the masks to those rows, so that near ground hides far ground.
void yoco_camera_raise(YocoSimulator *simulator);

// terrain/ground.c
void yoco_ground_build(YocoSimulator *simulator, YocoRandom random);

// light.c
void yoco_sun_place(YocoSimulator *simulator, YocoRandom random);
void yoco_light_ground(YocoSimulator *simulator, YocoRandom random);

// sensor.c. `settings` is the same for all frames of a descent, and `grain` is not.
void yoco_sensor_capture(YocoSimulator *simulator, YocoRandom settings, YocoRandom *grain);
void yoco_sensor_fade(YocoSimulator *simulator, YocoRandom *grain);

// labels.c. Call the first two around the drawing of an object. Its id is 0 if it needs no label.
int32_t yoco_object_begin(YocoSimulator *simulator, int class_index, YocoPlace place);
void yoco_object_end(YocoSimulator *simulator, int32_t id);
void yoco_label_objects(YocoSimulator *simulator);

#endif
