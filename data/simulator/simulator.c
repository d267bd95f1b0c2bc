// Owns the planes that a scene is drawn on, and runs the stages that scene.h lists.
#include "data/simulator/scene.h"

const char *const yoco_terrain_classes[YOCO_TERRAIN_CLASSES] = {"crater", "sand", "mountain"};

enum { CAMERA_STREAM = 1, SUN_STREAM, GROUND_STREAM, LIGHT_STREAM, SENSOR_STREAM, GRAIN_STREAM };

// The planes of floats are one block, which starts at canvas.x.
static bool allocate_planes(YocoSimulator *simulator, YocoError *error) {
    YocoCanvas *canvas = &simulator->canvas;
    float **planes[] = {&canvas->x,
                        &canvas->y,
                        &canvas->height,
                        &canvas->older,
                        &canvas->albedo,
                        &canvas->texture,
                        &simulator->warped[0],
                        &simulator->warped[1],
                        &simulator->scratch[0],
                        &simulator->scratch[1],
                        &simulator->brightness};
    float *block =
        yoco_allocate_aligned(YOCO_COUNT(planes) * simulator->area, sizeof(float), error);
    if (!block)
        return false;
    for (size_t i = 0; i < YOCO_COUNT(planes); i++)
        *planes[i] = block + i * simulator->area;
    canvas->owner = yoco_allocate_aligned(simulator->area, sizeof(int32_t), error);
    return canvas->owner != NULL;
}

YocoSimulator *yoco_simulator_create(const YocoSimulation *simulation, YocoIsa isa,
                                     YocoError *error) {
    int size = simulation->size;
    if (size < YOCO_SCENE_SMALLEST || size > YOCO_SCENE_LARGEST) {
        yoco_error_set(error, "a scene's size must be from %d to %d pixels, not %d",
                       YOCO_SCENE_SMALLEST, YOCO_SCENE_LARGEST, size);
        return NULL;
    }
    YocoSimulator *simulator = yoco_allocate(1, sizeof *simulator, error);
    if (!simulator)
        return NULL;
    simulator->simulation = *simulation;
    simulator->shapes = YOCO_SIMD_PICK(isa, yoco_shape_kernels);
    simulator->planes = YOCO_SIMD_PICK(isa, yoco_plane_kernels);
    simulator->canvas.size = size;
    simulator->canvas.stride = YOCO_ROUND_UP(size, YOCO_RUN);
    simulator->area = (size_t)size * simulator->canvas.stride;
    if (allocate_planes(simulator, error) &&
        yoco_image_create(&simulator->image, size, size, 1, YOCO_SAMPLE_U8, error))
        return simulator;
    yoco_simulator_free(simulator);
    return NULL;
}

void yoco_simulator_free(YocoSimulator *simulator) {
    if (!simulator)
        return;
    free(simulator->canvas.x);
    free(simulator->canvas.owner);
    free(simulator->objects);
    free(simulator->labels);
    yoco_image_free(&simulator->image);
    free(simulator);
}

static YocoScene finish_scene(YocoSimulator *simulator) {
    const YocoCanvas *canvas = &simulator->canvas;
    uint8_t *pixels = simulator->image.pixels;
    for (int row = 0; row < canvas->size; row++)
        simulator->planes->quantise(simulator->brightness + row * canvas->stride,
                                    pixels + row * canvas->size, canvas->size);
    double sun = yoco_atan2(simulator->sun.image.x, -simulator->sun.image.y) / YOCO_DEGREE;
    return (YocoScene){.image = simulator->image,
                       .labels = simulator->labels,
                       .label_count = simulator->label_count,
                       .sun = sun < 0 ? sun + 360 : sun,
                       .sun_elevation = simulator->sun.elevation,
                       .camera = simulator->view.camera,
                       .altitude = simulator->view.distance * simulator->view.cos_tilt};
}

bool yoco_simulator_render(YocoSimulator *simulator, size_t index, YocoScene *scene,
                           YocoError *error) {
    const YocoSimulation *simulation = &simulator->simulation;
    if (simulation->descent_frames > 0 && index >= (size_t)simulation->descent_frames)
        return YOCO_FAIL(error, "a descent of %d frames has no frame %zu",
                         simulation->descent_frames, index);
    uint64_t seed = simulation->seed;
    uint64_t terrain = simulation->descent_frames > 0 ? UINT64_MAX : index;
    YocoRandom grain = yoco_random(seed, index, GRAIN_STREAM);
    simulator->object_count = simulator->label_count = 0;
    simulator->moon = simulation->moon || (simulation->mixed && terrain % 6 == 5);
    simulator->error = error;
    simulator->failed = false;

    yoco_camera_aim(simulator, yoco_random(seed, terrain, CAMERA_STREAM), index);
    yoco_sun_place(simulator, yoco_random(seed, terrain, SUN_STREAM));
    yoco_ground_build(simulator, yoco_random(seed, terrain, GROUND_STREAM));
    yoco_light_ground(simulator, yoco_random(seed, terrain, LIGHT_STREAM));
    yoco_camera_raise(simulator);
    yoco_sensor_capture(simulator, yoco_random(seed, terrain, SENSOR_STREAM), &grain);
    yoco_label_objects(simulator);
    if (simulation->look == YOCO_LOOK_FADED)
        yoco_sensor_fade(simulator, &grain);
    *scene = finish_scene(simulator);
    return !simulator->failed;
}
