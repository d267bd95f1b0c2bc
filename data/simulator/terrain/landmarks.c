// Chooses what hills and dunes look like; shapes_simd.c draws them.
#include "data/simulator/terrain/terrain.h"

// A hill is a mountain if it is steep, no mere ridge, and wide in the image (see labels.c).
static const float MOUNTAIN_SLOPE = 0.22f, MOUNTAIN_STRETCH = 1.5f;

static void add_hill(YocoSimulator *simulator, YocoPlace place, float slope, bool table, float tint,
                     YocoRandom *random) {
    YocoHillShape shape = {.tint = tint};
    shape.flank = table ? between(random, 0.2, 0.6) : between(random, 0.95, 1.2);
    shape.height = slope * shape.flank * (float)(place.radius / place.stretch);
    shape.dome = between(random, 0, table ? 0.6 : 1);
    shape.lobes = between(random, table ? 0.25 : 0.1, 0.4);
    shape.spurs = between(random, 0.1, table ? 0.35 : 0.45);
    shape.spurs *= (float)fmin(place.radius / (20 * simulator->view.camera.scale), 1);
    shape.texture = between(random, 0.7, 1.6);
    YocoPatch patch;
    if (!yoco_camera_patch(simulator, place, 1.5, &patch))
        return;
    bool mountain = slope > MOUNTAIN_SLOPE && place.stretch < MOUNTAIN_STRETCH;
    int32_t id = mountain ? yoco_object_begin(simulator, YOCO_MOUNTAIN, place) : 0;
    simulator->shapes->hill(&simulator->canvas, patch, yoco_place_frame(place, random), id, &shape);
    yoco_object_end(simulator, id);
}

YocoKnobStyle yoco_knob_style(YocoRandom *random) {
    YocoKnobStyle style;
    style.population.seed = yoco_random_bits(random);
    style.population.density = spread(random, 1.5e-5, 1.2e-3);
    style.population.exponent = between(random, 0.8, 2.2);
    style.population.clustering = between(random, 0.2, 1.5);
    style.population.cluster_size = spread(random, 200, 600);
    style.largest = sometimes(random, 0.45, 7, 36);
    style.slope = between(random, 0.08, 0.7);
    style.tables = sometimes(random, 0.4, 0, 0.7);
    style.pits = chance(random, 0.12);
    style.stretch = style.pits ? between(random, 1.5, 2.2) : 1 + sometimes(random, 0.25, 0.5, 1.1);
    style.angle = between(random, 0, YOCO_PI);
    style.tint = sometimes(random, 0.5, -0.25, 0.3);
    return style;
}

void yoco_add_knob(YocoSimulator *simulator, const void *knob_style, YocoPlace place,
                   YocoRandom *random) {
    const YocoKnobStyle *style = knob_style;
    place.stretch = style->stretch * between(random, 1, 1.3);
    place.angle = style->stretch > 1 ? style->angle + 0.08 * place.angle : place.angle;
    float slope = style->slope * between(random, 0.6, 1.3);
    bool table = chance(random, style->tables);
    add_hill(simulator, place, style->pits ? -slope : slope, table, style->tint, random);
}

// A peak, a mesa or, if small, a butte.
void yoco_add_mountain(YocoSimulator *simulator, YocoRandom random) {
    double widest = fmin(0.25 * simulator->view.extent, 250);
    double radius = spread(&random, fmin(18, widest), widest);
    YocoPlace place = yoco_place_anywhere(simulator, &random, radius);
    place.stretch = between(&random, 1.05, 1.45);
    bool table = chance(&random, 0.4);
    float slope = between(&random, 0.3, table ? 0.9 : 0.7);
    float tint = sometimes(&random, 0.5, -0.2, 0.25);
    add_hill(simulator, place, slope, table, tint, &random);
}

// A long ridge or trough: no mountain, and no crater, though one end of it may look like either.
void yoco_add_ridge(YocoSimulator *simulator, YocoRandom random) {
    double radius = simulator->view.extent * spread(&random, 0.06, 0.35);
    YocoPlace place = yoco_place_anywhere(simulator, &random, radius);
    place.stretch = between(&random, 1.6, 2.6);
    float slope = between(&random, 0.2, 0.9);
    slope *= chance(&random, 0.35) ? -1.0f : 1.0f;
    bool table = chance(&random, 0.4);
    float tint = sometimes(&random, 0.4, -0.2, 0.25);
    add_hill(simulator, place, slope, table, tint, &random);
}

// Basalt sand is darker than the ground; dusty or frosted sand is as bright or brighter.
static YocoDuneShape choose_sand(YocoRandom *random) {
    YocoDuneShape shape = {.horns = 1};
    if (chance(random, 0.5)) {
        shape.tint = between(random, -0.68, -0.2);
        shape.frost = sometimes(random, 0.4, 0, 0.4);
    } else {
        shape.tint = between(random, -0.2, 0.25);
        shape.frost = sometimes(random, 0.75, 0.3, 0.8);
        shape.spots = between(random, 0.3, 1);
    }
    shape.edge = spread(random, 3.5, 10);
    shape.sinuosity = between(random, 0.08, 0.42);
    shape.spot_frequency = between(random, 3, 10);
    return shape;
}

// A barchan is about a tenth as high as it is wide.
static void add_barchan(YocoSimulator *simulator, YocoPlace place, YocoDuneShape shape, int32_t id,
                        YocoRandom random) {
    shape.height = (float)place.radius * between(&random, 0.12, 0.25);
    shape.horns *= sometimes(&random, 0.85, 0.3, 1.1);
    place.stretch *= between(&random, 0.9, 1.1);
    YocoPatch patch;
    if (yoco_camera_patch(simulator, place, 1.6, &patch))
        simulator->shapes->barchan(&simulator->canvas, patch, yoco_place_frame(place, &random), id,
                                   &shape);
}

// Dunes too small to have a slip face are round domes, which lie between the larger ones.
static void add_domes(YocoSimulator *simulator, YocoPlace field, YocoDuneShape shape,
                      double spacing, int32_t id, YocoRandom *random) {
    double count = spread(random, 1.5, 8) * field.radius * field.radius / (spacing * spacing);
    shape.horns = 0;
    for (int i = 0; i < count; i++) {
        YocoPlace place = field;
        place.centre.x += field.radius * between(random, -0.7, 0.7);
        place.centre.y += field.radius * between(random, -0.7, 0.7);
        place.radius = spacing * spread(random, 0.06, 0.25);
        add_barchan(simulator, place, shape, id, branch(random));
    }
}

// Rows of barchans that face one wind: far apart, or so close that they link into chains.
static void add_barchans(YocoSimulator *simulator, YocoPlace field, YocoDuneShape shape,
                         double spacing, int32_t id, YocoRandom *random) {
    double crowding = between(random, 0.45, 1), stretch = between(random, 0.85, 1.35);
    bool chained = chance(random, 0.5);
    double row_angle = field.angle + between(random, 0.8, 2.3), jitter = chained ? 0.15 : 0.45;
    YocoPoint along = {yoco_cos(row_angle), yoco_sin(row_angle)};
    double step = spacing * (chained ? 0.35 : 1), widest = spacing * (chained ? 0.33 : 0.62);
    int rows = (int)(field.radius / spacing) + 1, columns = (int)(field.radius / step) + 1;
    for (int row = -rows; row <= rows; row++) {
        double wander = 0;
        for (int column = -columns; column <= columns; column++) {
            wander = (chained ? 0.9 * wander : 0) + between(random, -jitter, jitter);
            double u = step * (column + between(random, -jitter, jitter));
            double v = spacing * (row + wander);
            YocoPlace place = {{field.centre.x + u * along.x - v * along.y,
                                field.centre.y + u * along.y + v * along.x},
                               0,
                               stretch,
                               field.angle};
            place.radius = widest * spread(random, chained ? 0.5 : 0.3, 1);
            if (chance(random, chained ? 0.85 : crowding) &&
                u * u + v * v < field.radius * field.radius)
                add_barchan(simulator, place, shape, id, branch(random));
        }
    }
}

// One barchan, a field of them, or a field of transverse ridges.
YocoPlace yoco_add_dunes(YocoSimulator *simulator, YocoRandom random) {
    YocoDuneShape shape = choose_sand(&random);
    bool alone = chance(&random, 0.15), barchans = chance(&random, 0.5);
    double extent = fmin(simulator->view.extent, 800);
    bool near = simulator->view.extent < simulator->canvas.size;
    double radius =
        extent * (alone ? spread(&random, 0.04, 0.25) : spread(&random, near ? 0.3 : 0.12, 0.8));
    YocoPlace place = yoco_place_anywhere(simulator, &random, radius);
    if (near)
        place.centre = (YocoPoint){0.6 * place.centre.x, 0.6 * place.centre.y};
    double spacing = near ? radius * spread(&random, 0.2, 0.9)
                          : fmax(fmin(radius, 200) * spread(&random, 0.08, 0.6), barchans ? 20 : 7);
    int32_t id = yoco_object_begin(simulator, YOCO_SAND, place);
    YocoPatch patch;
    if (alone) {
        add_barchan(simulator, place, shape, id, branch(&random));
    } else if (barchans) {
        add_barchans(simulator, place, shape, spacing, id, &random);
    } else if (yoco_camera_patch(simulator, place, 1.5, &patch)) {
        shape.frequency = (float)(radius / spacing);
        shape.spot_frequency *= 2 * shape.frequency;
        shape.height = (float)spacing * between(&random, 0.06, 0.16);
        shape.bare = chance(&random, 0.6) ? between(&random, 0.15, 0.5) : -0.15f;
        simulator->shapes->ridges(&simulator->canvas, patch, yoco_place_frame(place, &random), id,
                                  &shape);
    }
    if (!alone && shape.bare >= 0 && near && chance(&random, 0.6))
        add_domes(simulator, place, shape, spacing, id, &random);
    yoco_object_end(simulator, id);
    return place;
}
