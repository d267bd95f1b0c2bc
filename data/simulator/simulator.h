// Procedural pictures of Mars and the Moon, with a box on each crater, dune field and mountain.
// docs/simulator.md describes what is drawn; scene.h lists the stages that draw it.
#ifndef YOCO_DATA_SIMULATOR_H
#define YOCO_DATA_SIMULATOR_H

#include "data/image/image.h"
#include "data/labels/box.h"
#include "ops/threads/cpu.h"

enum { YOCO_SCENE_SMALLEST = 32, YOCO_SCENE_LARGEST = 4096 };

enum { YOCO_CRATER, YOCO_SAND, YOCO_MOUNTAIN, YOCO_TERRAIN_CLASSES };
extern const char *const yoco_terrain_classes[YOCO_TERRAIN_CLASSES];

typedef enum {
    YOCO_LOOK_NORMAL, // a different camera for each scene
    YOCO_LOOK_CLEAN,  // one perfect camera, and the same contrast in every scene
    YOCO_LOOK_FADED   // the clean picture and its labels, with little contrast, blurred and noisy
} YocoLook;

typedef struct {
    uint64_t seed;
    int size;     // the width and height, in pixels
    bool moon;    // no air, so no dunes, channels or haze, and many more craters
    bool mixed;   // every sixth scene is of the Moon
    bool has_sun; // then the sun is within 45 degrees of `sun`, else anywhere
    double sun;   // degrees clockwise from the image's top
    YocoLook look;
    int descent_frames; // 0 for unrelated scenes, else the length of one descent over one terrain
} YocoSimulation;

// A pinhole camera over the ground. Lengths are in ground units, angles in degrees.
typedef struct {
    double x, y;          // the point on the ground at the image's centre
    double scale;         // the ground's width under the central pixel
    double heading;       // of the image's top, clockwise from the ground's -y
    double tilt;          // from straight down, towards the image's top
    double field_of_view; // across the image
} YocoCamera;

// Points into the simulator, and lasts until that renders again or is freed.
typedef struct {
    YocoImage image; // 8-bit grey
    const YocoLabel *labels;
    size_t label_count;
    double sun;           // towards the sun at the image's centre, degrees clockwise from the top
    double sun_elevation; // degrees above the horizon
    YocoCamera camera;
    double altitude;
} YocoScene;

// The working memory for one scene at a time. Give each thread its own.
typedef struct YocoSimulator YocoSimulator;
enum { YOCO_SIMULATOR_BYTES_PER_PIXEL = 48 };

YocoSimulator *yoco_simulator_create(const YocoSimulation *simulation, YocoIsa isa,
                                     YocoError *error);
void yoco_simulator_free(YocoSimulator *simulator);

// The result depends only on the simulation and `index`.
bool yoco_simulator_render(YocoSimulator *simulator, size_t index, YocoScene *scene,
                           YocoError *error);

#endif
