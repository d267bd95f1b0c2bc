// A pinhole camera above the ground. The terrain is worked out where each pixel's ray meets the
// level ground, which gives perspective without resampling. A tilted camera also sees high ground
// further up the image; that is a second pass, along each column.
#include "data/simulator/scene.h"

// Most pictures are taken from orbit, straight down through a long lens; the rest by a lander.
static YocoCamera still_camera(YocoRandom *random) {
    YocoCamera camera = {.scale = 1, .field_of_view = 2};
    camera.heading = between(random, 0, 360);
    if (chance(random, 0.25)) {
        camera.field_of_view = between(random, 20, 70);
        camera.tilt = sometimes(random, 0.8, 0, 56 - 0.5 * camera.field_of_view);
    }
    if (chance(random, 0.3)) // a near view, where one scarp or ridge can fill the frame
        camera.scale = spread(random, 0.2, 0.6);

    return camera;
}

// `time` runs from 0 to 1. The altitude falls by the same factor in each step, while the lander
// drifts ever more slowly, turns, and swings under its parachute.
static YocoCamera descent_camera(YocoRandom *random, double time, int size, double *first_scale) {
    double fall = between(random, 4, 8), course = between(random, 0, 2 * YOCO_PI);
    double drift = between(random, 0.05, 0.3), turn = between(random, -40, 40);
    double swings = between(random, 1.5, 3.5), sway = between(random, 0.5, 2);
    double swing = 2 * YOCO_PI * (swings * time + between(random, 0, 1));
    *first_scale = sqrt(fall);
    YocoCamera camera = {.scale = *first_scale * yoco_pow(fall, -time)};
    camera.field_of_view = between(random, 40, 60);
    camera.heading = between(random, 40, 320) + turn * time;
    camera.tilt = between(random, 2, 10) + sway * yoco_sin(swing);
    double ahead = drift * size * (*first_scale - camera.scale);
    double aside = sway / camera.field_of_view * size * camera.scale * yoco_cos(swing);
    camera.x = ahead * yoco_cos(course) - aside * yoco_sin(course);
    camera.y = ahead * yoco_sin(course) + aside * yoco_cos(course);
    return camera;
}

// The ground at these distances from the centre of the view, towards the image's right and bottom.
static YocoPoint from_centre(const YocoView *view, double right, double down) {
    return (YocoPoint){view->camera.x + right * view->cos_heading - down * view->sin_heading,
                       view->camera.y + right * view->sin_heading + down * view->cos_heading};
}

YocoPoint yoco_camera_position(const YocoView *view) {
    return from_centre(view, 0, view->distance * view->sin_tilt);
}

// Each row of pixels lies on a straight line on the ground, evenly spaced.
static void cast_rays(YocoView *view, const YocoCanvas *canvas) {
    view->least = view->most = from_centre(view, 0, 0);
    for (int row = 0; row < canvas->size; row++) {
        double v = row + 0.5 - 0.5 * canvas->size;
        double range = view->distance / (view->focal * view->cos_tilt + v * view->sin_tilt);
        double step = range * view->cos_tilt, half = step * 0.5 * (canvas->size - 1);
        YocoPoint first = from_centre(view, -half, range * v);
        YocoPoint last = from_centre(view, half, range * v);
        float *x = canvas->x + row * canvas->stride, *y = canvas->y + row * canvas->stride;
        double step_x = step * view->cos_heading, step_y = step * view->sin_heading;
        for (int column = 0; column < canvas->stride; column++) {
            x[column] = (float)(first.x + column * step_x);
            y[column] = (float)(first.y + column * step_y);
        }
        view->least.x = fmin(view->least.x, fmin(first.x, last.x));
        view->least.y = fmin(view->least.y, fmin(first.y, last.y));
        view->most.x = fmax(view->most.x, fmax(first.x, last.x));
        view->most.y = fmax(view->most.y, fmax(first.y, last.y));
    }
}

void yoco_camera_aim(YocoSimulator *simulator, YocoRandom random, size_t frame) {
    YocoView *view = &simulator->view;
    int size = simulator->canvas.size, frames = simulator->simulation.descent_frames;
    double widest = 1, time = frames > 1 ? (double)frame / (frames - 1) : 0;
    view->camera =
        frames > 0 ? descent_camera(&random, time, size, &widest) : still_camera(&random);
    double half_angle = 0.5 * view->camera.field_of_view * YOCO_DEGREE;
    view->extent = size * (frames > 0 ? widest : view->camera.scale);
    view->focal = 0.5 * size * yoco_cos(half_angle) / yoco_sin(half_angle);
    view->distance = view->focal * view->camera.scale;
    view->cos_heading = yoco_cos(view->camera.heading * YOCO_DEGREE);
    view->sin_heading = yoco_sin(view->camera.heading * YOCO_DEGREE);
    view->cos_tilt = yoco_cos(view->camera.tilt * YOCO_DEGREE);
    view->sin_tilt = yoco_sin(view->camera.tilt * YOCO_DEGREE);
    cast_rays(view, &simulator->canvas);
}

// Pixels for each ground unit, at a distance `down` from the centre. Ground that is nearly behind
// the camera is far outside the image, and only needs to stay there.
static double magnification(const YocoView *view, double down) {
    return view->focal / fmax(view->distance - down * view->sin_tilt, 0.1 * view->distance);
}

YocoBox yoco_camera_bounds(const YocoSimulator *simulator, YocoPlace place, double reach) {
    const YocoView *view = &simulator->view;
    double x = place.centre.x - view->camera.x, y = place.centre.y - view->camera.y;
    double right = x * view->cos_heading + y * view->sin_heading;
    double down = y * view->cos_heading - x * view->sin_heading;
    double along = reach * place.radius * place.stretch;
    double across = reach * place.radius / place.stretch;
    double level = yoco_cos(place.angle - view->camera.heading * YOCO_DEGREE);
    double excess = (along * along - across * across) * level * level;
    double wide = sqrt(across * across + excess), tall = sqrt(along * along - excess);
    double far = magnification(view, down - tall), near = magnification(view, down + tall);
    double left = fmin((right - wide) * far, (right - wide) * near);
    double width = fmax((right + wide) * far, (right + wide) * near) - left;
    double top = (down - tall) * far * view->cos_tilt, middle = 0.5 * simulator->canvas.size;
    return (YocoBox){middle + left, middle + top, width,
                     (down + tall) * near * view->cos_tilt - top};
}

bool yoco_camera_patch(const YocoSimulator *simulator, YocoPlace place, double reach,
                       YocoPatch *patch) {
    const YocoCanvas *canvas = &simulator->canvas;
    YocoBox box =
        yoco_box_clip(yoco_camera_bounds(simulator, place, reach), canvas->stride, canvas->size);
    int left = (int)box.x, top = (int)box.y;
    int width = YOCO_ROUND_UP((int)ceil(box.x + box.width) - left, YOCO_RUN);
    *patch = (YocoPatch){YOCO_MIN(left, canvas->stride - width), top, width,
                         (int)ceil(box.y + box.height) - top};
    return box.width > 0 && box.height > 0;
}

// The shift fades out at the top and bottom, as the ground beyond them is not known.
float yoco_camera_raised_row(const YocoSimulator *simulator, int column, int row) {
    const YocoCanvas *canvas = &simulator->canvas;
    const YocoView *view = &simulator->view;
    float margin = 8.0f * (float)YOCO_MIN(row, canvas->size - 1 - row) / (float)canvas->size;
    float lean = (float)(view->sin_tilt / view->camera.scale) * YOCO_MIN(margin, 1);
    return (float)row - lean * canvas->height[row * canvas->stride + column];
}

// Walks up a column from near to far. `next` is the lowest row that nothing covers yet.
static void raise_column(YocoSimulator *simulator, int column) {
    const YocoCanvas *canvas = &simulator->canvas;
    float brightness[YOCO_SCENE_LARGEST];
    int32_t owner[YOCO_SCENE_LARGEST];
    int next = canvas->size - 1;
    for (int row = 0; row < canvas->size; row++) {
        brightness[row] = simulator->brightness[row * canvas->stride + column];
        owner[row] = canvas->owner[row * canvas->stride + column];
    }
    float nearer = (float)next;
    for (int row = next - 1; row >= 0; row--) {
        float raised = yoco_camera_raised_row(simulator, column, row);
        for (; next >= 0 && (float)next > raised; next--) {
            float share = (nearer - (float)next) / (nearer - raised);
            simulator->brightness[next * canvas->stride + column] =
                brightness[row + 1] + share * (brightness[row] - brightness[row + 1]);
            canvas->owner[next * canvas->stride + column] = owner[row + (share < 0.5f)];
        }
        nearer = raised;
    }
}

void yoco_camera_raise(YocoSimulator *simulator) {
    if (simulator->view.camera.tilt > 0)
        for (int column = 0; column < simulator->canvas.size; column++)
            raise_column(simulator, column);
}
