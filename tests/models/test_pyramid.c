// The pyramid's bands against halving the whole picture, and its tiles against a count of cover.
#include "models/detection/pyramid.h"
#include "tests/check.h"

enum { SIDE = 330, LEVELS = 10 };

typedef struct {
    YocoWindow window;
    float pixels[LEVELS][SIDE][SIDE]; // the source, then the window halved again and again
    uint8_t covered[LEVELS][SIDE][SIDE];
    int widths[LEVELS], heights[LEVELS], coarsest, rows_read, wrong;
    YocoSweep sweep;
} Scene;

static Scene scene;

static void invent_levels(void) {
    YocoRandom random = yoco_random(1, 0, 0);
    for (int level = 0; level < LEVELS; level++) {
        int width = scene.widths[level] = YOCO_DIVIDE_UP(scene.window.width, 1 << level);
        int height = scene.heights[level] = YOCO_DIVIDE_UP(scene.window.height, 1 << level);
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                for (int i = 0; i < 4; i++)
                    scene.pixels[level][y][x] +=
                        level == 0
                            ? (float)yoco_random_uniform(&random, 0, 0.25)
                            : scene.pixels[level - 1]
                                          [YOCO_MIN(2 * y + i / 2, scene.heights[level - 1] - 1)]
                                          [YOCO_MIN(2 * x + i % 2, scene.widths[level - 1] - 1)] /
                                  4;
    }
}

static bool fill(void *context, YocoWindow window, float *pixels, YocoError *unused) {
    (void)context;
    (void)unused;
    REQUIRE(window.left == scene.window.left && window.top == scene.window.top + scene.rows_read);
    for (int y = 0; y < window.height; y++, pixels += window.width)
        memcpy(pixels, scene.pixels[0][scene.rows_read++], (size_t)window.width * sizeof(float));
    return true;
}

// A pixel of a tile's core is half the overlap from each of its edges that is not the picture's.
static bool has_margin(double position, double start, double length, int whole) {
    double margin = scene.sweep.overlap / 2.0;
    return (start == 0 || position - start >= margin - 0.5) &&
           (start + length == whole || start + length - position >= margin - 0.5);
}

static bool visit(void *context, const YocoTile *tile, YocoError *unused) {
    (void)context;
    (void)unused;
    YocoBox region = tile->region, core = tile->core;
    int level = tile->level;
    CHECK(region.width <= scene.sweep.tile_width && region.height <= scene.sweep.tile_height);
    scene.coarsest = tile->is_coarsest ? level : scene.coarsest;
    for (int y = (int)region.y; y < region.y + region.height; y++)
        for (int x = (int)region.x; x < region.x + region.width; x++) {
            float pixel = tile->band.pixels[y * tile->band.width + x];
            scene.wrong += fabsf(pixel - scene.pixels[level][tile->top + y][x]) > 1e-6;
            if (x < core.x || x >= core.x + core.width || y < core.y || y >= core.y + core.height)
                continue;
            scene.covered[level][tile->top + y][x]++;
            scene.wrong +=
                !has_margin(x + 0.5, region.x, region.width, scene.widths[level]) ||
                !has_margin(tile->top + y + 0.5, tile->top, region.height, scene.heights[level]);
        }
    return true;
}

static void cores_cover_each_level_once_with_the_right_pixels(void) {
    static const int sizes[][2] = {{1, 1},   {96, 64},   {97, 65},   {329, 3},
                                   {2, 330}, {201, 323}, {330, 129}, {173, 190}};
    YocoPyramid pyramid = {0};
    for (size_t i = 0; i < 2 * YOCO_COUNT(sizes); i++) {
        memset(&scene, 0, sizeof scene);
        scene.window = (YocoWindow){5, 9, sizes[i / 2][0], sizes[i / 2][1]};
        scene.sweep = (YocoSweep){1, 96, 64, 19, 48, 40, i % 2, visit, NULL};
        invent_levels();
        REQUIRE(yoco_pyramid_sweep(&pyramid, &scene.sweep, &(YocoPixelSource){400, 400, fill, NULL},
                                   scene.window, &error));
        int last = 0;
        while (scene.widths[last] > 48 || scene.heights[last] > 40)
            last++;
        for (int level = 0; level <= last; level++)
            for (int y = 0; y < scene.heights[level]; y++)
                for (int x = 0; x < scene.widths[level]; x++)
                    scene.wrong += scene.covered[level][y][x] != (level == last || i % 2 == 0);
        CHECK(scene.wrong == 0 && scene.coarsest == last && scene.rows_read == scene.window.height);
    }
    yoco_pyramid_free(&pyramid);
}

int main(void) {
    RUN(cores_cover_each_level_once_with_the_right_pixels);
}
