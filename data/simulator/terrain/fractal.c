// Fractal noise over a whole plane: the stuff of all ground that is no single object.
#include <string.h>

#include "data/simulator/kernels/noise.h"
#include "data/simulator/terrain/terrain.h"

void yoco_plane_fill(const YocoSimulator *simulator, float *plane, float value) {
    size_t stride = (size_t)simulator->canvas.stride;
    for (size_t i = 0; i < stride; i++)
        plane[i] = value;
    for (size_t start = stride; start < simulator->area; start += stride)
        memcpy(plane + start, plane, stride * sizeof(float));
}

// Of a plane that is known at every `step`th row and the last, fills in the rows halfway between.
static void interpolate_rows(const YocoSimulator *simulator, float *plane, int step) {
    int last = simulator->canvas.size - 1, stride = simulator->canvas.stride;
    for (int row = step / 2; row < last; row += step) {
        int above = row - step / 2, below = YOCO_MIN(row + step / 2, last);
        simulator->planes->blend(plane + row * stride, plane + above * stride,
                                 plane + below * stride, stride,
                                 (float)(row - above) / (float)(below - above));
    }
}

// Noise is most of the simulator's work, so long waves are worked out on only some of the rows;
// `sum` must start as smooth as they are. Waves fade out near a pixel's size, where they would
// alias.
void yoco_add_fractal(YocoSimulator *simulator, float *sum, float *const position[2],
                      YocoFractal fractal, float weight, YocoRandom random) {
    int last = simulator->canvas.size - 1, stride = simulator->canvas.stride, step = 0;
    for (int octave = 0; octave < fractal.octaves; octave++) {
        YocoPlace place = yoco_place_anywhere(simulator, &random, 1.5 * fractal.wavelength);
        place.stretch = fractal.stretch;
        place.angle = fractal.stretch > 1 ? fractal.angle + 0.04 * place.angle : place.angle;
        YocoFrame frame = yoco_place_frame(place, &random);
        float pixels = (float)(fractal.wavelength / simulator->view.camera.scale);
        if (pixels <= 1)
            break;
        int wanted = pixels > 70 * fractal.stretch ? 4 : pixels > 14 * fractal.stretch ? 2 : 1;
        for (; step > wanted; step /= 2)
            interpolate_rows(simulator, sum, step);
        step = wanted;
        for (int row = 0; row < last + step; row += step) {
            int at = YOCO_MIN(row, last) * stride;
            simulator->planes->add_noise(sum + at, position[0] + at, position[1] + at, stride,
                                         frame, weight * saturate(pixels - 1), fractal.crease);
        }
        fractal.wavelength *= 0.5f;
        weight *= fractal.persistence;
    }
    for (; step > 1; step /= 2)
        interpolate_rows(simulator, sum, step);
}
