// A tensor is a dense array of floats with four dimensions, channels last: [N,H,W,C]. The channels
// of a pixel lie side by side, which is what vector instructions and TFLite both want.
// A convolution's weights use the same four slots as [size,size,inputs,filters].
#ifndef YOCO_OPS_TENSOR_H
#define YOCO_OPS_TENSOR_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int batch, height, width, channels;
} YocoShape;

static inline size_t yoco_pixel_count(YocoShape shape) {
    return (size_t)shape.batch * shape.height * shape.width;
}

static inline size_t yoco_element_count(YocoShape shape) {
    return yoco_pixel_count(shape) * shape.channels;
}

static inline bool yoco_same_shape(YocoShape a, YocoShape b) {
    return a.batch == b.batch && a.height == b.height && a.width == b.width &&
           a.channels == b.channels;
}

// The index of a pixel's first channel.
static inline size_t yoco_offset(YocoShape shape, int image, int y, int x) {
    return (((size_t)image * shape.height + y) * shape.width + x) * shape.channels;
}

#endif
