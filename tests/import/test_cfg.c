// Darknet's .cfg: what it means, its canonical text, and what is refused.
#include <ctype.h>
#include <stdio.h>

#include "tests/check.h"
#include "tests/import/networks.h"

// NULL if the text is refused.
static char *canonical(const char *text, int class_count) {
    YocoCfg cfg;
    if (!yoco_cfg_parse("x.cfg", text, strlen(text), class_count, &cfg, &error))
        return NULL;
    char *result = yoco_cfg_text(&cfg, &error);
    REQUIRE(result);
    yoco_cfg_free(&cfg);
    return result;
}

// The small network with the first `old` replaced.
static char *changed(const char *old, const char *replacement) {
    const char *text = SMALL_CFG, *at = strstr(text, old);
    REQUIRE(at);
    return yoco_format(&error, "%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old));
}

static void check_means_the_same(const char *text) {
    char *expected = canonical(SMALL_CFG, 0), *actual = canonical(text, 0);
    CHECK(expected && actual && strcmp(actual, expected) == 0);
    free(expected);
    free(actual);
}

static void gives_shapes_heads_and_the_length_of_the_weights(void) {
    YocoCfg cfg;
    REQUIRE(yoco_cfg_parse("x.cfg", SMALL_CFG, strlen(SMALL_CFG), 0, &cfg, &error));
    const YocoHead *heads = cfg.description.heads;
    CHECK(cfg.layer_count == 13 && cfg.class_count == 2 && cfg.value_count == SMALL_VALUES(2));
    CHECK(cfg.description.width == 64 && cfg.description.height == 32);
    CHECK(cfg.description.fit == YOCO_FIT_STRETCH && cfg.description.head_count == 2);
    CHECK(heads[0].stride == 8 && heads[0].anchor_count == 2 && heads[0].anchors[0][1] == 12.5);
    CHECK(heads[1].stride == 4 && heads[1].anchor_count == 1 && heads[1].anchors[0][0] == 4);
    CHECK_NEAR(heads[0].reach, 1.1, 1e-12);
    CHECK(cfg.layers[10].channels == 8 && cfg.layers[4].sources[1] == 1);
    yoco_cfg_free(&cfg);
}

static void however_it_is_saved_it_gives_the_same_text(void) {
    const char *const line_ends[] = {"\r\n", "\r", " \t\n\n", " # a=b [c]\n;d\n"};
    for (size_t kind = 0; kind < YOCO_COUNT(line_ends); kind++) {
        YocoBuffer text = {0};
        yoco_buffer_print(&text, "%s", kind % 2 ? "\xef\xbb\xbf" : "");
        for (const char *at = SMALL_CFG; *at; at++)
            if (*at == '\n')
                yoco_buffer_print(&text, "%s", at[1] ? line_ends[kind] : "");
            else if (strchr("=,", *at))
                yoco_buffer_print(&text, "\t%c ", *at);
            else
                yoco_buffer_print(&text, "%c", kind == 2 ? toupper(*at) : *at);
        check_means_the_same((char *)text.bytes);
        yoco_buffer_free(&text);
    }
    const char *const spellings[][2] = {{"size=3\nstride=2\npad=1", "padding=1\nstride=2\nsize=3"},
                                        {"layers=-1,4", "layers=9,-6,\ngroups=1"},
                                        {"size=2\n", "dilation=1\n"},
                                        {"momentum=0.9", "batch=1\nbatch=64\nmosaic=1"}};
    for (size_t i = 0; i < YOCO_COUNT(spellings); i++) {
        char *text = changed(spellings[i][0], spellings[i][1]);
        check_means_the_same(text);
        free(text);
    }
    char *once = canonical(SMALL_CFG, 0);
    check_means_the_same(once);
    free(once);
}

static void what_would_be_misread_is_refused_by_name_and_line(void) {
    const char *const cases[][3] = {
        {"[net]", "[maxpool]", ":1: [maxpool] cannot come first"},
        {"[net]", "net", ":1: expected the name of a section"},
        {"width=64", "width=100", ":2: [net] needs a width that is a multiple of 32"},
        {"width=64", "widht=64", ":1: [net] needs a width"},
        {"channels=3", "channels=2", ":4: [net] needs channels=1 or"},
        {"filters=4", "filters 4", ":8: expected 'key=value'"},
        {"filters=4", "filters=4.5", ":8: [convolutional] filters=4.5: expected a whole"},
        {"filters=4", "filters=4\nfilters=8", ":9: [convolutional] filters is given twice"},
        {"size=3", "size=5", ":9: [convolutional] size=5 is not supported"},
        {"stride=2", "stride=3", ":10: [convolutional] stride=3"},
        {"stride=2", "stride_x=2", ":10: [convolutional] stride_x=2 is not supported"},
        {"pad=1", "pad=0", ":11: [convolutional] a padding of 0"},
        {"pad=1", "pad=1\ndilation=2", ":12: [convolutional] dilation=2 is not supported"},
        {"=leaky", "=mish", ":12: [convolutional] activation=mish is not supported"},
        {"activation=leaky", "", ":6: [convolutional] activation=logistic"},
        {"[maxpool]", "[reorg]", ":13: [reorg] is not a supported layer"},
        {"size=2", "size=2\npadding=0", ":15: [maxpool] only padding=1"},
        {"size=2\nstride=2", "stride=32", ":14: [maxpool] the strides so far multiply to 64"},
        {"groups=4", "groups=2", ":18: [convolutional] groups=2 is not supported"},
        {"from=-3", "from=-5", ":25: [shortcut] from=-5 is no earlier layer"},
        {"from=-3", "from=0", ":25: [shortcut] joins maps of 1/4 and 1/2"},
        {"from=-3", "from=-3,-2", ":25: [shortcut] from=-3,-2: expected 1 number"},
        {"filters=14", "filters=255",
         ":36: [yolo] classes=2 with 2 anchors needs filters=14 in "
         "the convolution on line 29, not filters=255"},
        {"=linear", "=leaky", ":32: [yolo] must follow a linear convolution"},
        {"mask=1,2", "mask=1,3", ":33: [yolo] mask=3"},
        {"num=3", "num=4", ":34: [yolo] num=4 needs 8 numbers"},
        {"=1.1", "=1,1", ":37: [yolo] scale_x_y=1,1"},
        {"layers=-3", "layers=-1", ":39: [route] reads layer 7, which is a head's output"},
        {"layers=-3", "layers=-3\ngroups=2", ":40: [route] groups=2 is not supported"},
        {"classes=2\njitter", "classes=3\njitter", ":51: [yolo] classes=3, but the head before"},
        {"jitter=.3", "new_coords=1", ":52: [yolo] new_coords=1 is not supported"},
        {"jitter=.3", "[route]\nlayers=0", "its last layer must be [yolo]"}};
    for (size_t i = 0; i < YOCO_COUNT(cases); i++) {
        char *text = changed(cases[i][0], cases[i][1]), *result = canonical(text, 0);
        if (result || !strstr(error.message, cases[i][2]) || !strstr(error.message, "x.cfg"))
            check_failed(__FILE__, __LINE__, "expected %s", cases[i][2]);
        free(result);
        free(text);
    }
    YocoCfg cfg;
    CHECK_FAILS(yoco_cfg_parse("x.cfg", "\xff\xfe[\0", 4, 0, &cfg, &error), "UTF-16");
    CHECK_FAILS(yoco_cfg_parse("x.cfg", "", 0, 0, &cfg, &error), "not a whole detector");
}

static void check_limit(const char *repeated, int times, const char *words) {
    YocoBuffer text = {0};
    yoco_buffer_print(&text, "[net]\nwidth=32\nheight=32\nchannels=1\n[dropout]\n");
    for (int i = 0; i < times; i++)
        yoco_buffer_print(&text, "%s\n", repeated);
    YocoCfg cfg;
    CHECK_FAILS(yoco_cfg_parse("x.cfg", text.bytes, text.size, 0, &cfg, &error), words);
    yoco_buffer_free(&text);
}

static void graphs_past_the_limits_are_refused(void) {
    check_limit("[maxpool]", 1000, "limit of 1000 layers");
    check_limit("[route]\nlayers=-1,-1", 40, "limit of 131072 channels");
    check_limit("[convolutional]\nfilters=100000\nactivation=relu", 2, "limit of 268435456");
    check_limit("[convolutional]\nfilters=25\nactivation=linear\n[yolo]\nanchors=1,1\n"
                "[route]\nlayers=0",
                6, "limit of 5 heads");
    check_limit("[route]\nlayers=0,0,0,0,0,0,0,0,0", 1, "1 to 8 numbers");
    check_limit("[upsample]", 1, "must divide the strides so far");
    check_limit("max=1", 200, "too many options");
}

static void classes_and_size_follow_the_description(void) {
    YocoDescription wanted = {{(char *[]){"a", "b", "c"}, 3, 3}, .width = 96, .height = 96};
    YocoModel *model = model_of_cfg(SMALL_CFG, strlen(SMALL_CFG), &wanted, 1000, &error);
    REQUIRE(model);
    CHECK(yoco_same_shape(model->outputs[0]->shape, (YocoShape){1, 12, 12, 16}));
    CHECK(yoco_same_shape(model->outputs[1]->shape, (YocoShape){1, 24, 24, 8}));
    CHECK(model->graph.value_count == SMALL_VALUES(3) && model->convolution_count == 4);
    CHECK(model->hidden[1]->shape.channels == 8 && model->backbone->shape.width == 24);
    char *again = canonical(model->architecture, 0);
    CHECK(again && strstr(again, "width=96\n") && strstr(again, "classes=3\n"));
    free(again);
    yoco_model_free(model);
}

int main(void) {
    RUN(gives_shapes_heads_and_the_length_of_the_weights);
    RUN(however_it_is_saved_it_gives_the_same_text);
    RUN(what_would_be_misread_is_refused_by_name_and_line);
    RUN(graphs_past_the_limits_are_refused);
    RUN(classes_and_size_follow_the_description);
}
