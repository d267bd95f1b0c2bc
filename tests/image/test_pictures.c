// From files to pictures: the stretch, no-data, and windows of large files.
#include <unistd.h>

#include "data/compress/deflate.h"
#include "tests/image/ramp.h"

// A grey TIFF of one deflated strip, with -9999 for no data. Frees the image.
static void save_tiff(const char *path, YocoImage *image) {
    size_t size = yoco_sample_size(image->type), count = (size_t)image->width * image->height;
    YocoBuffer file = {0}, packed = {0};
    yoco_samples_reorder(image->pixels, count, size, false);
    REQUIRE(yoco_deflate(image->pixels, count * size, &packed, &error));
    const uint64_t tags[][2] = {{256, image->width},
                                {257, image->height},
                                {258, 8 * size},
                                {259, 8},
                                {273, 128},
                                {279, packed.size},
                                {339, image->type == YOCO_SAMPLE_F32 ? 3 : 1},
                                {42113, 110}};
    yoco_buffer_append(&file, "II*\0\10\0\0\0\10\0", 10);
    for (size_t i = 0; i < YOCO_COUNT(tags); i++) {
        yoco_buffer_little(&file, tags[i][0], 2);
        yoco_buffer_little(&file, i == 7 ? 2 | 6 << 16 : 4 | 1 << 16, 6); // the type and count
        yoco_buffer_little(&file, tags[i][1], 4);
    }
    yoco_buffer_append(&file, "\0\0\0\0-9999\0............", 22);
    yoco_buffer_append(&file, packed.bytes, packed.size);
    save(path, &file);
    yoco_buffer_free(&packed);
    yoco_image_free(image);
}

static void bytes_are_scaled_and_clear_pixels_have_no_data(void) {
    uint8_t pixels[] = {255, 0, 0, 9, 51, 51, 51, 255, 1, 2, 3, 0};
    REQUIRE(yoco_png_write("a.png", &(YocoImage){3, 1, 4, YOCO_SAMPLE_U8, pixels}, &error));
    YocoPicture grey, rgb;
    REQUIRE(yoco_picture_read("a.png", (YocoReading){.channels = 1}, &grey, &error));
    REQUIRE(yoco_picture_read("a.png", (YocoReading){.channels = 3}, &rgb, &error));
    CHECK(grey.pixels[0] == 0.299f && grey.pixels[1] == 0.2f && isnan(grey.pixels[2]));
    CHECK(rgb.pixels[0] == 1 && rgb.pixels[1] == 0 && rgb.pixels[5] == 0.2f &&
          isnan(rgb.pixels[8]));
    yoco_picture_free(&grey);
    yoco_picture_free(&rgb);
}

static void sixteen_bits_keep_their_steps(void) {
    uint16_t pixels[3000];
    for (int i = 0; i < 3000; i++)
        pixels[i] = (uint16_t)(i == 2999 ? 65535 : 500 + i); // with one hot pixel
    REQUIRE(yoco_png_write("a.png", &(YocoImage){60, 50, 1, YOCO_SAMPLE_U16, pixels}, &error));
    YocoPicture picture;
    REQUIRE(yoco_picture_read("a.png", (YocoReading){.channels = 1}, &picture, &error));
    for (int i = 0; i < 3000; i++)
        CHECK_NEAR(picture.pixels[i], YOCO_CLAMP((i - 3) / 2993.0, 0, 1), 1e-7);
    yoco_picture_free(&picture);
}

// The three pixels that have data lie where the survey's sample does not look.
static void the_stretch_ignores_no_data(void) {
    YocoImage image;
    REQUIRE(yoco_image_create(&image, 1000, 600, 1, YOCO_SAMPLE_F32, &error));
    const float start[] = {10, 12, 18, NAN, INFINITY};
    for (size_t i = 0; i < 600000; i++)
        ((float *)image.pixels)[i] = i < YOCO_COUNT(start) ? start[i] : -9999;
    save_tiff("a.tif", &image);
    YocoPicture picture;
    REQUIRE(yoco_picture_read("a.tif", (YocoReading){.channels = 1}, &picture, &error));
    CHECK(picture.pixels[0] == 0 && picture.pixels[1] == 0.25f && picture.pixels[2] == 1);
    CHECK(isnan(picture.pixels[3]) && isnan(picture.pixels[4]) && isnan(picture.pixels[5]));
    yoco_picture_free(&picture);
}

// The strip is long enough for two bookmarks.
static void windows_equal_the_whole_in_any_order(void) {
    enum { WIDTH = 5000, HEIGHT = 500 };
    YocoImage image;
    REQUIRE(yoco_image_create(&image, WIDTH, HEIGHT, 1, YOCO_SAMPLE_U16, &error));
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        ((uint16_t *)image.pixels)[i] = (uint16_t)(i / 7 % 1001);
    save_tiff("a.tif", &image);
    YocoRaster raster;
    YocoPicture whole, part;
    REQUIRE(yoco_picture_read("a.tif", (YocoReading){.channels = 1}, &whole, &error));
    REQUIRE(yoco_raster_open(&raster, "a.tif", (YocoReading){.channels = 1}, &error));
    static const int tops[] = {440, 3, 209, 210, 230, 420, 419, 0};
    for (size_t turn = 0; turn < YOCO_COUNT(tops); turn++) {
        REQUIRE(yoco_raster_read(&raster, (YocoWindow){4000, tops[turn], 100, 60}, &part, &error));
        for (int i = 0; i < 100 * 60; i++) {
            int place = (tops[turn] + i / 100) * WIDTH + 4000 + i % 100, value = place / 7 % 1001;
            CHECK(part.pixels[i] == whole.pixels[place] &&
                  fabsf(part.pixels[i] * 1000 - value) < 3);
        }
        yoco_picture_free(&part);
    }
    CHECK_FAILS(yoco_raster_read(&raster, (YocoWindow){0, 499, 1, 2}, &part, &error), "not inside");
    yoco_raster_close(&raster);
    yoco_picture_free(&whole);
}

// The file is one hole of 4.9 GB, which takes no room, and then one white pixel.
static void offsets_have_64_bits(void) {
    write_text("a.pgm", "P5 70000 70000 255\n");
    REQUIRE(truncate("a.pgm", 19 + (off_t)70000 * 70000 - 1) == 0);
    FILE *file = fopen("a.pgm", "ab");
    REQUIRE(file && fputc(255, file) == 255 && fclose(file) == 0);
    YocoRaster raster;
    YocoPicture whole;
    float corner[2];
    REQUIRE(yoco_raster_open(&raster, "a.pgm", (YocoReading){.channels = 1}, &error));
    REQUIRE(yoco_raster_fill(&raster, (YocoWindow){69998, 69999, 2, 1}, corner, &error));
    CHECK(corner[0] == 0 && corner[1] == 1);
    CHECK_FAILS(yoco_picture_read("a.pgm", (YocoReading){.channels = 1}, &whole, &error), "limit");
    yoco_raster_close(&raster);
    remove("a.pgm");
}

int main(void) {
    RUN(bytes_are_scaled_and_clear_pixels_have_no_data);
    RUN(sixteen_bits_keep_their_steps);
    RUN(the_stretch_ignores_no_data);
    RUN(windows_equal_the_whole_in_any_order);
    RUN(offsets_have_64_bits);
}
