// The PNG writer, the checksums, and the same bytes from every instruction set.
#include "data/codecs/png.h"
#include "data/compress/checksum.h"
#include "data/jpeg/jpeg.h"
#include "tests/image/ramp.h"

static void fill_randomly(YocoRandom *random, void *bytes, size_t size, size_t levels) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = (uint8_t)yoco_random_below(random, levels);
}

static void checksums_match_their_definitions(void) {
    static uint8_t bytes[70001];
    const char *fox = "The quick brown fox jumps over the lazy dog";
    YocoCrcTable table;
    yoco_crc_prepare(&table);
    CHECK(yoco_crc(&table, (const uint8_t *)fox, strlen(fox)) == 0x414fa339);
    uint32_t sum = 1, sum_of_sums = 0;
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(255 - i % 3);
        sum = (sum + bytes[i]) % 65521;
        sum_of_sums = (sum_of_sums + sum) % 65521;
    }
    CHECK(yoco_adler(1, bytes, sizeof bytes) == (sum_of_sums << 16 | sum));
}

static void written_pngs_read_back_and_are_small(void) {
    static const size_t levels[] = {1, 4, 256};
    static const double most_of_size[] = {0.05, 0.5, 1.02};
    YocoRandom random = yoco_random(2, 0, 0);
    for (int turn = 0; turn < 24; turn++) {
        YocoImage image, back;
        int width = 100 + (int)yoco_random_below(&random, 100);
        YocoSampleType type = turn < 12 ? YOCO_SAMPLE_U8 : YOCO_SAMPLE_U16;
        REQUIRE(yoco_image_create(&image, width, 131, 1 + turn % 4, type, &error));
        size_t size = yoco_image_pixel_size(&image) * width * 131;
        fill_randomly(&random, image.pixels, size, levels[turn % 3]);
        YocoBuffer file = {0};
        REQUIRE(yoco_png_encode(&image, &file, &error));
        CHECK(file.size < size * most_of_size[turn % 3]);
        save("a.png", &file);
        REQUIRE(yoco_image_read("a.png", &back, &error));
        CHECK(back.width == width && back.channels == image.channels && back.type == type);
        CHECK(memcmp(back.pixels, image.pixels, size) == 0);
        yoco_image_free(&image);
        yoco_image_free(&back);
    }
}

enum { SIZE = 264 };

static uint64_t digest_png_and_stretch(YocoIsa isa, const uint8_t *row, const uint8_t *above) {
    double deep[SIZE];
    float levels[SIZE];
    for (int i = 0; i < SIZE; i++)
        deep[i] = row[i] < 8 ? INFINITY : row[i];
    YocoStretch stretch = {20, 231, {{row[100]}, 1}};
    YOCO_SIMD_PICK(isa, yoco_stretch_kernels)->stretch_samples(&stretch, deep, SIZE, levels);
    uint64_t digest = yoco_hash(0, levels, sizeof levels);
    for (int step = 1; step <= 4; step++) {
        uint8_t filtered[SIZE + 1];
        float scaled[SIZE * 3];
        YOCO_SIMD_PICK(isa, yoco_png_kernels)->filter(row, above, SIZE, step, filtered);
        digest = yoco_hash(digest, filtered, sizeof filtered);
        for (int filter = 0; filter < YOCO_PNG_FILTERS; filter++)
            YOCO_SIMD_PICK(isa, yoco_png_kernels)->unfilter(filter, filtered, above, SIZE, step);
        for (int channels = 1; channels <= 3; channels += 2) {
            size_t count = SIZE / step;
            YOCO_SIMD_PICK(isa, yoco_stretch_kernels)
                ->scale_bytes(filtered, step, count, channels, scaled);
            digest = yoco_hash(digest, scaled, count * channels * sizeof *scaled);
        }
    }
    return digest;
}

static uint64_t digest_jpeg(YocoIsa isa, YocoRandom *random) {
    const YocoJpegKernels *kernels = YOCO_SIMD_PICK(isa, yoco_jpeg_kernels);
    YocoJpegGroup group;
    uint8_t samples[8 * 128], room[4 * 128], rgb[3 * 101];
    YocoJpegComponent component = {.across = 1,
                                   .down = 1,
                                   .width = 101,
                                   .height = 8,
                                   .groups = &group,
                                   .groups_across = 1,
                                   .kept_rows = 1,
                                   .samples = samples,
                                   .stride = 128};
    for (int i = 0; i < 64; i++) {
        component.quantiser[i] = (uint16_t)(1 + i % 3);
        for (int lane = 0; lane < YOCO_JPEG_GROUP; lane++) // up to values that overflow
            group.coefficients[i][lane] =
                (int16_t)((int)yoco_random_below(random, 2u << lane) - (1 << lane));
    }
    kernels->transform(&component, 0);
    uint64_t digest = yoco_hash(0, samples, sizeof samples);
    for (int across = 1; across <= 4; across++)
        for (int down = 1; down <= 2; down++) {
            YocoJpeg jpeg = {.most_across = across, .most_down = down};
            const uint8_t *row = kernels->upsample(&jpeg, &component, 5, room);
            kernels->ycc_to_rgb((const uint8_t *[]){samples, samples + 128, row}, 101, rgb);
            digest = yoco_hash(yoco_hash(digest, row, (size_t)101 * across), rgb, sizeof rgb);
        }
    return digest;
}

static void instruction_sets_agree(void) {
    uint64_t digests[YOCO_ISA_COUNT] = {0};
    for (YocoIsa isa = 0; isa < YOCO_ISA_COUNT; isa++) {
        if (!yoco_isa_supported(isa))
            continue;
        YocoRandom random = yoco_random(3, 0, 0);
        uint8_t rows[2][YOCO_PNG_MARGIN + SIZE] = {0};
        fill_randomly(&random, rows[0] + YOCO_PNG_MARGIN, SIZE, 256);
        fill_randomly(&random, rows[1] + YOCO_PNG_MARGIN, SIZE, 256);
        digests[isa] =
            digest_png_and_stretch(isa, rows[0] + YOCO_PNG_MARGIN, rows[1] + YOCO_PNG_MARGIN) ^
            digest_jpeg(isa, &random);
        CHECK(digests[isa] == digests[YOCO_ISA_PORTABLE]);
    }
}

int main(void) {
    RUN(checksums_match_their_definitions);
    RUN(written_pngs_read_back_and_are_small);
    RUN(instruction_sets_agree);
}
