// Calibration. The quantiser poses as a network, so the detector itself prepares its inputs: the
// same tiles, levels, turns, padding and normalisation that the int8 model will meet.
#include "models/detection/detector.h"
#include "ops/numbers/random.h"
#include "tpu/quantiser/statistics.h"

// ---- Counting ----

static void count_values(void *context, size_t index, int worker) {
    (void)worker;
    const YocoQuantiser *self = context;
    const YocoNodeStatistics *statistics = &self->nodes[index];
    if (!statistics->is_stored)
        return;
    const YocoNode *node = yoco_plan_node(self->plan, self->model->graph.nodes[index]);
    const float *value = node->value;
    for (size_t pixel = 0; pixel < yoco_pixel_count(node->shape); pixel++)
        for (int c = 0, channels = node->shape.channels; c < channels; c++, value++) {
            statistics->counts[yoco_float_bits(*value) >> YOCO_BIN_SHIFT]++;
            statistics->channel_sums[c] += *value;
        }
}

static float *input_of(const YocoQuantiser *self) {
    return yoco_plan_node(self->plan, self->model->image)->value;
}

static void observe(YocoQuantiser *self) {
    yoco_forward(self->plan);
    yoco_parallel_for(self->plan->run.cpu.pool, self->plan->count, count_values, self);
    self->inputs_seen++;
}

void yoco_quantiser_observe(YocoQuantiser *quantiser, const float *input) {
    YocoShape shape = yoco_quantised_shape(quantiser, quantiser->model->image);
    memcpy(input_of(quantiser), input, yoco_element_count(shape) * sizeof(float));
    observe(quantiser);
}

// ---- Images ----

static float *prepare(YocoNetwork *network, int height, int width, YocoError *error) {
    (void)height, (void)width, (void)error; // the size is fixed
    return input_of((YocoQuantiser *)network);
}

static void run(YocoNetwork *network, const float *outputs[YOCO_MAX_HEADS]) {
    YocoQuantiser *self = (YocoQuantiser *)network;
    observe(self);
    for (int head = 0; head < network->description->head_count; head++)
        outputs[head] = yoco_plan_node(self->plan, self->model->outputs[head])->value;
}

bool yoco_quantiser_observe_file(YocoQuantiser *quantiser, const char *path, bool ignores_exif,
                                 double sun, int most_tiles, YocoError *error) {
    YocoNetwork *network = &quantiser->network;
    YocoRaster raster;
    if (!yoco_raster_open(&raster, path, yoco_reading(network->description, ignores_exif), error))
        return false;
    YocoCrop crop = {yoco_raster_pixels(&raster), {0, 0, raster.width, raster.height}};
    if (network->description->fit == YOCO_FIT_NATIVE) {
        crop.window.width = YOCO_MIN(raster.width, network->fixed_width);
        crop.window.height = YOCO_MIN(raster.height, network->fixed_height);
    }
    YocoPixelSource part = yoco_crop_pixels(&crop);
    double tiles = (double)crop.whole.width / part.width * crop.whole.height / part.height;
    YocoDetector detector = {network, .confidence = YOCO_DEFAULT_CONFIDENCE};
    bool ok = true;
    for (int i = 0; ok && i < fmin(tiles, most_tiles); i++) {
        YocoRandom random = yoco_random(0, quantiser->tiles_seen, 0);
        crop.window.left =
            (int)yoco_random_below(&random, (size_t)(crop.whole.width - part.width) + 1);
        crop.window.top =
            (int)yoco_random_below(&random, (size_t)(crop.whole.height - part.height) + 1);
        double side = 90.0 * (double)(quantiser->tiles_seen++ % 4);
        ok = yoco_detect(&detector, &part, isnan(sun) ? side : sun, error);
    }
    yoco_detector_free(&detector);
    yoco_raster_close(&raster);
    return ok;
}

// ---- Setting up ----

// A convolution takes in the batch norm after it, and then the activation.
static bool is_folded(const YocoQuantiser *self, const YocoNode *node) {
    const YocoNodeStatistics *own = &self->nodes[node->index];
    if (own->users != 1 || !own->user)
        return false;
    if (node->op == &yoco_batch_norm_op)
        return own->user->op == &yoco_leaky_relu_op;
    return yoco_node_convolves(node) &&
           (own->user->op == &yoco_batch_norm_op || own->user->op == &yoco_leaky_relu_op);
}

// Walks back from the heads, and so leaves out what only training uses, such as discriminators.
static bool find_stored_nodes(YocoQuantiser *self, YocoNode **stored, int *count,
                              YocoError *error) {
    const YocoModel *model = self->model;
    for (int head = 0; head < model->description.head_count; head++)
        self->nodes[model->outputs[head]->index].users++;
    for (size_t i = model->graph.count; i-- > 0;) {
        YocoNode *node = model->graph.nodes[i];
        YocoNodeStatistics *own = &self->nodes[i];
        for (int j = 0; own->users && j < node->input_count; j++) {
            self->nodes[node->inputs[j]->index].users++;
            self->nodes[node->inputs[j]->index].user = node;
        }
        own->is_stored = own->users && !node->parameter && !is_folded(self, node);
        if (!own->is_stored)
            continue;
        stored[(*count)++] = node;
        own->counts = yoco_allocate(YOCO_BINS, sizeof(uint64_t), error);
        own->channel_sums = yoco_allocate((size_t)node->shape.channels, sizeof(double), error);
        if (!own->counts || !own->channel_sums)
            return false;
    }
    return true;
}

YocoQuantiser *yoco_quantiser_create(const YocoModel *model, const YocoCpu *cpu, int height,
                                     int width, YocoError *error) {
    YocoQuantiser *self = yoco_allocate(1, sizeof *self, error);
    if (!self)
        return NULL;
    *self = (YocoQuantiser){{&model->description, width, height, .prepare = prepare, .run = run},
                            .model = model};
    self->nodes = yoco_allocate(model->graph.count, sizeof(YocoNodeStatistics), error);
    YocoNode **stored = yoco_allocate(model->graph.count, sizeof(YocoNode *), error);
    YocoPlanRequest request = {1, height, width, .outputs = stored};
    if (self->nodes && stored && find_stored_nodes(self, stored, &request.output_count, error))
        self->plan = yoco_plan_create(&model->graph, cpu, &request, error);
    free(stored);
    if (self->plan)
        return self;
    yoco_quantiser_free(self);
    return NULL;
}

void yoco_quantiser_free(YocoQuantiser *quantiser) {
    if (!quantiser)
        return;
    for (size_t i = 0; quantiser->nodes && i < quantiser->model->graph.count; i++) {
        free(quantiser->nodes[i].counts);
        free(quantiser->nodes[i].channel_sums);
    }
    free(quantiser->nodes);
    yoco_plan_free(quantiser->plan);
    free(quantiser);
}
