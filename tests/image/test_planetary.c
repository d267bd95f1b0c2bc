// PDS labels as they are found, and as people save them.
#include "tests/image/ramp.h"

#define IMAGE_OBJECT                                                                               \
    "OBJECT = IMAGE\nLINES = 1\nLINE_SAMPLES = 2\nSAMPLE_BITS = 16\n"                              \
    "SAMPLE_TYPE = LSB_UNSIGNED_INTEGER\nEND_OBJECT\nEND\n"

static void check_pixels(const char *path, double first, double second) {
    YocoImage image;
    REQUIRE(yoco_image_read(path, &image, &error));
    CHECK(image.width == 2 && sample_at(&image, 0, 0, 0) == first);
    CHECK(sample_at(&image, 1, 0, 0) == second);
    yoco_image_free(&image);
}

static void labels_may_be_written_in_many_ways(void) {
    static const char *const labels[] = {
        "RECORD_BYTES = 4\n^IMAGE = (\"A.RAW\", 2)\n" IMAGE_OBJECT,
        "\xef\xbb\xbf\r\n^IMAGE\t=\t(\r\n 'a.raw' ,\r\n 5 <BYTES>) /* 1 \" */\r\n\r\n" IMAGE_OBJECT,
        "/* open\rrecord_bytes=2\r/* two\rlines */\r^image=(a.raw,3)\r" IMAGE_OBJECT,
        "NOTE = \"\nEND\n^IMAGE = 1\"\nWHO = it's me\nOBJECT = FILE\n^IMAGE = (\"a.raw\", 2)\n"
        "RECORD_BYTES =\n 4 <BYTES>\n" IMAGE_OBJECT};
    write_text("a.raw", "....\1\2\3\4");
    for (size_t i = 0; i < YOCO_COUNT(labels); i++) {
        write_text("a.lbl", labels[i]);
        check_pixels("a.lbl", 0x0201, 0x0403);
        check_pixels("a.raw", 0x0201, 0x0403);
    }
}

static void bad_labels_name_the_cause(void) {
    static const char *const cases[][2] = {
        {"^IMAGE = \"gone.img\"\n" IMAGE_OBJECT, "b.lbl: gone.img: "},
        {"^IMAGE = \"../a.raw\"\n" IMAGE_OBJECT, "label's folder"},
        {"^IMAGE = (\"a.raw\", 2)\n" IMAGE_OBJECT, "no RECORD_BYTES"},
        {"RECORD_BYTES = 1,024\n^IMAGE = (\"a.raw\", 2)\n" IMAGE_OBJECT, "\"1,024\""},
        {"^IMAGE = \"a.raw\"\nOBJECT = IMAGE\nLINES 1\n", "line 3"},
        {"^IMAGE = \"a.raw\"\nOBJECT = IMAGE\nLINES = 1\n", "truncated"}};
    for (size_t i = 0; i < YOCO_COUNT(cases); i++) {
        YocoImage image;
        write_text("b.lbl", cases[i][0]);
        CHECK_FAILS(yoco_image_read("b.lbl", &image, &error), cases[i][1]);
    }
}

static void vax_floats_keep_their_values(void) {
    YocoBuffer file = {0};
    yoco_buffer_print(&file, "%-64s", "LBLSIZE=64 FORMAT='REAL' REALFMT='VAX' NL=1 NS=2 RECSIZE=8");
    yoco_buffer_append(&file, "\x80\x40\x01\x00\x20\xc1\x00\x00", 8);
    save("vax.vic", &file);
    check_pixels("vax.vic", 1 + 0x1p-23, -2.5);
}

static void constants_may_be_given_as_bits(void) {
    static const char *const names[] = {"pds3/lines.img", "pds4/lines.xml"};
    for (size_t i = 0; i < YOCO_COUNT(names); i++) {
        YocoSource source;
        REQUIRE(yoco_source_open(&source, seed(names[i]), &error));
        CHECK(source.no_data.count == 1 && source.no_data.values[0] == -0x1.fffff6p127);
        yoco_source_close(&source);
    }
}

static void a_product_counts_once_in_a_folder(void) {
    REQUIRE(yoco_folder_create("set", &error));
    write_text("set/a.img", "1234");
    write_text("set/a.lbl", "^IMAGE = \"a.img\"\n" IMAGE_OBJECT);
    write_text("set/a2.lbl", "^IMAGE = \"a.img\"\n" IMAGE_OBJECT);
    write_text("set/broken.lbl", "^IMAGE = \"gone.img\"\n" IMAGE_OBJECT);
    write_text("set/table.lbl", "PDS_VERSION_ID = PDS3\n^TABLE = \"table.tab\"\nEND\n");
    write_text("set/photo.xml", "<annotation></annotation>");
    copy_seed("png/grey.png", "set/photo.png");
    copy_seed("pds4/lines.xml", "set/lines.xml");
    copy_seed("pds4/pixels.dat", "set/pixels.dat");
    static const char *const expected[] = {"set/a.lbl", "set/broken.lbl", "set/photo.png",
                                           "set/lines.xml"};
    YocoStrings entries = {0}, images = {0};
    REQUIRE(yoco_folder_list("set", &entries, &error));
    REQUIRE(yoco_images_select(&entries, &images, &error) && images.count == YOCO_COUNT(expected));
    for (size_t i = 0; i < images.count; i++)
        CHECK(strcmp(images.items[i], expected[i]) == 0);
    yoco_strings_free(&entries);
    yoco_strings_free(&images);
}

int main(void) {
    RUN(labels_may_be_written_in_many_ways);
    RUN(bad_labels_name_the_cause);
    RUN(vax_floats_keep_their_values);
    RUN(constants_may_be_given_as_bits);
    RUN(a_product_counts_once_in_a_folder);
}
