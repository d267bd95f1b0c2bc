// Every format: sound files, damaged files and headers that lie.
#include "data/codecs/npy.h"
#include "data/compress/checksum.h"
#include "tests/image/ramp.h"

static const struct {
    const char *name;
    YocoSampleType type;
    int channels;
} fixtures[] = {
    {"png/grey.png", YOCO_SAMPLE_U8, 2},         {"png/stored.png", YOCO_SAMPLE_U8, 4},
    {"png/palette.png", YOCO_SAMPLE_U8, 3},      {"png/turned.png", YOCO_SAMPLE_U8, 3},
    {"png/deep.png", YOCO_SAMPLE_U16, 1},        {"png/interlaced.png", YOCO_SAMPLE_U8, 3},
    {"jpeg/grey.jpg", YOCO_SAMPLE_U8, 1},        {"jpeg/420.jpg", YOCO_SAMPLE_U8, 3},
    {"jpeg/progressive.jpg", YOCO_SAMPLE_U8, 3}, {"jpeg/cmyk.jpg", YOCO_SAMPLE_U8, 3},
    {"jpeg/turned.jpg", YOCO_SAMPLE_U8, 3},      {"tiff/strips.tif", YOCO_SAMPLE_I16, 1},
    {"tiff/big.tif", YOCO_SAMPLE_I64, 1},        {"tiff/tiles.tif", YOCO_SAMPLE_U8, 3},
    {"tiff/planes.tif", YOCO_SAMPLE_U16, 3},     {"tiff/float.tif", YOCO_SAMPLE_F32, 1},
    {"tiff/words.tif", YOCO_SAMPLE_U32, 1},      {"tiff/palette.tif", YOCO_SAMPLE_U8, 3},
    {"tiff/inverted.tif", YOCO_SAMPLE_U8, 1},    {"pnm/rgb.ppm", YOCO_SAMPLE_U8, 3},
    {"pnm/deep.pgm", YOCO_SAMPLE_U16, 1},        {"pnm/text.pgm", YOCO_SAMPLE_U8, 1},
    {"pds3/prefix.img", YOCO_SAMPLE_I16, 1},     {"pds3/lines.img", YOCO_SAMPLE_F32, 3},
    {"vicar/prefix.vic", YOCO_SAMPLE_I16, 1},    {"vicar/lines.vic", YOCO_SAMPLE_F32, 3},
    {"vicar/pixels.vic", YOCO_SAMPLE_U8, 3},     {"pds4/lines.xml", YOCO_SAMPLE_F32, 3}};

static double distance_from_ramp(const YocoImage *image, YocoWindow window, const char *name) {
    int colours = image->channels < 3 || strcmp(name, "tiff/palette.tif") == 0 ? 1 : 3;
    double worst = 0;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            for (int c = 0; c < colours; c++)
                worst = fmax(worst, fabs(sample_at(image, x, y, c) -
                                         ramp(image->type, window.left + x, window.top + y, c)));
    return worst;
}

// Among them are turned photographs, line prefixes and both byte orders.
static void every_window_of_every_format_shows_the_ramp(void) {
    YocoRandom random = yoco_random(1, 0, 0);
    for (size_t i = 0; i < YOCO_COUNT(fixtures); i++) {
        const char *name = fixtures[i].name;
        YocoSource source;
        REQUIRE(yoco_source_open(&source, seed(name), &error));
        CHECK(source.width == 19 && source.height == 13);
        YocoWindow window = {0, 0, 19, 13};
        for (int turn = 0; turn < 20; turn++) {
            YocoImage image;
            REQUIRE(turn ? yoco_source_read(&source, window, &image, &error)
                         : yoco_source_read_all(&source, &image, &error));
            CHECK(image.type == fixtures[i].type && image.channels == fixtures[i].channels);
            CHECK(image.width == window.width && image.height == window.height);
            CHECK_NEAR(distance_from_ramp(&image, window, name), 0, strstr(name, "jpg") ? 3 : 0);
            yoco_image_free(&image);
            window.left = (int)yoco_random_below(&random, 19);
            window.top = (int)yoco_random_below(&random, 13);
            window.width = 1 + (int)yoco_random_below(&random, 19 - window.left);
            window.height = 1 + (int)yoco_random_below(&random, 13 - window.top);
        }
        yoco_source_close(&source);
    }
}

static void truncation_is_reported_and_trailing_bytes_are_not(void) {
    for (size_t i = 0; i + 1 < YOCO_COUNT(fixtures); i++) {
        YocoImage image;
        YocoBuffer file = load_seed(fixtures[i].name);
        size_t size = file.size;
        yoco_buffer_print(&file, "\xff\xd8 trailing bytes");
        REQUIRE(yoco_file_write("image", &file, &error));
        CHECK(yoco_image_read("image", &image, &error));
        yoco_image_free(&image);
        for (file.size = size - 9; file.size > 20; file.size = file.size * 3 / 4) {
            REQUIRE(yoco_file_write("image", &file, &error));
            CHECK_FAILS(yoco_image_read("image", &image, &error), "image: ");
            CHECK(file.size < size - 9 || strstr(error.message, "truncated"));
        }
        yoco_buffer_free(&file);
    }
}

// Overwrites bytes that lie `offset` after the first `mark`. A PNG's header checksum is mended.
static void check_refused(const char *name, const char *mark, size_t offset, const char *bytes,
                          const char *words) {
    YocoBuffer file = load_seed(name);
    size_t at = 0;
    while (at + strlen(mark) < file.size && memcmp(file.bytes + at, mark, strlen(mark)) != 0)
        at++;
    for (size_t i = 0; bytes[i] && at + offset + i < file.size; i++)
        file.bytes[at + offset + i] = (uint8_t)bytes[i];
    YocoCrcTable table;
    yoco_crc_prepare(&table);
    for (int i = 0; strcmp(mark, "IHDR") == 0 && i < 4; i++)
        file.bytes[32 - i] = (uint8_t)(yoco_crc(&table, file.bytes + 12, 17) >> 8 * i);
    save("bad", &file);
    YocoImage image;
    CHECK_FAILS(yoco_image_read("bad", &image, &error), words);
}

static void damage_and_lies_are_named(void) {
    check_refused("png/stored.png", "IDAT", 40, "?", "checksum");
    check_refused("png/grey.png", "IHDR", 6, "\x7f", "too short for 32531 x 13");
    check_refused("png/grey.png", "IHDR", 4, "\x7f", "limit");
    check_refused("jpeg/420.jpg", "\xff\xc0", 5, "\x7f\x7f\x7f", "too short");
    check_refused("jpeg/420.jpg", "\xff\xc0", 1, "\xc9", "arithmetic");
    check_refused("jpeg/420.jpg", "\xff\xc0", 4, "\x0c", "12-bit");
    check_refused("jpeg/grey.jpg", "\xff\xd1", 1, "\xd5", "damaged");
    check_refused("tiff/tiles.tif", "\x03\x01\x03", 8, "\x07", "(JPEG) is not supported");
    check_refused("tiff/inverted.tif", "\x01\x04", 8, "\x7f", "truncated");
    check_refused("tiff/float.tif", "\x78\x9c", 20, "??", "deflate");
    check_refused("pnm/rgb.ppm", "19 13", 0, "99 99", "truncated");
    check_refused("pds3/prefix.img", "LINES = 13", 5, "=9999", "truncated");
    check_refused("pds3/prefix.img", "SUN_INTEGER", 0, "IBM", "IBM_INTEGER");
    check_refused("pds3/prefix.img", "LINE_PREFIX", 0, "ENCODING_TYPE=HUFFM", "HUFFM");
    check_refused("pds3/prefix.img", "^IMAGE = 9", 9, "2", "^IMAGE");
    check_refused("vicar/prefix.vic", "HALF", 0, "COMP", "FORMAT='COMP'");
    check_refused("png/grey.png", "\x89PNG", 0, "GIF8", "is GIF");
    YocoImage image;
    CHECK_FAILS(yoco_image_read(".", &image, &error), "folder");
    CHECK_FAILS(yoco_image_read("absent.png", &image, &error), "absent.png: ");
}

static void bitmaps_and_shallow_samples_are_scaled(void) {
    static const char *const files[] = {"P1 3 1 101", "P4 3 1\n\xa0",
                                        "P2\r\n3 1\r\n7\r\n0 7 0\r\n"};
    for (size_t i = 0; i < YOCO_COUNT(files); i++) {
        YocoImage image;
        write_text("a.pnm", files[i]);
        REQUIRE(yoco_image_read("a.pnm", &image, &error));
        CHECK(image.width == 3 && memcmp(image.pixels, "\0\xff\0", 3) == 0);
        yoco_image_free(&image);
    }
}

static void check_array(const char *path, YocoSampleType type, int channels) {
    YocoArray array;
    REQUIRE(yoco_npy_read(path, &array, &error));
    CHECK(array.type == type && array.shape[0] == 13 && array.shape[1] == 19);
    REQUIRE(yoco_array_count(&array) == (size_t)13 * 19 * channels);
    YocoImage image = {19, 13, channels, type, array.values};
    CHECK(distance_from_ramp(&image, (YocoWindow){0}, path) == 0);
    CHECK(yoco_npy_write("copy.npy", &array, &error));
    yoco_array_free(&array);
}

static void arrays_are_read_and_written(void) {
    check_array(seed("npy/plain.npy"), YOCO_SAMPLE_I8, 1);
    check_array(seed("npy/fortran.npy"), YOCO_SAMPLE_F32, 3);
    check_array("copy.npy", YOCO_SAMPLE_F32, 3);
    YocoArray array;
    YocoBuffer file = load_seed("npy/plain.npy");
    file.size--;
    save("short.npy", &file);
    CHECK_FAILS(yoco_npy_read("short.npy", &array, &error), "short.npy: truncated");
}

int main(void) {
    RUN(every_window_of_every_format_shows_the_ramp);
    RUN(truncation_is_reported_and_trailing_bytes_are_not);
    RUN(damage_and_lies_are_named);
    RUN(bitmaps_and_shallow_samples_are_scaled);
    RUN(arrays_are_read_and_written);
}
