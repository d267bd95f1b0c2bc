// YocoReader and YocoWriter for one vector of channels, inlined into the kernels that use them.
// `lanes` says how many of the vector's channels exist.
#ifndef YOCO_OPS_ACCESS_H
#define YOCO_OPS_ACCESS_H

#include "ops/simd/vector.h"
#include "ops/tuned/pixels.h"

// Runs `action(channel, lanes)` over all channels. Whole vectors get a copy of the code in which
// `lanes` is a constant.
#define FOR_EACH_VECTOR(channels, action)                                                          \
    do {                                                                                           \
        int first_channel = 0;                                                                     \
        for (; first_channel + LANES <= (channels); first_channel += LANES)                        \
            action(first_channel, LANES);                                                          \
        if (first_channel < (channels))                                                            \
            action(first_channel, ((channels)-first_channel) % LANES);                             \
    } while (0)

// Within a block of pixels, one vector of channels keeps its constants and its sums in registers.
enum { BLOCK_PIXELS = 16 };

INLINE Vector load_if_present(const float *values, int channel, int lanes) {
    return values ? vector_load_up_to(values + channel, lanes) : vector_set(0);
}

INLINE Vector leaky(Vector value, Vector slope) {
    return vector_max(value, vector_multiply(value, slope));
}

typedef enum { READ_PLAIN, READ_ACTIVATED, READ_GRADIENT } ReadMode;

typedef struct {
    const float *data, *gradient;
    int lanes;
    Vector scale, shift, slope, tilt, offset;
} Reading;

INLINE ReadMode read_mode(const YocoReader *reader) {
    return reader->gradient ? READ_GRADIENT : reader->scale ? READ_ACTIVATED : READ_PLAIN;
}

// Runs `action(mode)` with the reader's mode as a constant.
#define WITH_READ_MODE(reader, action)                                                             \
    ((reader)->gradient ? action(READ_GRADIENT)                                                    \
     : (reader)->scale  ? action(READ_ACTIVATED)                                                   \
                        : action(READ_PLAIN))

INLINE Reading begin_reading(const YocoReader *reader, ReadMode mode, int channel, int lanes) {
    Reading reading = {.data = reader->data + channel, .lanes = lanes};
    if (mode != READ_PLAIN) {
        reading.scale = vector_load_up_to(reader->scale + channel, lanes);
        reading.shift = vector_load_up_to(reader->shift + channel, lanes);
        reading.slope = vector_set(reader->slope);
    }
    if (mode == READ_GRADIENT) {
        reading.gradient = reader->gradient + channel;
        reading.tilt = vector_load_up_to(reader->tilt + channel, lanes);
        reading.offset = vector_load_up_to(reader->offset + channel, lanes);
    }
    return reading;
}

// The gradient that passes back through leaky(scale * z + shift).
INLINE Vector through_leaky(const Reading *reading, Vector z, Vector gradient) {
    return vector_if_greater(vector_multiply_add(z, reading->scale, reading->shift), vector_set(0),
                             gradient, vector_multiply(gradient, reading->slope));
}

INLINE Vector read_vector(const Reading *reading, ReadMode mode, size_t index) {
    Vector z = vector_load_up_to(reading->data + index, reading->lanes);
    if (mode == READ_PLAIN)
        return z;
    if (mode == READ_ACTIVATED)
        return leaky(vector_multiply_add(z, reading->scale, reading->shift), reading->slope);
    Vector g =
        through_leaky(reading, z, vector_load_up_to(reading->gradient + index, reading->lanes));
    return vector_multiply_add(g, reading->scale,
                               vector_multiply_add(z, reading->tilt, reading->offset));
}

INLINE void prefetch_vector(const Reading *reading, ReadMode mode, size_t index) {
    PREFETCH(reading->data, index);
    if (mode == READ_GRADIENT)
        PREFETCH(reading->gradient, index);
}

typedef struct {
    float *data;
    const float *addend;
    int lanes;
    bool activates;
    Vector bias, slope;
    float *partial_sums;
    Reading activated; // the tensor whose gradient is being written, if any
    Vector sum, product_sum;
} Writing;

INLINE Writing begin_writing(const YocoWriter *writer, float *partial_sums, int channel,
                             int lanes) {
    Writing writing = {.data = writer->data ? writer->data + channel : NULL,
                       .addend = writer->addend ? writer->addend + channel : NULL,
                       .lanes = lanes,
                       .activates = writer->bias || writer->slope != 1,
                       .bias = load_if_present(writer->bias, channel, lanes),
                       .slope = vector_set(writer->slope),
                       .partial_sums =
                           partial_sums ? partial_sums + yoco_partial_sum_of(channel) : NULL};
    if (writer->gradient_of)
        writing.activated = begin_reading(writer->gradient_of, READ_ACTIVATED, channel, lanes);
    return writing;
}

INLINE void write_vector(Writing *writing, size_t index, Vector value) {
    if (writing->activates)
        value = leaky(vector_add(value, writing->bias), writing->slope);
    if (writing->addend)
        value = vector_add(value, vector_load_up_to(writing->addend + index, writing->lanes));
    if (writing->data)
        vector_store_up_to(writing->data + index, value, writing->lanes);
    if (!writing->partial_sums)
        return;
    Vector factor = value;
    if (writing->activated.data) {
        factor = vector_load_up_to(writing->activated.data + index, writing->lanes);
        value = through_leaky(&writing->activated, factor, value);
    }
    writing->sum = vector_add(writing->sum, value);
    writing->product_sum = vector_multiply_add(value, factor, writing->product_sum);
}

INLINE void prefetch_for_writing(const Writing *writing, size_t index) {
    if (writing->data)
        PREFETCH_TO_WRITE(writing->data, index);
    if (writing->addend)
        PREFETCH(writing->addend, index);
    if (writing->activated.data)
        PREFETCH(writing->activated.data, index);
}

INLINE void end_writing(const Writing *writing) {
    float *sums = writing->partial_sums;
    if (sums) {
        vector_store(sums, vector_add(vector_load(sums), writing->sum));
        sums += YOCO_WIDEST_VECTOR;
        vector_store(sums, vector_add(vector_load(sums), writing->product_sum));
    }
}

#endif
