// Convolution as it is defined: the lesson, and the tests' oracle for the tuned kernels.
#include "ops/convolution.h"

// The input pixel that tap (i, j) reads for output pixel (y, x), or NULL in the padding.
static const float *tapped(const YocoConvolution *layer, const float *input, int image, int y,
                           int x, int tap) {
    int row = y * layer->stride + tap / layer->size - layer->size / 2;
    int column = x * layer->stride + tap % layer->size - layer->size / 2;
    if (row < 0 || row >= layer->input.height || column < 0 || column >= layer->input.width)
        return NULL;
    return input + yoco_offset(layer->input, image, row, column);
}

void yoco_convolution_naive_forward(const YocoConvolution *layer, const float *input,
                                    const float *weights, float *output) {
    YocoShape out = yoco_convolution_output(layer);
    size_t channels = (size_t)layer->input.channels;
    for (int n = 0; n < out.batch; n++)
        for (int y = 0; y < out.height; y++)
            for (int x = 0; x < out.width; x++)
                for (int f = 0; f < layer->filters; f++) {
                    double sum = 0;
                    for (int tap = 0; tap < layer->size * layer->size; tap++) {
                        const float *pixel = tapped(layer, input, n, y, x, tap);
                        for (size_t c = 0; pixel && c < channels; c++)
                            sum += (double)pixel[c] *
                                   weights[(tap * channels + c) * layer->filters + f];
                    }
                    *output++ = (float)sum;
                }
}

// An input value's gradient: over the outputs that read it, their gradient times the weight used.
static double input_gradient_at(const YocoConvolution *layer, const float *weights,
                                const float *output_gradient, int n, int row, int column, int c) {
    YocoShape out = yoco_convolution_output(layer);
    double sum = 0;
    for (int tap = 0; tap < layer->size * layer->size; tap++) {
        int y = row - tap / layer->size + layer->size / 2;
        int x = column - tap % layer->size + layer->size / 2;
        if (y < 0 || x < 0 || y % layer->stride || x % layer->stride ||
            y / layer->stride >= out.height || x / layer->stride >= out.width)
            continue;
        size_t pixel = yoco_offset(out, n, y / layer->stride, x / layer->stride);
        for (int f = 0; f < layer->filters; f++)
            sum += (double)output_gradient[pixel + f] *
                   weights[((size_t)tap * layer->input.channels + c) * layer->filters + f];
    }
    return sum;
}

// A weight's gradient: over all outputs of its filter, their gradient times the input it met.
static double weight_gradient_at(const YocoConvolution *layer, const float *input,
                                 const float *output_gradient, int tap, int c, int f) {
    YocoShape out = yoco_convolution_output(layer);
    double sum = 0;
    for (int n = 0; n < out.batch; n++)
        for (int y = 0; y < out.height; y++)
            for (int x = 0; x < out.width; x++) {
                const float *pixel = tapped(layer, input, n, y, x, tap);
                if (pixel)
                    sum += (double)pixel[c] * output_gradient[yoco_offset(out, n, y, x) + f];
            }
    return sum;
}

void yoco_convolution_naive_backward(const YocoConvolution *layer, const float *input,
                                     const float *weights, const float *output_gradient,
                                     float *input_gradient, float *weight_gradient) {
    YocoShape in = layer->input;
    for (int n = 0; n < in.batch; n++)
        for (int y = 0; y < in.height; y++)
            for (int x = 0; x < in.width; x++)
                for (int c = 0; c < in.channels; c++)
                    *input_gradient++ =
                        (float)input_gradient_at(layer, weights, output_gradient, n, y, x, c);
    for (int tap = 0; tap < layer->size * layer->size; tap++)
        for (int c = 0; c < in.channels; c++)
            for (int f = 0; f < layer->filters; f++)
                *weight_gradient++ =
                    (float)weight_gradient_at(layer, input, output_gradient, tap, c, f);
}
