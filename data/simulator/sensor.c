// From light to pixels: haze, the lens, the detector, and what is done to a picture afterwards.
// Brightness runs from 0 to 1 once the picture has been exposed.
#include <string.h>

#include "data/simulator/scene.h"

enum { BLUR_REACH = 5 };

// A Gaussian blur, along the columns and then along the rows. Edge pixels repeat outwards.
static void blur(YocoSimulator *simulator, float *plane, float deviation) {
    int size = simulator->canvas.size, stride = simulator->canvas.stride;
    int reach = YOCO_CLAMP((int)(2.5f * deviation) + 1, 1, BLUR_REACH);
    float weights[2 * BLUR_REACH + 1] = {0}, total = 0, *source = simulator->scratch[1];
    for (int tap = -reach; tap <= reach; tap++)
        total += weights[tap + reach] = (float)yoco_exp(-0.5 * tap * tap / deviation / deviation);
    memcpy(source, plane, simulator->area * sizeof(float));
    memset(plane, 0, simulator->area * sizeof(float));
    float padded[YOCO_SCENE_LARGEST + 2 * BLUR_REACH], *line = padded + BLUR_REACH;
    for (int row = 0; row < size; row++) {
        memset(line, 0, stride * sizeof(float));
        for (int tap = -reach; tap <= reach; tap++)
            simulator->planes->add_scaled(line,
                                          source + YOCO_CLAMP(row + tap, 0, size - 1) * stride,
                                          stride, weights[tap + reach] / total);
        for (int tap = 1; tap <= reach; tap++) {
            line[-tap] = line[0];
            line[stride - 1 + tap] = line[stride - 1];
        }
        for (int tap = -reach; tap <= reach; tap++)
            simulator->planes->add_scaled(plane + row * stride, line + tap, stride,
                                          weights[tap + reach] / total);
    }
}

// The mean and the standard deviation, from a sample of the pixels.
static void measure(const YocoSimulator *simulator, float *mean, float *deviation) {
    const YocoCanvas *canvas = &simulator->canvas;
    double sum = 0, squares = 0, count = 0;
    for (int row = 1; row < canvas->size; row += 4)
        for (int column = 1; column < canvas->size; column += 4) {
            double value = simulator->brightness[row * canvas->stride + column];
            sum += value;
            squares += value * value;
            count++;
        }
    *mean = (float)(sum / count) + 1e-3f;
    *deviation = (float)sqrt(fmax(squares / count - sum * sum / (count * count), 1e-8));
}

// Dust veils the ground more at one side, where the ground is further away, and a wide lens
// darkens its corners.
static void add_haze_and_vignetting(YocoSimulator *simulator, YocoRandom *random) {
    const YocoCanvas *canvas = &simulator->canvas;
    float glow, deviation, step = 2.0f / (float)canvas->size;
    measure(simulator, &glow, &deviation);
    glow *= between(random, 0.9, 1.4);
    float haze = simulator->moon ? 0 : between(random, 0, 0.4);
    float haze_x = haze * sometimes(random, 0.4, -0.3, 0.3);
    float haze_y = haze * -(float)simulator->view.sin_tilt;
    float corners = (float)simulator->view.camera.field_of_view / 70 * between(random, 0, 0.18);
    for (int row = 0; row < canvas->size; row++)
        for (int column = 0; column < canvas->stride; column++) {
            float x = (float)column * step - 1, y = (float)row * step - 1;
            float *value = &simulator->brightness[row * canvas->stride + column];
            float veiled = *value + (glow - *value) * (haze + haze_x * x + haze_y * y);
            *value = veiled * (1 - corners * (x * x + y * y));
        }
}

// Some pictures are shown as taken, and others are stretched until the brightest slopes burn out.
// Returns the contrast that results, as a standard deviation.
static float expose(YocoSimulator *simulator, YocoRandom *random) {
    float mean, deviation;
    measure(simulator, &mean, &deviation);
    float grey = between(random, 0.36, 0.56);
    float wanted = spread(random, 0.045, 0.18);
    float least = spread(random, 0.7, 2.6), most = spread(random, 3, 10);
    float gain = YOCO_CLAMP(wanted / deviation, least * grey / mean, most * grey / mean);
    gain = fminf(gain, 0.26f / deviation);
    simulator->planes->expose(simulator->brightness, simulator->area, gain, grey - gain * mean,
                              between(random, -0.4, 0.4));
    return gain * deviation;
}

// A push-broom camera's columns differ in sensitivity, and its rows in their dark level.
static void add_stripes(YocoSimulator *simulator, float strength, YocoRandom *grain) {
    const YocoCanvas *canvas = &simulator->canvas;
    float columns[YOCO_SCENE_LARGEST] = {0}, ones[YOCO_SCENE_LARGEST];
    for (int column = 0; column < canvas->stride; column++)
        ones[column] = 1;
    float share = between(grain, 0, 1);
    simulator->planes->add_grain(columns, canvas->stride, (uint32_t)yoco_random_bits(grain), share);
    for (int row = 0; row < canvas->size; row++) {
        float *line = simulator->brightness + row * canvas->stride;
        simulator->planes->add_scaled(line, columns, canvas->stride, strength);
        simulator->planes->add_scaled(line, ones, canvas->stride,
                                      strength * (1 - share) * between(grain, -1.7, 1.7));
    }
}

// Beyond a random line, brightness becomes gain * brightness + offset. That is a seam between two
// pictures of a mosaic or, with a gain of 0, the edge of the data.
static void cut(YocoSimulator *simulator, float gain, float offset, YocoRandom *random) {
    const YocoCanvas *canvas = &simulator->canvas;
    double angle = between(random, 0, 2 * YOCO_PI), middle = 0.5 * canvas->size;
    double distance = canvas->size * between(random, gain == 0 ? 0.05 : 0, 0.45);
    double across = yoco_cos(angle), down = yoco_sin(angle);
    for (int row = 0; row < canvas->size; row++)
        for (int column = 0; column < canvas->stride; column++)
            if ((column - middle) * across + (row - middle) * down > distance) {
                int at = row * canvas->stride + column;
                simulator->brightness[at] = gain * simulator->brightness[at] + offset;
                canvas->owner[at] = gain == 0 ? YOCO_NO_DATA : canvas->owner[at];
            }
}

// Rounds the cosine transform of each 8 x 8 block, more coarsely at higher frequencies.
static void compress(YocoSimulator *simulator, float step) {
    const YocoCanvas *canvas = &simulator->canvas;
    float basis[64], transposed[64], steps[64];
    for (int k = 0; k < 8; k++)
        for (int n = 0; n < 8; n++) {
            double wave = sqrt(k ? 0.25 : 0.125) * yoco_cos(YOCO_PI * (n + 0.5) * k / 8);
            basis[k * 8 + n] = transposed[n * 8 + k] = (float)wave;
            steps[k * 8 + n] = step * (1 + 0.4f * (float)(k + n));
        }
    for (int row = 0; row + 8 <= canvas->size; row += 8)
        for (int column = 0; column < canvas->size; column += 8)
            simulator->planes->compress(simulator->brightness + row * canvas->stride + column,
                                        canvas->stride, basis, transposed, steps);
}

static void add_grain(YocoSimulator *simulator, float deviation, YocoRandom *grain) {
    simulator->planes->add_grain(simulator->brightness, simulator->area,
                                 (uint32_t)yoco_random_bits(grain), deviation);
}

// An unsharp mask, which leaves halos along edges.
static void sharpen(YocoSimulator *simulator, float amount) {
    float *detail = simulator->scratch[0];
    memcpy(detail, simulator->brightness, simulator->area * sizeof(float));
    blur(simulator, detail, 1.5f);
    simulator->planes->add_scaled(detail, simulator->brightness, simulator->area, -1);
    simulator->planes->add_scaled(simulator->brightness, detail, simulator->area, -amount);
}

void yoco_sensor_capture(YocoSimulator *simulator, YocoRandom settings, YocoRandom *grain) {
    YocoRandom *random = &settings;
    if (simulator->simulation.look != YOCO_LOOK_NORMAL) {
        float mean, deviation;
        measure(simulator, &mean, &deviation);
        float gain = 0.15f / deviation;
        simulator->planes->expose(simulator->brightness, simulator->area, gain, 0.45f - gain * mean,
                                  0);
        return;
    }
    bool mapped = simulator->view.camera.field_of_view < 10; // from orbit, and made into a map
    add_haze_and_vignetting(simulator, random);
    float contrast = expose(simulator, random);
    float noise = fminf(contrast, 0.08f) * spread(random, 0.05, 0.55);
    if (chance(random, 0.5)) // noise from before the picture was resampled is blurred with it
        add_grain(simulator, 1.5f * noise, grain);
    if (mapped && chance(random, 0.25))
        add_stripes(simulator, noise * between(random, 0.2, 0.8), grain);
    blur(simulator, simulator->brightness, spread(random, 0.25, 1.2));
    if (chance(random, 0.3))
        sharpen(simulator, between(random, 0.3, 1.4));
    add_grain(simulator, noise * between(random, 0.3, 1), grain);
    if (mapped && chance(random, 0.15)) {
        float gain = between(random, 0.75, 1.3), shift = contrast * between(random, -0.7, 0.7);
        cut(simulator, gain, 0.45f * (1 - gain) + shift, random);
    }
    if (mapped && chance(random, 0.14))
        cut(simulator, 0, 0, random);
    if (chance(random, 0.35))
        compress(simulator, fminf(contrast, 0.08f) * spread(random, 0.06, 0.35));
}

void yoco_sensor_fade(YocoSimulator *simulator, YocoRandom *grain) {
    blur(simulator, simulator->brightness, 1);
    simulator->planes->expose(simulator->brightness, simulator->area, 0.2f, 0.6f, 0);
    add_grain(simulator, 0.006f, grain);
}
