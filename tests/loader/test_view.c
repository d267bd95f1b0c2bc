// Views of pictures: turns and flips against moving pixels one by one, and boxes against pixels.
#include "data/loader/view.h"
#include "tests/check.h"

enum { WIDTH = 150, HEIGHT = 7, CHANNELS = 3, COUNT = WIDTH * HEIGHT * CHANNELS };

// Where the pixel (x, y) of the whole picture ends up.
static int moved_pixel(int x, int y, int turns, bool flipped) {
    int width = WIDTH, height = HEIGHT;
    for (; turns > 0; turns--) { // clockwise: the left edge becomes the top
        int old_x = x, old_width = width;
        x = height - 1 - y;
        y = old_x;
        width = height;
        height = old_width;
    }
    return (flipped ? height - 1 - y : y) * width + x;
}

static void turns_and_flips_only_move_pixels(void) {
    YocoPicture picture = {WIDTH, HEIGHT, CHANNELS, random_floats(&(YocoRandom){1}, COUNT)};
    for (int kind = 0; kind < 8; kind++) {
        int width = kind % 2 ? HEIGHT : WIDTH, height = kind % 2 ? WIDTH : HEIGHT, wrong = 0;
        YocoView view = {
            {0, 0, WIDTH, HEIGHT}, {0, 0, width, height}, kind % 4, kind / 4, width, height};
        float input[COUNT];
        yoco_view_render(&view, &picture, input);
        for (int i = 0; i < COUNT; i++) {
            int pixel = moved_pixel(i / CHANNELS % WIDTH, i / CHANNELS / WIDTH, kind % 4, kind / 4);
            wrong += input[pixel * CHANNELS + i % CHANNELS] != picture.pixels[i];
        }
        CHECK(wrong == 0);
    }
    yoco_picture_free(&picture);
}

// Each pixel holds its own centre's coordinates, which bilinear sampling keeps exact.
static void boxes_go_where_their_pixels_go(void) {
    enum { SIDE = 64, VIEW = 24 };
    static float coordinates[SIDE][SIDE][2], input[VIEW][VIEW][2];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            coordinates[y][x][0] = x + 0.5f;
            coordinates[y][x][1] = y + 0.5f;
        }
    YocoRandom random = yoco_random(1, 0, 0);
    for (int i = 0; i < 32; i++) {
        YocoView view = {{3.25, 7, 0, 0}, {2, 1, 20, 16}, i % 4, i / 4 % 2, VIEW, VIEW};
        view.region.width = yoco_random_uniform(&random, 5, 55);
        view.region.height = yoco_random_uniform(&random, 5, 55);
        yoco_view_render(&view, &(YocoPicture){SIDE, SIDE, 2, (float *)coordinates},
                         (float *)input);
        const float *a = input[3][4], *b = input[12][17];
        YocoBox in_view = {4.5, 3.5, 13, 9};
        YocoBox in_picture = {fminf(a[0], b[0]), fminf(a[1], b[1]), fabsf(a[0] - b[0]),
                              fabsf(a[1] - b[1])};
        CHECK(yoco_box_iou(yoco_box_to_view(&view, in_picture), in_view) > 0.9999);
        CHECK(yoco_box_iou(yoco_box_from_view(&view, in_view), in_picture) > 0.9999);
        for (int y = 0; y < VIEW; y++)
            for (int x = 0; x < VIEW; x++)
                CHECK(!isnan(input[y][x][0]) == (x >= 2 && x < 22 && y >= 1 && y < 17));
    }
}

static void letterboxes_are_centred_and_keep_their_shape(void) {
    CHECK(yoco_box_iou(yoco_letterbox(200, 100, 0, 64, 64).placed, (YocoBox){0, 16, 64, 32}) == 1);
    CHECK(yoco_box_iou(yoco_letterbox(200, 100, 1, 64, 64).placed, (YocoBox){16, 0, 32, 64}) == 1);
    CHECK(yoco_letterbox(100000, 1, 0, 64, 64).placed.height == 1);
}

static void the_sun_is_turned_to_the_left(void) {
    for (int degrees = -360; degrees <= 360; degrees++) {
        int turns = yoco_turns_for_sun(degrees);
        CHECK(turns >= 0 && turns < 4 && abs((degrees + 720 + 90 * turns) % 360 - 270) <= 45);
    }
}

static void normalising_skips_and_replaces_missing_pixels(void) {
    float input[] = {0.2f, NAN, 0.8f}, blank[] = {NAN, NAN}, plain[] = {0.2f, NAN};
    float colour[] = {0.485f, 0.68f, NAN};
    yoco_normalise(YOCO_NORMALISE_IMAGE, input, 3, 1);
    CHECK_NEAR(relative_error(input, (float[]){-1, 0, 1}, 3), 0, 1e-3);
    yoco_normalise(YOCO_NORMALISE_IMAGE, blank, 2, 1);
    CHECK(blank[0] == 0 && blank[1] == 0);
    yoco_normalise(YOCO_NORMALISE_NONE, plain, 2, 1);
    CHECK(plain[0] == 0.2f && plain[1] == 0.5f);
    yoco_normalise(YOCO_NORMALISE_IMAGENET, colour, 1, 3);
    CHECK_NEAR(relative_error(colour, (float[]){0, 1, 0}, 3), 0, 1e-6);
}

int main(void) {
    RUN(turns_and_flips_only_move_pixels);
    RUN(boxes_go_where_their_pixels_go);
    RUN(letterboxes_are_centred_and_keep_their_shape);
    RUN(the_sun_is_turned_to_the_left);
    RUN(normalising_skips_and_replaces_missing_pixels);
}
