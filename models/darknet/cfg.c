// What each section of a .cfg means. Darknet ignores options that it does not know, and each of its
// forks knows others, so here an option is understood, known to be harmless, or refused.
#include "models/darknet/cfg.h"

#include <string.h>

#include "autograd/operations/spatial.h"
#include "models/darknet/sections.h"

const char *const yoco_cfg_kind_names[] = {"convolutional", "maxpool", "upsample", "route",
                                           "shortcut",      "dropout", "yolo",     NULL};
const char *const yoco_cfg_activation_names[] = {"linear", "leaky", "relu", NULL};
const float yoco_cfg_slopes[] = {1, 0.1f, 0};

enum { MOST_CHANNELS = 1 << 17, MOST_LISTED_ANCHORS = YOCO_MAX_HEADS * YOCO_MAX_ANCHORS };

// clang-format off
static const char *const HARMLESS[] = {
    // These steer only Darknet's own training and suppression.
    "stopbackward", "onlyforward", "dont_update", "burnin_update", "train_only_bn", "learning_rate",
    "jitter", "resize", "random", "max", "max_delta", "ignore_thresh", "truth_thresh", "iou_thresh",
    "iou_thresh_kind", "iou_loss", "iou_normalizer", "cls_normalizer", "obj_normalizer",
    "delta_normalizer", "objectness_smooth", "label_smooth_eps", "focal_loss", "counters_per_class",
    "nms_kind", "beta_nms", "show_details", "probability",
    // These have their default values.
    "dilation=1", "antialiasing=0", "binary=0", "xnor=0", "flipped=0", "dontload=0",
    "dontloadscales=0", "groups=1", "group_id=0", "scale=1", "alpha=1", "beta=1", "new_coords=0",
    "weights_type=none", "maxpool_depth=0", "dropblock=0", NULL};
// clang-format on

typedef struct {
    YocoSections in;
    YocoCfg *cfg;
    int class_count;   // the caller's, or 0
    int previous_line; // where the layer before this one starts
    YocoCfgLayer image;
} Parser;

static int read_side(YocoSections *in, const char *key) {
    int side = yoco_section_integer(in, key, 0, YOCO_SIZE_STEP, YOCO_MAX_SIZE);
    if (!side || side % YOCO_SIZE_STEP)
        yoco_section_fault(in, key, "needs a %s that is a multiple of %d", key, YOCO_SIZE_STEP);
    return side;
}

// All its other options are Darknet's training recipe.
static void read_net(Parser *parser) {
    YocoSections *in = &parser->in;
    YocoDescription *description = &parser->cfg->description;
    if (strcmp(in->name, "net") != 0 && strcmp(in->name, "network") != 0)
        yoco_section_fault(in, NULL, "cannot come first: a .cfg starts with [net]");
    description->width = read_side(in, "width");
    description->height = read_side(in, "height");
    description->channels = yoco_section_integer(in, "channels", 0, 1, 3);
    if (description->channels % 2 == 0)
        yoco_section_fault(in, "channels", "needs channels=1 or channels=3");
    description->fit =
        yoco_section_integer(in, "letter_box", 0, 0, 1) ? YOCO_FIT_LETTERBOX : YOCO_FIT_STRETCH;
    parser->image = (YocoCfgLayer){.channels = description->channels, .reduction = 1};
}

// ---- Where a layer's input comes from ----

static const YocoCfgLayer *source_of(const Parser *parser, const YocoCfgLayer *layer, int i) {
    return layer->sources[i] < 0 ? &parser->image : &parser->cfg->layers[layer->sources[i]];
}

// The output starts out shaped like the first source.
static void add_source(Parser *parser, YocoCfgLayer *layer, const char *key, int index) {
    layer->sources[layer->source_count] = index;
    const YocoCfgLayer *source = source_of(parser, layer, layer->source_count++);
    if (source->is_head || source->kind == YOCO_CFG_YOLO)
        yoco_section_fault(&parser->in, key, "reads layer %d, which is a head's output", index);
    if (layer->source_count == 1) {
        layer->channels = source->channels;
        layer->reduction = source->reduction;
    } else if (source->reduction != layer->reduction) {
        yoco_section_fault(&parser->in, key, "joins maps of 1/%d and 1/%d of the image's size",
                           layer->reduction, source->reduction);
    }
}

// Layers are numbered from 0, and a negative number counts back from this one.
static void add_listed_sources(Parser *parser, YocoCfgLayer *layer, const char *key, int most) {
    double numbers[YOCO_MAX_INPUTS];
    int here = parser->cfg->layer_count, count = yoco_section_list(&parser->in, key, numbers, most);
    for (int i = 0; i < count; i++)
        if (yoco_number_is_whole(numbers[i], -here, here - 1))
            add_source(parser, layer, key, (int)numbers[i] + (numbers[i] < 0 ? here : 0));
        else
            yoco_section_fault(&parser->in, key, "%s=%g is no earlier layer: this is layer %d", key,
                               numbers[i], here);
}

// ---- The kinds of layer ----

static float read_slope(YocoSections *in, const char *otherwise) {
    const char *name = yoco_section_text(in, "activation", otherwise);
    int index = yoco_find_name(yoco_cfg_activation_names, name);
    if (index >= 0)
        return yoco_cfg_slopes[index];
    yoco_section_fault(in, "activation",
                       "activation=%.40s is not supported: only linear, leaky and relu are", name);
    return 1;
}

// A network must run on any image whose sides are multiples of YOCO_SIZE_STEP.
static void reduce(YocoSections *in, YocoCfgLayer *layer) {
    layer->reduction *= layer->stride;
    if (YOCO_SIZE_STEP % layer->reduction)
        yoco_section_fault(in, "stride", "the strides so far multiply to %d, which must divide %d",
                           layer->reduction, YOCO_SIZE_STEP);
}

static void read_convolutional(Parser *parser, YocoCfgLayer *layer) {
    YocoSections *in = &parser->in;
    int inputs = layer->channels, groups = yoco_section_integer(in, "groups", 1, 1, MOST_CHANNELS);
    layer->channels = yoco_section_integer(in, "filters", 1, 1, MOST_CHANNELS);
    layer->size = yoco_section_integer(in, "size", 1, 1, YOCO_MAX_WINDOW);
    layer->stride = yoco_section_integer(in, "stride", 1, 1, 2);
    layer->normalises = yoco_section_integer(in, "batch_normalize", 0, 0, 1);
    layer->slope = read_slope(in, "logistic");
    layer->is_depthwise = groups > 1;
    if (layer->is_depthwise && (groups != inputs || groups != layer->channels))
        yoco_section_fault(in, "groups",
                           "groups=%d is not supported: only 1, or depthwise, where groups and "
                           "filters both equal the input's %d channels",
                           groups, inputs);
    if (layer->size % 2 == 0 || (layer->size > 3 && !layer->is_depthwise))
        yoco_section_fault(in, "size", "size=%d is not supported: only 1, 3, or odd and depthwise",
                           layer->size);
    int padding = yoco_section_integer(in, "padding", 0, 0, YOCO_MAX_WINDOW);
    if (!yoco_section_integer(in, "pad", 0, 0, 1) && padding != layer->size / 2)
        yoco_section_fault(in, padding ? "padding" : "pad",
                           "a padding of %d is not supported with size=%d: only pad=1 is", padding,
                           layer->size);
    reduce(in, layer);
}

static void read_maxpool(Parser *parser, YocoCfgLayer *layer) {
    YocoSections *in = &parser->in;
    layer->stride = yoco_section_integer(in, "stride", 1, 1, YOCO_SIZE_STEP);
    layer->size = yoco_section_integer(in, "size", layer->stride, 1, YOCO_MAX_WINDOW);
    int usual = layer->size - 1;
    if (yoco_section_integer(in, "padding", usual, 0, YOCO_MAX_WINDOW) != usual)
        yoco_section_fault(in, "padding", "only padding=%d is supported with this size", usual);
    reduce(in, layer);
}

static void read_upsample(Parser *parser, YocoCfgLayer *layer) {
    layer->stride = yoco_section_integer(&parser->in, "stride", 2, 1, YOCO_SIZE_STEP);
    if (layer->reduction % layer->stride)
        yoco_section_fault(&parser->in, "stride", "stride=%d must divide the strides so far, %d",
                           layer->stride, layer->reduction);
    layer->reduction /= layer->stride;
}

static void read_route(Parser *parser, YocoCfgLayer *layer) {
    add_listed_sources(parser, layer, "layers", YOCO_MAX_INPUTS);
    for (int i = 1; i < layer->source_count; i++)
        layer->channels += source_of(parser, layer, i)->channels;
    if (layer->channels > MOST_CHANNELS)
        yoco_section_fault(&parser->in, "layers", "past the limit of %d channels", MOST_CHANNELS);
}

static void read_shortcut(Parser *parser, YocoCfgLayer *layer) {
    add_listed_sources(parser, layer, "from", 1);
    layer->slope = read_slope(&parser->in, "linear");
    int other = source_of(parser, layer, layer->source_count - 1)->channels;
    if (other != layer->channels)
        yoco_section_fault(&parser->in, "from", "adding %d channels to %d is not supported", other,
                           layer->channels);
}

// `anchors` lists `num` sizes, of which `mask` picks this head's.
static void read_anchors(YocoSections *in, YocoHead *head) {
    double sizes[2 * MOST_LISTED_ANCHORS], mask[YOCO_MAX_ANCHORS];
    int listed = yoco_section_list(in, "anchors", sizes, 2 * MOST_LISTED_ANCHORS);
    int total = yoco_section_integer(in, "num", 1, 1, MOST_LISTED_ANCHORS);
    if (listed != 2 * total)
        yoco_section_fault(in, "anchors", "num=%d needs %d numbers in anchors, not %d", total,
                           2 * total, listed);
    bool masked = yoco_section_text(in, "mask", NULL) || total > YOCO_MAX_ANCHORS;
    head->anchor_count = masked ? yoco_section_list(in, "mask", mask, YOCO_MAX_ANCHORS) : total;
    for (int i = 0; in->ok && i < 2 * head->anchor_count; i++) {
        int anchor = i / 2;
        double choice = masked ? mask[anchor] : anchor;
        if (!yoco_number_is_whole(choice, 0, total - 1)) {
            yoco_section_fault(in, "mask", "mask=%g: anchors run from 0 to %d", choice, total - 1);
            return;
        }
        double size = head->anchors[anchor][i % 2] = sizes[2 * (int)choice + i % 2];
        if (size < 1e-3 || size > 1e5)
            yoco_section_fault(in, "anchors", "an anchor of %g px makes no sense", size);
    }
}

static void read_class_count(Parser *parser) {
    int stated = yoco_section_integer(&parser->in, "classes", 20, 1, YOCO_MAX_CLASSES);
    int count = parser->class_count ? parser->class_count : stated;
    if (parser->cfg->class_count && parser->cfg->class_count != count)
        yoco_section_fault(&parser->in, "classes", "classes=%d, but the head before has classes=%d",
                           count, parser->cfg->class_count);
    parser->cfg->class_count = count;
}

// Makes the convolution before it a head.
static void read_yolo(Parser *parser, YocoCfgLayer *layer) {
    YocoSections *in = &parser->in;
    YocoCfg *cfg = parser->cfg;
    YocoCfgLayer *output = cfg->layer_count ? layer - 1 : &parser->image;
    if (output->kind != YOCO_CFG_CONVOLUTIONAL || output->slope != 1 || output->normalises ||
        output->is_depthwise)
        yoco_section_fault(in, NULL, "must follow a linear convolution with no batch_normalize");
    if (cfg->description.head_count == YOCO_MAX_HEADS)
        yoco_section_fault(in, NULL, "past the limit of %d heads", YOCO_MAX_HEADS);
    if (!in->ok)
        return;
    YocoHead *head = &cfg->description.heads[cfg->description.head_count++];
    head->stride = layer->reduction;
    head->reach = yoco_section_number(in, "scale_x_y", 1, 1, 4);
    read_anchors(in, head);
    read_class_count(parser);
    int filters = head->anchor_count * (YOCO_FIRST_CLASS + cfg->class_count);
    if (!parser->class_count && output->channels != filters)
        yoco_section_fault(in, "classes",
                           "classes=%d with %d anchors needs filters=%d in the convolution on line "
                           "%d, not filters=%d",
                           cfg->class_count, head->anchor_count, filters, parser->previous_line,
                           output->channels);
    output->channels = filters;
    output->is_head = true;
}

// ---- The file ----

static void read_layer(Parser *parser) {
    static void (*const readers[YOCO_CFG_KINDS])(Parser *, YocoCfgLayer *) = {
        read_convolutional, read_maxpool, read_upsample, read_route,
        read_shortcut,      NULL,         read_yolo};
    YocoSections *in = &parser->in;
    YocoCfg *cfg = parser->cfg;
    int kind = yoco_find_name(yoco_cfg_kind_names, in->name);
    if (kind < 0)
        yoco_section_fault(in, NULL,
                           "is not a supported layer: those are convolutional, maxpool, upsample, "
                           "route, shortcut, dropout and yolo");
    if (cfg->layer_count == YOCO_CFG_MAX_LAYERS)
        yoco_section_fault(in, NULL, "past the limit of %d layers", YOCO_CFG_MAX_LAYERS);
    if (kind < 0 || !in->ok)
        return;
    YocoCfgLayer *layer = &cfg->layers[cfg->layer_count];
    *layer = (YocoCfgLayer){.kind = (YocoCfgKind)kind, .slope = 1};
    if (kind != YOCO_CFG_ROUTE)
        add_source(parser, layer, NULL, cfg->layer_count - 1);
    if (readers[kind]) // dropout belongs to Darknet's training recipe, and passes its input on
        readers[kind](parser, layer);
    yoco_section_refuse_rest(in, HARMLESS);
    cfg->layer_count++;
    parser->previous_line = in->line;
}

static bool count_values(const Parser *parser, YocoError *error) {
    YocoCfg *cfg = parser->cfg;
    double count = 0;
    for (const YocoCfgLayer *layer = cfg->layers; layer < cfg->layers + cfg->layer_count; layer++)
        if (layer->kind == YOCO_CFG_CONVOLUTIONAL) {
            double inputs = layer->is_depthwise ? 1 : source_of(parser, layer, 0)->channels;
            count += layer->channels *
                     (inputs * layer->size * layer->size + (layer->normalises ? 4 : 1));
        }
    if (count > YOCO_CFG_MAX_VALUES)
        return YOCO_FAIL(error, "%s: its %.0f weights are past the limit of %d", parser->in.source,
                         count, YOCO_CFG_MAX_VALUES);
    cfg->value_count = (size_t)count;
    return true;
}

bool yoco_cfg_parse(const char *source, const void *text, size_t size, int class_count,
                    YocoCfg *cfg, YocoError *error) {
    *cfg = (YocoCfg){.layers = yoco_allocate(YOCO_CFG_MAX_LAYERS, sizeof(YocoCfgLayer), error)};
    if (!cfg->layers)
        return false;
    Parser parser = {.cfg = cfg, .class_count = class_count};
    yoco_sections_open(&parser.in, source, text, size, error);
    if (yoco_sections_next(&parser.in))
        read_net(&parser);
    while (yoco_sections_next(&parser.in))
        read_layer(&parser);
    bool ok = parser.in.ok && count_values(&parser, error);
    if (ok && (!cfg->layer_count || cfg->layers[cfg->layer_count - 1].kind != YOCO_CFG_YOLO))
        ok = YOCO_FAIL(error, "%s: not a whole detector: its last layer must be [yolo]", source);
    yoco_sections_close(&parser.in);
    if (!ok)
        yoco_cfg_free(cfg);
    return ok;
}

bool yoco_cfg_read(const char *path, int class_count, YocoCfg *cfg, YocoError *error) {
    YocoBuffer text;
    bool ok = yoco_file_read(path, YOCO_CFG_MAX_BYTES, &text, error) &&
              yoco_cfg_parse(path, text.bytes, text.size, class_count, cfg, error);
    yoco_buffer_free(&text);
    return ok;
}

void yoco_cfg_free(YocoCfg *cfg) {
    free(cfg->layers);
    *cfg = (YocoCfg){0};
}
