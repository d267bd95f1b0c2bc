// Decides which objects get a box. A box bounds what is left of the object's mask in the image,
// but a mask does not show whether anyone could see the object. So as each is drawn we note its
// signature, the change in brightness that it should make, and later look for that in the finished
// picture. Shadow, glare, noise, rough ground and younger objects all weaken the match.
#include "data/simulator/scene.h"

// By class, the least width and height in pixels that get a box.
static const double SMALLEST[YOCO_TERRAIN_CLASSES] = {5.5, 14, 26};
// By class, the least correlation with its signature at which a large object shows.
static const double LEAST_MATCH[YOCO_TERRAIN_CLASSES] = {0.39, 0.12, 0.4};

static void probe_position(const YocoObject *object, int probe, int *column, int *row) {
    const YocoPatch *patch = &object->probed;
    int across = 2 * (probe % YOCO_PROBES_ACROSS) + 1, down = 2 * (probe / YOCO_PROBES_ACROSS) + 1;
    *column = patch->left + patch->width * across / (2 * YOCO_PROBES_ACROSS);
    *row = patch->top + patch->height * down / (2 * YOCO_PROBES_ACROSS);
}

// Adds the ground's present brightness, roughly and times `sign`, to the signature.
static void probe_ground(const YocoSimulator *simulator, YocoObject *object, float sign) {
    const YocoCanvas *canvas = &simulator->canvas;
    float spacing = 2 * (float)simulator->view.camera.scale;
    float gain_x = (float)(simulator->sun.image.x / simulator->sun.steepness);
    float gain_y = (float)(simulator->sun.image.y / simulator->sun.steepness);
    for (int probe = 0; probe < YOCO_PROBES; probe++) {
        int column, row;
        probe_position(object, probe, &column, &row);
        int at = row * canvas->stride + column;
        const float *height = canvas->height + at;
        float slope_x = (height[1] - height[-1]) / spacing;
        float slope_y = (height[canvas->stride] - height[-canvas->stride]) / spacing;
        float lit = 1 - gain_x * slope_x - gain_y * slope_y,
              steep = slope_x * slope_x + slope_y * slope_y;
        float albedo = canvas->albedo[at] * (1 + simulator->outcrop * steep / (steep + 0.08f));
        object->signature[probe] += sign * albedo * (0.4f + YOCO_CLAMP(lit, 0, 2));
    }
}

int32_t yoco_object_begin(YocoSimulator *simulator, int class_index, YocoPlace place) {
    int size = simulator->canvas.size;
    YocoBox whole = yoco_camera_bounds(simulator, place, 1);
    YocoBox seen = yoco_box_clip(whole, size, size);
    if (fmax(whole.width, whole.height) < SMALLEST[class_index] || seen.width * seen.height < 4)
        return 0;
    if (!yoco_reserve(&simulator->objects, &simulator->object_capacity, simulator->object_count + 1,
                      sizeof(YocoObject), simulator->error)) {
        simulator->failed = true;
        return 0;
    }
    // Probes need a neighbour on each side, so they keep a pixel from the image's edge.
    YocoBox around = yoco_box_clip(yoco_camera_bounds(simulator, place, 1.35), size - 1, size - 1);
    int left = YOCO_CLAMP((int)around.x, 1, size - 2), top = YOCO_CLAMP((int)around.y, 1, size - 2);
    YocoObject *object = &simulator->objects[simulator->object_count++];
    *object = (YocoObject){.class_index = class_index,
                           .whole = whole,
                           .probed = {left, top, (int)ceil(around.x + around.width) - left,
                                      (int)ceil(around.y + around.height) - top},
                           .left = size,
                           .top = size};
    probe_ground(simulator, object, -1);
    return (int32_t)simulator->object_count;
}

void yoco_object_end(YocoSimulator *simulator, int32_t id) {
    if (id != 0)
        probe_ground(simulator, &simulator->objects[id - 1], 1);
}

// Subtracts the best-fitting plane: a steady change in brightness is no sign of an object.
static void remove_trend(float *values) {
    double mean = 0, slope_x = 0, slope_y = 0, squares = 0, middle = 0.5 * (YOCO_PROBES_ACROSS - 1);
    for (int row = 0; row < YOCO_PROBES_ACROSS; row++)
        for (int column = 0; column < YOCO_PROBES_ACROSS; column++) {
            double value = values[row * YOCO_PROBES_ACROSS + column];
            mean += value / YOCO_PROBES;
            slope_x += value * (column - middle);
            slope_y += value * (row - middle);
            squares += (row - middle) * (row - middle);
        }
    slope_x /= squares;
    slope_y /= squares;
    for (int row = 0; row < YOCO_PROBES_ACROSS; row++)
        for (int column = 0; column < YOCO_PROBES_ACROSS; column++)
            values[row * YOCO_PROBES_ACROSS + column] -=
                (float)(mean + slope_x * (column - middle) + slope_y * (row - middle));
}

// Over a square of probes. Two grey levels are added as noise: nothing fainter can be seen.
static double correlation(const float *seen, const float *expected, int left, int top, int width) {
    double product = 0, seen_squares = width * width * 4 / (255.0 * 255.0),
           expected_squares = 1e-12;
    for (int row = top; row < top + width; row++)
        for (int column = left; column < left + width; column++) {
            int probe = row * YOCO_PROBES_ACROSS + column;
            product += seen[probe] * expected[probe];
            seen_squares += seen[probe] * seen[probe];
            expected_squares += expected[probe] * expected[probe];
        }
    return product / sqrt(seen_squares * expected_squares);
}

// How well the picture matches the object's signature, from -1 to 1.
static double match(const YocoSimulator *simulator, YocoObject *object) {
    const YocoCanvas *canvas = &simulator->canvas;
    float seen[YOCO_PROBES], grey = 0.45f;
    for (int probe = 0; probe < YOCO_PROBES; probe++) {
        int column, row;
        probe_position(object, probe, &column, &row);
        if (simulator->view.camera.tilt > 0) {
            float raised = yoco_camera_raised_row(simulator, column, row) + 0.5f;
            row = (int)YOCO_CLAMP(raised, 0, (float)canvas->size - 1);
        }
        int at = row * canvas->stride + column;
        if (canvas->owner[at] == YOCO_NO_DATA) // let it count neither for nor against
            object->signature[probe] = 0;
        else
            grey = simulator->brightness[at];
        seen[probe] = grey;
    }
    remove_trend(seen);
    remove_trend(object->signature);
    double whole = correlation(seen, object->signature, 0, 0, YOCO_PROBES_ACROSS);
    if (object->class_index != YOCO_CRATER)
        return whole;
    // One arc could be any scarp, so three of a crater's quarters must match nearly as well.
    double worst = 1, second_worst = 1;
    for (int quarter = 0, half = YOCO_PROBES_ACROSS / 2; quarter < 4; quarter++) {
        double part =
            correlation(seen, object->signature, quarter % 2 * half, quarter / 2 * half, half);
        second_worst = fmin(second_worst, fmax(worst, part));
        worst = fmin(worst, part);
    }
    return fmin(whole, second_worst + 0.08);
}

static void bound_masks(YocoSimulator *simulator) {
    const YocoCanvas *canvas = &simulator->canvas;
    for (int row = 0; row < canvas->size; row++) {
        const int32_t *owner = canvas->owner + row * canvas->stride;
        for (int start = 0, end = 0; start < canvas->size; start = end) {
            while (end < canvas->size && owner[end] == owner[start])
                end++;
            if (owner[start] <= 0)
                continue;
            YocoObject *object = &simulator->objects[owner[start] - 1];
            object->left = YOCO_MIN(object->left, start);
            object->right = YOCO_MAX(object->right, end);
            object->top = YOCO_MIN(object->top, row);
            object->bottom = row + 1;
        }
    }
}

static bool is_visible(const YocoSimulator *simulator, YocoObject *object, YocoBox box) {
    double smallest = SMALLEST[object->class_index], area = box.width * box.height;
    if (fmax(box.width, box.height) < smallest || fmin(box.width, box.height) < 0.6 * smallest)
        return false;
    // Any part of a dune field looks like one. Of other things, a good part must be in view.
    double size = simulator->canvas.size;
    double needed = 0.35 * fmin(object->whole.width * object->whole.height, 0.5 * size * size);
    bool outgrown = fmin(object->whole.width, object->whole.height) > 1.6 * size;
    if (object->class_index != YOCO_SAND && (area < needed || outgrown))
        return false;
    // A few pixels often match by chance, whereas a wide ring shows even through clutter.
    double needed_match = LEAST_MATCH[object->class_index] + 2.8 / sqrt(area);
    return match(simulator, object) > fmin(needed_match, 0.76);
}

void yoco_label_objects(YocoSimulator *simulator) {
    if (!yoco_reserve(&simulator->labels, &simulator->label_capacity, simulator->object_count + 1,
                      sizeof(YocoLabel), simulator->error)) {
        simulator->failed = true;
        return;
    }
    bound_masks(simulator);
    for (size_t i = 0; i < simulator->object_count; i++) {
        YocoObject *object = &simulator->objects[i];
        YocoBox box = {object->left, object->top, object->right - object->left,
                       object->bottom - object->top};
        if (is_visible(simulator, object, box))
            simulator->labels[simulator->label_count++] = (YocoLabel){
                .box = box, .class_index = object->class_index, .area = box.width * box.height};
    }
}
