// Where objects go: one anywhere in view, or a whole population with a power law of sizes.
#include "data/simulator/kernels/noise.h"
#include "data/simulator/terrain/terrain.h"

YocoFrame yoco_place_frame(YocoPlace place, YocoRandom *random) {
    double cosine = yoco_cos(place.angle) / place.radius;
    double sine = yoco_sin(place.angle) / place.radius;
    return (YocoFrame){(float)place.centre.x,
                       (float)place.centre.y,
                       (float)(cosine / place.stretch),
                       (float)(sine / place.stretch),
                       (float)(-sine * place.stretch),
                       (float)(cosine * place.stretch),
                       (uint32_t)yoco_random_bits(random)};
}

YocoPlace yoco_place_anywhere(const YocoSimulator *simulator, YocoRandom *random, double radius) {
    YocoPlace place = {.radius = radius, .stretch = 1};
    place.centre.x = between(random, -0.5, 0.5) * simulator->view.extent;
    place.centre.y = between(random, -0.5, 0.5) * simulator->view.extent;
    place.angle = between(random, 0, 2 * YOCO_PI);
    return place;
}

// Knuth's method: multiply uniform numbers until the product falls under exp(-mean).
static int poisson(YocoRandom *random, double exp_minus_mean) {
    int count = 0;
    double product = between(random, 0, 1);
    for (; product > exp_minus_mean; count++)
        product *= between(random, 0, 1);
    return count;
}

static bool in_dunes(const YocoSimulator *simulator, YocoPoint point) {
    for (int i = 0; i < simulator->dune_field_count; i++) {
        YocoPlace field = simulator->dune_fields[i];
        double x = point.x - field.centre.x, y = point.y - field.centre.y;
        if (x * x + y * y < field.radius * field.radius)
            return true;
    }
    return false;
}

// The ground is cut into cells, each with its own random stream, so that any view of a cell finds
// the same objects in it.
void yoco_scatter(YocoSimulator *simulator, const YocoPopulation *population, double diameter,
                  YocoAddObject *add, const void *style) {
    const YocoView *view = &simulator->view;
    double cell = 8 * diameter, margin = 5 * diameter, exponent = population->exponent;
    double in_octave = 1 - yoco_pow(2, -exponent);
    double mean =
        population->density * yoco_pow(diameter / 16, -exponent) * in_octave * cell * cell;
    double exp_minus_mean = yoco_exp(-fmin(2 * mean, 16)); // clustering keeps half
    uint64_t seed = population->seed + (uint64_t)(diameter * 1024);
    for (int row = (int)floor((view->least.y - margin) / cell); row * cell < view->most.y + margin;
         row++)
        for (int column = (int)floor((view->least.x - margin) / cell);
             column * cell < view->most.x + margin; column++) {
            YocoRandom random = yoco_random(seed, (uint64_t)row, (uint64_t)column);
            for (int left = poisson(&random, exp_minus_mean); left > 0; left--) {
                YocoRandom own = branch(&random);
                YocoPlace place = {.stretch = 1};
                place.centre.x = (column + between(&own, 0, 1)) * cell;
                place.centre.y = (row + between(&own, 0, 1)) * cell;
                float crowd = noise((float)(place.centre.x / population->cluster_size),
                                    (float)(place.centre.y / population->cluster_size),
                                    (uint32_t)population->seed);
                if (!chance(&own, 0.5 + 3 * population->clustering * crowd) ||
                    in_dunes(simulator, place.centre))
                    continue;
                double rank = 1 - in_octave * between(&own, 0, 1);
                place.radius = 0.5 * diameter * yoco_pow(rank, -1 / exponent);
                place.angle = between(&own, 0, 2 * YOCO_PI);
                add(simulator, style, place, &own);
            }
        }
}
