// A convolution's constants in integers. Each filter's weights run from -127 to 127 on a scale of
// their own, and its bias is a 32-bit number on that scale times the input's.
#include "tpu/quantiser/statistics.h"

// A filter that has all but died may have a bias far above its weights.
static const double MOST_BIAS = 1 << 24, LEAST_SCALE = 1e-12;

typedef struct {
    const float *values; // [taps, inputs, filters]
    size_t taps, inputs, filters;
    bool depthwise;
    const double *input_sums; // [C], over `pixels_seen`
    double pixels_seen, input_scale;
} Layer;

// Batch norm is output * gain + offset, so the gain goes into the weights.
typedef struct {
    double gain, offset;
} Folded;

static Folded fold(const YocoNode *convolution, const YocoNode *norm, size_t filter) {
    enum { BIAS = 2, SCALE = 1, SHIFT, MEAN, VARIANCE };
    const YocoNode *bias = convolution->inputs[BIAS];
    Folded folded = {1, bias ? bias->parameter->values[filter] : 0};
    if (!norm)
        return folded;
    double of[VARIANCE + 1];
    for (int i = SCALE; i <= VARIANCE; i++)
        of[i] = norm->inputs[i]->parameter->values[filter];
    folded.gain = of[SCALE] / sqrt(of[VARIANCE] + norm->settings.epsilon);
    folded.offset = (folded.offset - of[MEAN]) * folded.gain + of[SHIFT];
    return folded;
}

static float filter_scale(const Layer *layer, size_t filter, Folded folded) {
    float largest = 0;
    for (size_t i = 0; i < layer->taps * layer->inputs; i++)
        largest = fmaxf(largest, fabsf(layer->values[i * layer->filters + filter]));
    double for_bias = fabs(folded.offset) / layer->input_scale / MOST_BIAS;
    return (float)fmax(fmax(largest * fabs(folded.gain) / INT8_MAX, for_bias), LEAST_SCALE);
}

static double round_within(double value, double limit) {
    return round(fmax(fmin(value, limit), -limit));
}

// Writes the filter's weights in TFLite's order, and returns its bias. Rounding the weights moves
// the output's mean, by each error times its input's mean; the bias moves it back.
static int32_t round_filter(const Layer *layer, size_t filter, Folded folded, double scale,
                            int8_t *weights) {
    size_t length = layer->taps * layer->inputs;
    double drift = 0;
    for (size_t input = 0; input < layer->inputs; input++) {
        double mean = layer->input_sums[layer->depthwise ? filter : input] / layer->pixels_seen;
        for (size_t i = input; i < length; i += layer->inputs) {
            double exact = layer->values[i * layer->filters + filter] * folded.gain / scale;
            double rounded = round_within(exact, INT8_MAX);
            weights[layer->depthwise ? i * layer->filters + filter : filter * length + i] =
                (int8_t)rounded;
            drift += (rounded - exact) * mean;
        }
    }
    return (int32_t)round_within((folded.offset / scale - drift) / layer->input_scale, INT32_MAX);
}

bool yoco_quantise_weights(const YocoQuantiser *quantiser, const YocoNode *convolution,
                           const YocoNode *norm, float input_scale, YocoTflite *result,
                           YocoTfliteTensor *weights, YocoTfliteTensor *bias, YocoError *error) {
    const YocoNode *input = convolution->inputs[0];
    const YocoParameter *parameter = convolution->inputs[1]->parameter;
    int size = parameter->shape.height, filters = parameter->shape.channels;
    size_t count = yoco_element_count(parameter->shape);
    size_t pixels = yoco_pixel_count(yoco_quantised_shape(quantiser, input));
    Layer layer = {parameter->values,
                   (size_t)size * size,
                   parameter->shape.width,
                   filters,
                   convolution->op == &yoco_depthwise_op,
                   quantiser->nodes[input->index].channel_sums,
                   (double)pixels * (double)quantiser->inputs_seen,
                   input_scale};
    uint8_t *bytes = yoco_tflite_allocate(result, count + 4 * layer.filters, error);
    float *scales = bytes ? yoco_allocate(2 * layer.filters, sizeof(float), error) : NULL;
    if (!scales)
        return false;
    for (size_t filter = 0; filter < layer.filters; filter++) {
        Folded folded = fold(convolution, norm, filter);
        float scale = scales[filter] = filter_scale(&layer, filter, folded);
        scales[layer.filters + filter] = scale * input_scale;
        int32_t offset = round_filter(&layer, filter, folded, scale, (int8_t *)bytes);
        yoco_flat_set_word(bytes + count, filter, (uint32_t)offset);
    }
    *weights = (YocoTfliteTensor){
        .type = YOCO_TFLITE_INT8,
        .rank = 4,
        .shape = {layer.depthwise ? 1 : filters, size, size, input->shape.channels},
        .data = {bytes, count},
        .scale_axis = layer.depthwise ? 3 : 0};
    *bias = (YocoTfliteTensor){.type = YOCO_TFLITE_INT32,
                               .rank = 1,
                               .shape = {filters},
                               .data = {bytes + count, 4 * layer.filters}};
    bool ok = yoco_tflite_set_scales(result, weights, scales, layer.filters, 0, error) &&
              yoco_tflite_set_scales(result, bias, scales + filters, layer.filters, 0, error);
    free(scales);
    return ok;
}
