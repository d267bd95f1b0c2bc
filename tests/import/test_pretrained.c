// Weights from Darknet, from timm and from our own models.
#include <stdio.h>

#include "models/import/pretrained.h"
#include "models/network/yolov3.h"
#include "tests/check.h"
#include "tests/import/networks.h"

#define NARROW "yolov3 widths 2 4 4 4 4 4 blocks 1 2 8 8 4 heads 2 2 2 pairs 1 slope "

static char *class_names[] = {"crater", "sand", "mountain", "Crater"};
static char not_loaded[256];

static YocoDescription with_classes(size_t first, size_t count) {
    return (YocoDescription){{class_names + first, count, count},
                             .normalisation = YOCO_NORMALISE_IMAGE};
}

static YocoModel *small_model(size_t class_count) {
    YocoDescription description = with_classes(0, class_count);
    return model_of_cfg(SMALL_CFG, strlen(SMALL_CFG), &description, 1000, &error);
}

static YocoModel *narrow_model(void) {
    YocoDescription description = with_classes(0, 2);
    yoco_use_square_anchors(&description);
    return yoco_model_create(NARROW "0", &description, &error);
}

static void write_weights(int minor_version, size_t value_count, int bytes_cut) {
    YocoBuffer file = weights_file(minor_version, value_count);
    file.size -= (size_t)bytes_cut;
    REQUIRE(yoco_file_write("start", &file, &error));
    yoco_buffer_free(&file);
}

// Starts a model like `wanted`, which it frees, from the file "start".
static YocoModel *start(YocoModel *wanted) {
    REQUIRE(wanted);
    YocoPretrained file;
    YocoBuffer list = {0};
    YocoModel *model = yoco_pretrained_open("start", &file, &error)
                           ? yoco_pretrained_model(&file, wanted, 0, NULL, &list, &error)
                           : NULL;
    snprintf(not_loaded, sizeof not_loaded, "%s", list.size ? (char *)list.bytes : "");
    yoco_buffer_free(&list);
    yoco_pretrained_close(&file);
    yoco_model_free(wanted);
    return model;
}

static float *values(const YocoModel *model, const char *name) {
    REQUIRE(model);
    YocoParameter *parameter = yoco_find_parameter(&model->graph, name);
    REQUIRE(parameter);
    return parameter->values;
}

static void each_value_lands_in_its_place_after_either_header(void) {
    write_text("x.cfg", SMALL_CFG);
    write_text("x.names", "\xef\xbb\xbf"
                          "crater \r\nsand dune\r\n\r\n");
    for (int minor_version = 1; minor_version <= 2; minor_version++) {
        write_weights(minor_version, SMALL_VALUES(2), 0);
        YocoModel *model = yoco_darknet_load("x.cfg", "start", "x.names", &error);
        const char *const order[] = {"conv0.shift", "conv0.scale", "conv0.mean", "conv0.variance"};
        for (size_t i = 0; i < 16; i++)
            CHECK(values(model, order[i / 4])[i % 4] == stored_value(i));
        for (size_t f = 0, i = 16; f < 4; f++)
            for (size_t c = 0; c < 3; c++)
                for (size_t tap = 0; tap < 9; tap++)
                    CHECK(values(model, "conv0.weight")[(tap * 3 + c) * 4 + f] ==
                          stored_value(i++));
        CHECK(values(model, "conv1.bias")[0] == stored_value(STEM_VALUES));
        CHECK(values(model, "conv1.weight")[1] == stored_value(STEM_VALUES + 4 + 25));
        CHECK(values(model, "conv3.weight")[8 * 7 - 1] == stored_value(SMALL_VALUES(2) - 1));
        CHECK(strcmp(model->description.classes.items[1], "sand dune") == 0);
        yoco_model_free(model);
    }
}

static void converting_needs_the_exact_length_and_names(void) {
    write_text("x.cfg", SMALL_CFG);
    const size_t counts[] = {0, BACKBONE_VALUES, SMALL_VALUES(2) - 1, SMALL_VALUES(2) + 1,
                             SMALL_VALUES(3)};
    for (size_t i = 0; i < YOCO_COUNT(counts); i++) {
        write_weights(2, counts[i], 0);
        CHECK_FAILS(yoco_darknet_load("x.cfg", "start", NULL, &error), "x.cfg needs 1464");
    }
    write_weights(2, 0, 1);
    CHECK_FAILS(yoco_darknet_load("x.cfg", "start", NULL, &error), "less than a header");
    write_text("start", "<!DOCTYPE html> a download that went wrong");
    CHECK_FAILS(yoco_darknet_load("x.cfg", "start", NULL, &error), "start: not Darknet weights");
    write_text("x.names", "a\nb\nc\n");
    CHECK_FAILS(yoco_darknet_load("x.cfg", NULL, "x.names", &error), "names 3 classes");
}

static void damaged_values_are_refused(void) {
    for (int negative = 0; negative < 2; negative++) {
        YocoBuffer file = weights_file(2, SMALL_VALUES(2));
        memset(file.bytes + 20 + 48, negative ? 0xbf : 0xff, 4); // the first variance
        REQUIRE(yoco_file_write("start", &file, &error));
        yoco_buffer_free(&file);
        CHECK_FAILS(start(small_model(2)), "start: tensor conv0.variance holds");
    }
}

static void the_length_tells_a_backbone_or_another_class_count(void) {
    const struct {
        size_t values;
        const char *left_out;
    } cases[] = {{SMALL_VALUES(3), ""},
                 {SMALL_VALUES(80), "conv2 to conv3"},
                 {SMALL_VALUES(1), "conv2 to conv3"},
                 {BACKBONE_VALUES, "conv2 to conv3"},
                 {STEM_VALUES, "conv1 to conv3"}};
    for (size_t i = 0; i < YOCO_COUNT(cases); i++) {
        write_weights(2, cases[i].values, 0);
        YocoModel *model = start(small_model(3));
        CHECK(values(model, "conv0.shift")[0] == stored_value(0));
        CHECK(strcmp(not_loaded, cases[i].left_out) == 0);
        CHECK((values(model, "conv2.bias")[YOCO_OBJECTNESS] < 0) == (i > 0));
        CHECK(model->description.normalisation == YOCO_NORMALISE_NONE);
        yoco_model_free(model);
        for (int cut = 1; cut <= 4; cut += 3) {
            write_weights(2, cases[i].values, cut);
            CHECK_FAILS(start(small_model(3)), "start: wrong length");
        }
    }
    write_weights(2, 0, 0);
    CHECK_FAILS(start(small_model(3)), "start: wrong length");
}

// Its three heads each hold 3 anchors x (4 weights and a bias) for a class.
static void darknet_weights_bring_their_slope_colour_and_anchors(void) {
    const size_t two_more_classes = 90, two_more_colours = 36;
    for (size_t other = 0; other < 2; other++) {
        YocoModel *model = narrow_model();
        REQUIRE(model);
        size_t count = model->graph.value_count + two_more_colours + other * two_more_classes;
        write_weights(2, count, 0);
        model = start(model);
        CHECK(values(model, "conv62.bias") && strcmp(model->architecture, NARROW "0.1") == 0);
        CHECK(strcmp(not_loaded, other ? "conv54, conv58, conv62" : "") == 0);
        CHECK(values(model, "conv61.weight")[9 * 2 * 4 - 1] ==
              stored_value(count - (7 + 2 * other) * 15 - 1));
        CHECK(model->description.heads[0].anchors[0][0] == (other ? 100 : 116));
        yoco_model_free(model);
    }
}

static void our_heads_carry_over_by_the_names_of_their_classes(void) {
    YocoDescription description = with_classes(0, 2);
    description.channels = 3;
    description.normalisation = YOCO_NORMALISE_IMAGENET;
    YocoModel *old = yoco_model_create(NARROW "0.25", &description, &error);
    REQUIRE(old);
    yoco_model_initialise(old, 7, NULL);
    REQUIRE(yoco_model_save(old, "start", false, &error));

    description = with_classes(1, 3); // sand, mountain, Crater
    yoco_use_square_anchors(&description);
    YocoModel *model = start(yoco_model_create(NARROW "0", &description, &error));
    CHECK(values(model, "conv0.weight")[53] == values(old, "conv0.weight")[53]);
    const int from[] = {0, 1, 2, 3, 4, 6, -1, 5};
    for (int i = 0; i < 4 * 3 * 8; i++)
        CHECK(from[i % 8] < 0 || values(model, "conv58.weight")[i] ==
                                     values(old, "conv58.weight")[i / 8 * 7 + from[i % 8]]);
    CHECK(strcmp(not_loaded, "the heads' class 'mountain'") == 0);
    CHECK(strcmp(model->architecture, NARROW "0.25") == 0);
    CHECK(model->description.normalisation == YOCO_NORMALISE_IMAGENET);
    CHECK(model->description.heads[0].anchors[0][0] == 116);
    yoco_model_free(model);

    description = with_classes(2, 1);
    yoco_model_free(start(yoco_model_create(NARROW "0", &description, &error)));
    CHECK(strcmp(not_loaded, "conv54, conv58, conv62") == 0);
    CHECK_FAILS(start(yoco_model_create("nano", &description, &error)), "none of its layers fits");
    yoco_model_free(old);
}

static void add_timm_layer(YocoTensorWriter *writer, const char *name, YocoShape shape,
                           const float *numbers) {
    const char *const roles[] = {".bn.weight", ".bn.bias", ".bn.running_mean", ".bn.running_var"};
    yoco_tensor_writer_add(writer, name, ".conv.weight", shape, numbers);
    for (int i = 0; i < 4; i++)
        yoco_tensor_writer_add(writer, name, roles[i], (YocoShape){1, 1, 1, shape.batch},
                               numbers + i);
}

// Layer n's tensors start at numbers[n], which is n.
static void write_timm_file(void) {
    float numbers[256], *next = numbers;
    for (int i = 0; i < 256; i++)
        numbers[i] = (float)i;
    YocoTensorWriter writer = {0};
    add_timm_layer(&writer, "stem.conv1", (YocoShape){2, 3, 3, 3}, next++);
    const int blocks[] = {1, 2, 8, 8, 4};
    for (int stage = 0; stage < 5; stage++) {
        char name[64];
        snprintf(name, sizeof name, "stages.%d.conv_down", stage);
        add_timm_layer(&writer, name, (YocoShape){4, stage ? 4 : 2, 3, 3}, next++);
        for (int i = 0; i < 2 * blocks[stage]; i++) {
            snprintf(name, sizeof name, "stages.%d.blocks.%d.conv%d", stage, i / 2, 1 + i % 2);
            add_timm_layer(&writer, name, i % 2 ? (YocoShape){4, 2, 3, 3} : (YocoShape){2, 4, 1, 1},
                           next++);
        }
    }
    REQUIRE(yoco_tensor_writer_finish(&writer, "start", &error));
}

static void timm_fills_the_backbone(void) {
    write_timm_file();
    YocoModel *model = start(narrow_model());
    for (int layer = 0; layer < 52; layer++) {
        char name[32];
        snprintf(name, sizeof name, "conv%d.mean", layer);
        CHECK(values(model, name)[0] == (float)layer + 2);
    }
    CHECK(values(model, "conv0.weight")[1] == 27 && values(model, "conv0.weight")[2] == 9);
    CHECK(strcmp(not_loaded, "conv52 to conv62") == 0);
    CHECK(strcmp(model->architecture, NARROW "0.01") == 0);
    CHECK(model->description.normalisation == YOCO_NORMALISE_IMAGENET);
    yoco_model_free(model);
    YocoDescription description = with_classes(0, 1);
    CHECK_FAILS(start(yoco_model_create("nano", &description, &error)), "only darknet53 fits");
    CHECK_FAILS(start(small_model(2)), "use --arch yolov3");
}

static void fp16_rounds_but_never_clips(void) {
    YocoModel *model = small_model(2);
    values(model, "conv0.variance")[0] = 2049.5f;
    REQUIRE(yoco_model_save(model, "half", true, &error));
    YocoModel *half = yoco_model_load("half", &error);
    CHECK(values(half, "conv0.variance")[0] == 2050);
    values(model, "conv0.variance")[0] = 1e5f;
    CHECK_FAILS(yoco_model_save(model, "half", true, &error), "fp16: tensor conv0.variance");
    yoco_model_free(half);
    yoco_model_free(model);
}

int main(void) {
    RUN(each_value_lands_in_its_place_after_either_header);
    RUN(converting_needs_the_exact_length_and_names);
    RUN(damaged_values_are_refused);
    RUN(the_length_tells_a_backbone_or_another_class_count);
    RUN(darknet_weights_bring_their_slope_colour_and_anchors);
    RUN(our_heads_carry_over_by_the_names_of_their_classes);
    RUN(timm_fills_the_backbone);
    RUN(fp16_rounds_but_never_clips);
}
