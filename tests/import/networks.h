// A small Darknet network with every kind of layer, for the tests and the fuzzers.
#ifndef YOCO_TESTS_NETWORKS_H
#define YOCO_TESTS_NETWORKS_H

#include "models/darknet/darknet.h"
#include "ops/base/cursor.h"

// One line here is one layer. The comments give the number of its first line in the text.
// clang-format off
#define SMALL_CFG                                                                                  \
    /*  1 */ "[net]\nwidth=64\nheight=32\nchannels=3\nmomentum=0.9\n"                              \
    /*  6 */ "[convolutional]\nbatch_normalize=1\nfilters=4\nsize=3\nstride=2\npad=1\n"            \
             "activation=leaky\n"                                                                  \
    /* 13 */ "[maxpool]\nsize=2\nstride=2\n"                                                       \
    /* 16 */ "[convolutional]\nfilters=4\ngroups=4\nsize=5\npad=1\nactivation=relu\n"              \
    /* 22 */ "[dropout]\nprobability=.15\n"                                                        \
    /* 24 */ "[shortcut]\nfrom=-3\n"                                                               \
    /* 26 */ "[maxpool]\nsize=5\nstride=2\n"                                                       \
    /* 29 */ "[convolutional]\nfilters=14\nactivation=linear\n"                                    \
    /* 32 */ "[yolo]\nmask=1,2\nanchors=4,5, 10,12.5, 20,16\nnum=3\nclasses=2\nscale_x_y=1.1\n"    \
    /* 38 */ "[route]\nlayers=-3\n"                                                                \
    /* 40 */ "[upsample]\nstride=2\n"                                                              \
    /* 42 */ "[route]\nlayers=-1,4\n"                                                              \
    /* 44 */ "[convolutional]\nfilters=7\nactivation=linear\n"                                     \
    /* 47 */ "[yolo]\nmask=0\nanchors=4,5, 10,12.5, 20,16\nnum=3\nclasses=2\njitter=.3\n"
// clang-format on

// The floats of its four convolutions. The last two are heads, whose size follows the classes.
enum { STEM_VALUES = 4 * (4 + 27), BACKBONE_VALUES = STEM_VALUES + 4 * (1 + 25) };
#define SMALL_VALUES(classes) (BACKBONE_VALUES + (2 * (1 + 4) + (1 + 8)) * (5 + (classes)))

// Float number `index` of every file below: it tells where a value came from.
static inline float stored_value(size_t index) {
    return (float)(index + 1) / 1024;
}

// Version 0.1 has a 32-bit count of images seen, and 0.2 a 64-bit one.
static inline YocoBuffer weights_file(int minor_version, size_t value_count) {
    YocoBuffer file = {0};
    yoco_buffer_little(&file, (uint64_t)minor_version << 32, 8);
    yoco_buffer_little(&file, 0, 4);
    yoco_buffer_little(&file, 32013312, minor_version >= 2 ? 8 : 4);
    for (size_t i = 0; i < value_count; i++)
        yoco_buffer_little(&file, yoco_float_bits(stored_value(i)), 4);
    return file;
}

// The model of a .cfg's text, with zero weights. NULL if either step refuses it.
static inline YocoModel *model_of_cfg(const void *text, size_t size, const YocoDescription *wanted,
                                      size_t most_values, YocoError *cause) {
    YocoCfg cfg;
    if (!yoco_cfg_parse("x.cfg", text, size, (int)wanted->classes.count, &cfg, cause))
        return NULL;
    char *canonical = yoco_cfg_text(&cfg, cause);
    YocoModel *model =
        canonical ? yoco_model_create_within(canonical, wanted, most_values, cause) : NULL;
    free(canonical);
    yoco_cfg_free(&cfg);
    return model;
}

#endif
