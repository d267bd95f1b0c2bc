// Rearranges a convolution's weights into panels, in the order that the kernel reads them.
#include "tpu/runner/program.h"

uint64_t yoco_packed_size(const YocoInt8Step *step, int channels) {
    int rest = channels % YOCO_PANEL;
    uint64_t filters = (uint64_t)(channels - rest) + (rest ? yoco_span(rest) : 0);
    uint64_t steps = step->kind == YOCO_STEP_WINOGRAD ? YOCO_POINTS * yoco_pair_count(step)
                                                      : step->window_height * yoco_row_steps(step);
    return YOCO_DIVIDE_UP(channels, YOCO_PANEL) * (uint64_t)sizeof(YocoPanel) +
           filters * steps * YOCO_DOT;
}

// A filter's weights, as the file has them.
typedef struct {
    const int8_t *first;
    size_t stride, row_length, length;
    int64_t positive, negative; // the sums of those of each sign
} Filter;

static Filter filter_of(const YocoInt8Step *step, int index) {
    bool depthwise = step->kind == YOCO_STEP_CONVOLVE_DEPTHWISE;
    size_t row = (size_t)step->window_width * (depthwise ? 1 : step->input->shape.channels);
    size_t length = row * step->window_height;
    Filter filter = {(const int8_t *)step->weights->data.items + index * (depthwise ? 1 : length),
                     depthwise ? (size_t)step->channels : 1, row, .length = length};
    for (size_t i = 0; i < length; i++) {
        filter.positive += YOCO_MAX(filter.first[i * filter.stride], 0);
        filter.negative += YOCO_MIN(filter.first[i * filter.stride], 0);
    }
    return filter;
}

bool yoco_sums_suit_winograd(const YocoInt8Step *step) {
    for (int i = 0; i < step->channels; i++) {
        Filter filter = filter_of(step, i);
        if (255 * YOCO_MAX(filter.positive, -filter.negative) >= YOCO_WINOGRAD_LIMIT)
            return false;
    }
    return true;
}

// `to` is the filter's place in the panel's first step.
static void pack_filter(const YocoInt8Step *step, Filter filter, int span, int8_t *to) {
    size_t group = step->kind == YOCO_STEP_CONVOLVE_DEPTHWISE ? 1 : YOCO_DOT, at = 0;
    for (int row = 0; row < step->window_height; row++)
        for (size_t first = 0; first < filter.row_length; first += group, to += span * YOCO_DOT)
            for (size_t i = 0; i < YOCO_MIN(group, filter.row_length - first); i++)
                to[i] = filter.first[at++ * filter.stride];
}

// From three weights to six points, times 24; but the last only times 12.
static const int TO_POINTS[YOCO_PATCH_INPUT][3] = {{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4},
                                                   {1, 2, 4}, {1, -2, 4},   {0, 0, 12}};

// For all of a panel's filters at once, in wrapping arithmetic on both halves of a pair.
static void transform_line(uint32_t *restrict to, const int factors[3],
                           const uint32_t *restrict from, size_t step) {
    for (int i = 0; i < YOCO_PANEL; i++)
        to[i] =
            factors[0] * from[i] + factors[1] * from[step + i] + factors[2] * from[2 * step + i];
}

static void pack_winograd(const YocoInt8Step *step, int first, uint32_t *to) {
    enum { SIDE = YOCO_PATCH_INPUT, SIGN = 1 << 15 };
    size_t channels = (size_t)step->input->shape.channels, pairs = yoco_pair_count(step);
    const int8_t *weights = (const int8_t *)step->weights->data.items + first * 9 * channels;
    for (size_t pair = 0; pair < pairs; pair++) {
        uint32_t taps[9 * YOCO_PANEL], rows[3 * SIDE * YOCO_PANEL];
        for (size_t i = 0; i < YOCO_COUNT(taps); i++) {
            const int8_t *from = weights + i * channels + 2 * pair;
            taps[i % 9 * YOCO_PANEL + i / 9] =
                (uint32_t)(from[0] + (2 * pair + 1 < channels ? from[1] * 65536 : 0));
        }
        for (int i = 0; i < 3 * SIDE; i++)
            transform_line(rows + i * YOCO_PANEL, TO_POINTS[i % SIDE],
                           taps + i / SIDE * 3 * YOCO_PANEL, YOCO_PANEL);
        for (int point = 0; point < YOCO_POINTS; point++) {
            uint32_t *line = to + (point * pairs + pair) * YOCO_PANEL;
            transform_line(line, TO_POINTS[point / SIDE], rows + point % SIDE * YOCO_PANEL,
                           SIDE * YOCO_PANEL);
            for (int i = 0; i < YOCO_PANEL; i++) // gives back what the low half borrowed
                line[i] = (line[i] + SIGN) ^ SIGN;
        }
    }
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
        Filter own = filter_of(step, filter);
        if (step->kind != YOCO_STEP_WINOGRAD)
            pack_filter(step, own, span, panel->weights + i * YOCO_DOT);
        int64_t bias = step->bias ? (int32_t)yoco_flat_word(step->bias->data.items, filter) : 0;
        panel->bias[i] = (int32_t)(bias - (step->input->zero - packing->input_offset) *
                                              (own.positive + own.negative));
        panel->is_ordinary &=
            ratio.exponent < 0 && llabs(bias) + 255 * (own.positive - own.negative) < 1 << 30;
    }
    if (step->kind == YOCO_STEP_WINOGRAD)
        pack_winograd(step, first, (void *)panel->weights);
}

void yoco_pack_weights(const YocoProgram *program, YocoInt8Step *step) {
    yoco_parallel_for(program->pool, YOCO_DIVIDE_UP(step->channels, YOCO_PANEL), pack_panel,
                      &(Packing){step, program->kernels->input_offset});
    step->weights = step->bias = NULL;
}
