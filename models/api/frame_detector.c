// yoco.h, on top of the detector that the command uses. That one grows its memory as it meets new
// sizes and more boxes. Here a rehearsal on blank frames meets every size beforehand, and counts
// the network's predictions, which bound the boxes that any frame can give.
#include "yoco.h"

#include <stdio.h>

#include "models/detection/detector.h"
#include "models/shipped/shipped.h"

// Each level of the pyramid, upright and turned, for the frame and for a sample that finds the sun.
enum { MOST_SIZES = 4 * YOCO_MAX_LEVELS };

// A network forgets plans that it has not used lately. One that only ever sees one size does not.
typedef struct {
    int height, width;
    YocoNetwork *network;
} Size;

struct YocoFrameDetector {
    YocoNetwork front; // what `detector` sees: it hands each input to the network of that size
    Size sizes[MOST_SIZES], *current;
    size_t predictions; // made in the last frame

    YocoOptions options;
    YocoModel *model;
    YocoCpu cpu;
    YocoDetector detector;
    YocoFound *found;
    const uint8_t *pixels; // of the frame under way
    size_t stride;
};

static float *prepare(YocoNetwork *front, int height, int width, YocoError *error) {
    YocoFrameDetector *self = (YocoFrameDetector *)front;
    Size *size = self->sizes;
    while (size->network && (size->height != height || size->width != width))
        size++;
    if (!size->network)
        *size = (Size){height, width, yoco_model_network(self->model, &self->cpu, error)};
    self->current = size;
    return size->network ? size->network->prepare(size->network, height, width, error) : NULL;
}

static void run(YocoNetwork *front, const float *outputs[YOCO_MAX_HEADS]) {
    YocoFrameDetector *self = (YocoFrameDetector *)front;
    const Size *size = self->current;
    size->network->run(size->network, outputs);
    for (int h = 0; h < front->description->head_count; h++) {
        const YocoHead *head = &front->description->heads[h];
        self->predictions += (size_t)(size->height / head->stride) * (size->width / head->stride) *
                             head->anchor_count;
    }
}

// The same conversion as for a file, so the results are those of `yoco detect`.
static bool fill(void *context, YocoWindow window, float *pixels, YocoError *error) {
    (void)error;
    const YocoFrameDetector *self = context;
    int given = self->options.channels, wanted = self->model->description.channels;
    for (int y = 0; y < window.height; y++) {
        const uint8_t *from =
            self->pixels + (size_t)(window.top + y) * self->stride + window.left * given;
        YocoImage row = {window.width, 1, given, YOCO_SAMPLE_U8, (void *)from};
        yoco_stretch_apply(&(YocoStretch){.white = 255}, &row, wanted,
                           pixels + (size_t)y * window.width * wanted);
    }
    return true;
}

static bool detect(YocoFrameDetector *self, const uint8_t *pixels, size_t stride, double sun,
                   YocoError *error) {
    self->pixels = pixels;
    self->stride = stride;
    self->predictions = 0;
    YocoPixelSource source = {self->options.width, self->options.height, fill, self};
    return yoco_detect(&self->detector, &source, sun, error);
}

// ---- Opening ----

// The search for the sun holds two sides' boxes at once, and suppression needs two indices a box.
static bool reserve_boxes(YocoFrameDetector *self, size_t predictions, YocoError *error) {
    YocoDetector *detector = &self->detector;
    size_t classes = self->model->description.classes.count, both = 2 * predictions;
    free(detector->found.items);
    free(detector->workspace);
    detector->found.items = yoco_allocate(both, classes * sizeof(YocoDetection), error);
    detector->workspace = yoco_allocate(both, classes * sizeof(size_t), error);
    detector->found.capacity = detector->workspace_capacity = both * classes;
    self->found = yoco_allocate(predictions, classes * sizeof(YocoFound), error);
    return detector->found.items && detector->workspace && self->found;
}

static bool rehearse(YocoFrameDetector *self, YocoError *error) {
    static const uint8_t blank_row[4 * YOCO_FRAME_MAX_SIDE];
    size_t predictions = 0;
    for (int sun = 0; sun <= 90; sun += 90) {
        if (!detect(self, blank_row, 0, sun, error))
            return false;
        predictions = YOCO_MAX(predictions, self->predictions);
    }
    return reserve_boxes(self, predictions, error) && detect(self, blank_row, 0, NAN, error);
}

static bool check_options(const YocoOptions *options, YocoError *error) {
    if (YOCO_MIN(options->width, options->height) < 1 ||
        YOCO_MAX(options->width, options->height) > YOCO_FRAME_MAX_SIDE)
        return YOCO_FAIL(error, "frames of %d x %d pixels: the limit for a side is 1 to %d",
                         options->width, options->height, YOCO_FRAME_MAX_SIDE);
    if (options->channels < 0 || options->channels > 4)
        return YOCO_FAIL(error, "%d channels: the limit is 1 to 4", options->channels);
    if (!(options->confidence >= 0 && options->confidence <= 1))
        return YOCO_FAIL(error, "a confidence of %g is not from 0 to 1", options->confidence);
    if (options->model && yoco_path_has_extension(options->model, ".tflite"))
        return YOCO_FAIL(error, "%s: yoco_open takes .safetensors models only", options->model);
    return true;
}

static bool set_up(YocoFrameDetector *self, const YocoOptions *options, YocoError *error) {
    self->options = *options;
    self->options.channels = YOCO_MAX(options->channels, 1);
    self->model =
        options->model ? yoco_model_load(options->model, error) : yoco_shipped_model(error);
    if (!self->model)
        return false;
    self->cpu = (YocoCpu){yoco_pool_create(options->threads ? options->threads : 1, error),
                          .isa = yoco_isa_best()};
    self->front = (YocoNetwork){&self->model->description, .prepare = prepare, .run = run};
    self->detector.network = &self->front;
    self->detector.confidence = options->confidence ? options->confidence : YOCO_DEFAULT_CONFIDENCE;
    return self->cpu.pool && rehearse(self, error);
}

YocoFrameDetector *yoco_open(const YocoOptions *options, char message[YOCO_MESSAGE_SIZE]) {
    YocoError error;
    YocoFrameDetector *self =
        check_options(options, &error) ? yoco_allocate(1, sizeof *self, &error) : NULL;
    if (self && set_up(self, options, &error))
        return self;
    yoco_close(self);
    snprintf(message, YOCO_MESSAGE_SIZE, "%s", error.message);
    return NULL;
}

// ---- Frames ----

YocoFindings yoco_detect_frame(YocoFrameDetector *detector, const uint8_t *pixels, size_t stride,
                               double sun) {
    YocoError error;
    if (!pixels || stride < (size_t)detector->options.width * detector->options.channels)
        return (YocoFindings){.sun = NAN, .problem = "no pixels, or a stride shorter than a row"};
    if (!detect(detector, pixels, stride, sun, &error))
        return (YocoFindings){.sun = NAN, .problem = "out of memory"};
    const YocoDetections *found = &detector->detector.found;
    for (size_t i = 0; i < found->count; i++) {
        YocoDetection item = found->items[i];
        detector->found[i] =
            (YocoFound){item.box.x,
                        item.box.y,
                        item.box.width,
                        item.box.height,
                        item.score,
                        item.class_index,
                        detector->model->description.classes.items[item.class_index]};
    }
    return (YocoFindings){detector->found, found->count, detector->detector.sun, NULL};
}

void yoco_close(YocoFrameDetector *detector) {
    if (!detector)
        return;
    for (Size *size = detector->sizes; size->network; size++)
        size->network->free(size->network);
    yoco_detector_free(&detector->detector);
    yoco_pool_free(detector->cpu.pool);
    yoco_model_free(detector->model);
    free(detector->found);
    free(detector);
}
