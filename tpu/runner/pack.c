// Rearranges a convolution's weights into panels, in the order that the kernel reads them.
#include "tpu/runner/program.h"

uint64_t yoco_packed_size(const YocoInt8Step *step, int channels) {
    int rest = channels % YOCO_PANEL;
    uint64_t filters = (uint64_t)(channels - rest) + (rest ? yoco_span(rest) : 0);
    return YOCO_DIVIDE_UP(channels, YOCO_PANEL) * (uint64_t)sizeof(YocoPanel) +
           filters * step->window_height * yoco_row_steps(step) * YOCO_DOT;
}

typedef struct {
    int64_t sum, magnitude; // of a filter's weights, and of their absolute values
} Totals;

// `to` is the filter's place in the panel's first step.
static Totals pack_filter(const YocoInt8Step *step, int filter, int span, int8_t *to) {
    bool depthwise = step->kind == YOCO_STEP_CONVOLVE_DEPTHWISE;
    size_t stride = depthwise ? (size_t)step->channels : 1, group = depthwise ? 1 : YOCO_DOT;
    size_t length = (size_t)step->window_width * (depthwise ? 1 : step->input->shape.channels);
    const int8_t *from = (const int8_t *)step->weights->data.items;
    size_t at = filter * (depthwise ? 1 : length * step->window_height);
    Totals totals = {0};
    for (int row = 0; row < step->window_height; row++)
        for (size_t first = 0; first < length; first += group, to += span * YOCO_DOT)
            for (size_t i = 0; i < YOCO_MIN(group, length - first); i++, at += stride) {
                to[i] = from[at];
                totals.sum += from[at];
                totals.magnitude += abs(from[at]);
            }
    return totals;
}

typedef struct {
    const YocoInt8Step *step;
    int input_offset;
} Packing;

// The sum of weight * (byte - zero) is that of weight * byte, less a constant that joins the bias.
static void pack_panel(void *context, size_t index, int worker) {
    (void)worker;
    const Packing *packing = context;
    const YocoInt8Step *step = packing->step;
    int first = (int)index * YOCO_PANEL, filters = YOCO_MIN(step->channels - first, YOCO_PANEL);
    int span = yoco_span(filters);
    YocoPanel *panel = (void *)(step->panels + yoco_packed_size(step, first));
    memset(panel, 0, yoco_packed_size(step, filters));
    panel->is_ordinary = true;
    for (int i = 0; i < YOCO_PANEL; i++) {
        int filter = first + YOCO_MIN(i % span, filters - 1);
        double scale = (double)step->input->scale * yoco_tflite_scale(step->weights, filter);
        YocoRatio ratio = yoco_ratio(scale / step->output_scale);
        panel->fractions[i] = ratio.fraction;
        panel->shifts[i] = -ratio.exponent;
        if (i >= filters)
            continue;
        Totals totals = pack_filter(step, filter, span, panel->weights + i * YOCO_DOT);
        int64_t bias = step->bias ? (int32_t)yoco_flat_word(step->bias->data.items, filter) : 0;
        panel->bias[i] = (int32_t)(bias - (step->input->zero - packing->input_offset) * totals.sum);
        panel->is_ordinary &= ratio.exponent < 0 && llabs(bias) + 255 * totals.magnitude < 1 << 30;
    }
}

void yoco_pack_weights(const YocoProgram *program, YocoInt8Step *step) {
    yoco_parallel_for(program->pool, YOCO_DIVIDE_UP(step->channels, YOCO_PANEL), pack_panel,
                      &(Packing){step, program->kernels->input_offset});
    step->weights = step->bias = NULL;
}
