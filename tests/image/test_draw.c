// Drawing and resizing.
#include "data/draw/draw.h"
#include "tests/image/ramp.h"

static const YocoColour red = {200, 0, 0};

// The red in the canvas, in fully painted pixels. Clears it.
static double take_area(YocoImage *canvas) {
    double sum = 0;
    for (int y = 0; y < canvas->height; y++)
        for (int x = 0; x < canvas->width; x++)
            sum += sample_at(canvas, x, y, 0) / red.red;
    memset(canvas->pixels, 0, (size_t)canvas->width * canvas->height * 3);
    return sum;
}

static void shapes_cover_their_area(void) {
    YocoImage canvas;
    REQUIRE(yoco_image_create(&canvas, 60, 50, 3, YOCO_SAMPLE_U8, &error));
    yoco_draw_box(&canvas, 10, 20, 30, 30, 2, red);
    CHECK(sample_at(&canvas, 10, 20, 0) == 200 && sample_at(&canvas, 29, 29, 0) == 200);
    CHECK_NEAR(take_area(&canvas), 20 * 10 - 16 * 6, 0);
    yoco_draw_fill(&canvas, -1e30, 40, 10, INFINITY, red, 0.5);
    CHECK_NEAR(take_area(&canvas), 50, 0);
    yoco_draw_box(&canvas, NAN, 1e30, 5, 1e30, 1, red);
    CHECK_NEAR(take_area(&canvas), 0, 0);
    // The plate moves onto the canvas. Its white ink is 3 pixels for "-" and 20 for the box.
    yoco_draw_caption(&canvas, 59, 0, "-\xc3\xa9", 1, red);
    CHECK_NEAR(take_area(&canvas), 13 * 10 + (3 + 20) * 55 / 200.0, 1e-9);
    yoco_image_free(&canvas);
}

static void check_resized(YocoPicture picture, int width, int height, const float *expected) {
    YocoPicture resized;
    REQUIRE(yoco_picture_resize(&picture, width, height, &resized, &error));
    for (int i = 0; i < width * height * picture.channels; i++)
        CHECK(isnan(expected[i]) ? isnan(resized.pixels[i])
                                 : fabsf(resized.pixels[i] - expected[i]) < 1e-6);
    yoco_picture_free(&resized);
}

static void resizing_averages_and_interpolates(void) {
    float values[] = {0, 3, 6, 9, 12, 15}, gaps[] = {1, NAN, NAN, NAN, 2, 3, NAN, 4};
    check_resized((YocoPicture){3, 2, 1, values}, 3, 2, values);
    check_resized((YocoPicture){3, 2, 1, values}, 2, 1, (float[]){5.5f, 9.5f});
    check_resized((YocoPicture){1, 2, 1, values}, 1, 4, (float[]){0, 0.75f, 2.25f, 3});
    check_resized((YocoPicture){2, 1, 3, values}, 1, 1, (float[]){4.5f, 7.5f, 10.5f});
    check_resized((YocoPicture){4, 2, 1, gaps}, 2, 1, (float[]){2, NAN});
}

static void a_canvas_shows_the_picture(void) {
    YocoImage canvas;
    REQUIRE(yoco_canvas_from_picture(&(YocoPicture){3, 1, 1, (float[]){0.2f, NAN, 7}}, &canvas,
                                     &error));
    CHECK(memcmp(canvas.pixels, "333\0\0\0\xff\xff\xff", 9) == 0);
    yoco_image_free(&canvas);
}

int main(void) {
    RUN(shapes_cover_their_area);
    RUN(resizing_averages_and_interpolates);
    RUN(a_canvas_shows_the_picture);
}
