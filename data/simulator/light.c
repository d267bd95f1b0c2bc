// Places the sun, casts its shadows, and shades the ground.
#include "data/simulator/scene.h"

void yoco_sun_place(YocoSimulator *simulator, YocoRandom random) {
    const YocoView *view = &simulator->view;
    YocoSun *sun = &simulator->sun;
    double azimuth = between(&random, 0, 2 * YOCO_PI);
    if (simulator->simulation.has_sun)
        azimuth =
            (view->camera.heading + simulator->simulation.sun - 45) * YOCO_DEGREE + azimuth / 4;
    sun->elevation = spread(&random, simulator->moon ? 8 : 14, 60);
    sun->steepness =
        yoco_sin(sun->elevation * YOCO_DEGREE) / yoco_cos(sun->elevation * YOCO_DEGREE);
    sun->ground = (YocoPoint){yoco_sin(azimuth), -yoco_cos(azimuth)};
    double right = sun->ground.x * view->cos_heading + sun->ground.y * view->sin_heading;
    double down = sun->ground.y * view->cos_heading - sun->ground.x * view->sin_heading;
    down *= view->cos_tilt;
    double length = sqrt(right * right + down * down);
    sun->image = (YocoPoint){right / length, down / length};
}

// Measure heights from a plane that rises towards the sun along its rays. A point is then in shadow
// if any point on its sunward side is higher, so one sweep away from the sun, which carries the
// highest value so far, finds how deep each pixel lies under a shadow's edge.
static void cast_shadows(const YocoSimulator *simulator, float *depth) {
    const YocoCanvas *canvas = &simulator->canvas;
    const YocoSun *sun = &simulator->sun;
    bool by_rows = fabs(sun->image.y) > fabs(sun->image.x);
    double forward = by_rows ? sun->image.y : sun->image.x;
    double sideways = by_rows ? sun->image.x : sun->image.y;
    int lines = by_rows ? canvas->size : canvas->stride;
    int length = by_rows ? canvas->stride : canvas->size;
    int line_step = by_rows ? canvas->stride : 1, step = by_rows ? 1 : canvas->stride;
    int side = sideways > 0 ? 1 : -1;
    float slant = (float)fabs(sideways / forward);
    float rise_x = (float)(sun->ground.x * sun->steepness);
    float rise_y = (float)(sun->ground.y * sun->steepness);
    float highest[2][YOCO_SCENE_LARGEST];
    for (int done = 0; done < lines; done++) {
        const float *before = highest[(done + 1) % 2];
        int start = (forward > 0 ? lines - 1 - done : done) * line_step;
        for (int i = 0; i < length; i++) {
            int at = start + i * step, beside = i + side;
            float level = canvas->height[at] - rise_x * canvas->x[at] - rise_y * canvas->y[at];
            float edge = level;
            if (done > 0 && beside >= 0 && beside < length)
                edge = before[i] + slant * (before[beside] - before[i]);
            edge = YOCO_MAX(edge, level);
            highest[done % 2][i] = edge;
            depth[at] = edge - level;
        }
    }
}

void yoco_light_ground(YocoSimulator *simulator, YocoRandom random) {
    const YocoView *view = &simulator->view;
    const YocoSun *sun = &simulator->sun;
    double level = yoco_cos(sun->elevation * YOCO_DEGREE), up = level * sun->steepness;
    YocoPoint eye = yoco_camera_position(view);
    YocoLighting light = {
        .sun = {(float)(sun->ground.x * level), (float)(sun->ground.y * level), (float)up},
        .eye = {(float)eye.x, (float)eye.y, (float)(view->distance * view->cos_tilt)}};
    bool moon = simulator->moon;
    light.lunar = moon ? between(&random, 0.4, 1) : sometimes(&random, 0.55, 0, 0.7);
    light.sky = (float)up * (moon ? 0.02f : spread(&random, 0.1, 1.2));
    light.shadow_softness = (float)view->camera.scale * spread(&random, 0.3, moon ? 0.6 : 12);
    light.outcrop = simulator->outcrop;
    light.backscatter = between(&random, 0, 0.7);
    cast_shadows(simulator, simulator->scratch[0]);
    for (int row = 0; row < simulator->canvas.size; row++)
        simulator->planes->shade(&simulator->canvas, row, simulator->scratch[0], light,
                                 simulator->brightness);
}
