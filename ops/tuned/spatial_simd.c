// Depthwise convolution and max pooling. Channels never mix here, so each has a lane to itself.
#include "ops/tuned/spatial.h"

#include <string.h>

#include "ops/tuned/access.h"

enum { GROUP = 4 }; // neighbouring outputs, whose sums fill each other's waits

typedef struct {
    int first, end;
} Span;

// Along one axis: the input under tap number `tap` of the window of output `position`.
INLINE int under(const YocoSlidingWindow *window, int position, int tap) {
    return position * window->stride + tap - yoco_window_margin(window);
}

// The taps of one output that fall on an input of `length`.
INLINE Span taps_inside(const YocoSlidingWindow *window, int position, int length) {
    int start = under(window, position, 0);
    return (Span){YOCO_MAX(-start, 0), YOCO_MIN(window->size, length - start)};
}

// The output columns for which one tap falls on the input.
INLINE Span columns_inside(const YocoWindowJob *job, int tap) {
    int start = under(&job->window, 0, tap), stride = job->window.stride;
    int before = YOCO_MAX(-start, 0), room = YOCO_MAX(job->window.input.width - start, 0);
    return (Span){YOCO_DIVIDE_UP(before, stride),
                  YOCO_MIN(YOCO_DIVIDE_UP(room, stride), job->output.width)};
}

// The part of one output's window that lies on the image.
typedef struct {
    Span rows, columns;
    size_t input, output; // the index of its first pixel, and of the output
} Patch;

INLINE Patch patch_at(const YocoWindowJob *job, int image, int y, int x) {
    const YocoSlidingWindow *window = &job->window;
    Span rows = taps_inside(window, y, window->input.height);
    Span columns = taps_inside(window, x, window->input.width);
    return (Patch){rows, columns,
                   yoco_offset(window->input, image, under(window, y, rows.first),
                               under(window, x, columns.first)),
                   yoco_offset(job->output, image, y, x)};
}

// ---- Depthwise convolution ----

// `count` outputs side by side, whose windows are cut alike.
INLINE void convolve(const YocoWindowJob *job, const Patch *patch, int count, int channel,
                     int lanes) {
    size_t channels = (size_t)job->output.channels, step = job->window.stride * channels;
    const float *row = job->input + channel;
    Vector sums[GROUP];
    UNROLL
    for (int k = 0; k < count; k++)
        sums[k] = vector_set(0);
    for (int i = patch->rows.first; i < patch->rows.end; i++) {
        size_t at = patch->input + channels * job->window.input.width * (i - patch->rows.first);
        const float *weights = job->weights + channels * job->window.size * i + channel;
        for (int j = patch->columns.first; j < patch->columns.end; j++, at += channels) {
            Vector weight = vector_load_up_to(weights + j * channels, lanes);
            UNROLL
            for (int k = 0; k < count; k++)
                sums[k] = vector_multiply_add(vector_load_up_to(row + at + k * step, lanes), weight,
                                              sums[k]);
        }
    }
    Writing writing = begin_writing(job->writer, NULL, channel, lanes);
    size_t pixel = patch->output / channels;
    UNROLL
    for (int k = 0; k < count; k++)
        write_vector(&writing, (pixel + k) * job->writer->stride, sums[k]);
}

static void depthwise_forward(void *context, size_t row, int worker) {
    (void)worker;
    const YocoWindowJob job = *(const YocoWindowJob *)context;
    int image = (int)(row / job.output.height), y = (int)(row % job.output.height);
    Span whole = {columns_inside(&job, 0).first, columns_inside(&job, job.window.size - 1).end};
    for (int x = 0; x < job.output.width;) {
        Patch patch = patch_at(&job, image, y, x);
        bool grouped = x >= whole.first && x + GROUP <= whole.end;
#define CONVOLVE(channel, lanes)                                                                   \
    (grouped ? convolve(&job, &patch, GROUP, channel, lanes)                                       \
             : convolve(&job, &patch, 1, channel, lanes))
        FOR_EACH_VECTOR(job.output.channels, CONVOLVE);
        x += grouped ? GROUP : 1;
    }
}

// One tap of the window, along one row of the output. Both backward passes are a loop over these.
typedef struct {
    size_t input, output, weight; // indices
    size_t input_step, output_step;
    int count;
} Stripe;

INLINE Stripe stripe_at(const YocoWindowJob *job, int image, int y, int i, int j) {
    const YocoSlidingWindow *window = &job->window;
    Span columns = columns_inside(job, j);
    size_t channels = (size_t)job->output.channels;
    return (Stripe){
        yoco_offset(window->input, image, under(window, y, i), under(window, columns.first, j)),
        yoco_offset(job->output, image, y, columns.first),
        channels * (i * window->size + j),
        channels * window->stride,
        channels,
        columns.end - columns.first};
}

INLINE void spread(const YocoWindowJob *job, Stripe stripe, int channel, int lanes) {
    Vector weight = vector_load_up_to(job->weights + stripe.weight + channel, lanes);
    for (int x = 0; x < stripe.count; x++) {
        const float *from = job->output_gradient + stripe.output + x * stripe.output_step + channel;
        float *to = job->result + stripe.input + x * stripe.input_step + channel;
        vector_store_up_to(to,
                           vector_multiply_add(vector_load_up_to(from, lanes), weight,
                                               vector_load_up_to(to, lanes)),
                           lanes);
    }
}

static void depthwise_backward_input(void *context, size_t row, int worker) {
    (void)worker;
    const YocoWindowJob job = *(const YocoWindowJob *)context;
    const YocoSlidingWindow *window = &job.window;
    int image = (int)(row / window->input.height), input_y = (int)(row % window->input.height);
    for (int i = 0; i < window->size; i++) {
        int distance = input_y - under(window, 0, i), y = distance / window->stride;
        if (distance < 0 || distance % window->stride || y >= job.output.height)
            continue; // no output sees this row through tap row i
        for (int j = 0; j < window->size; j++) {
            Stripe stripe = stripe_at(&job, image, y, i, j);
#define SPREAD(channel, lanes) spread(&job, stripe, channel, lanes)
            FOR_EACH_VECTOR(job.output.channels, SPREAD);
        }
    }
}

INLINE void correlate(const YocoWindowJob *job, Stripe stripe, float *totals, int channel,
                      int lanes) {
    Vector sum = vector_set(0);
    for (int x = 0; x < stripe.count; x++) {
        const float *from = job->output_gradient + stripe.output + x * stripe.output_step + channel;
        const float *input = job->input + stripe.input + x * stripe.input_step + channel;
        sum = vector_multiply_add(vector_load_up_to(from, lanes), vector_load_up_to(input, lanes),
                                  sum);
    }
    float *total = totals + stripe.weight + channel;
    vector_store_up_to(total, vector_add(vector_load_up_to(total, lanes), sum), lanes);
}

static void depthwise_backward_weights(void *context, size_t part, int worker) {
    (void)worker;
    const YocoWindowJob job = *(const YocoWindowJob *)context;
    size_t count = (size_t)job.window.size * job.window.size * job.output.channels;
    float *totals = memset(job.result + part * count, 0, count * sizeof(float));
    YocoRange range = yoco_share((size_t)job.output.batch * job.output.height, job.parts, part);
    for (size_t row = range.first; row < range.first + range.count; row++) {
        int image = (int)(row / job.output.height), y = (int)(row % job.output.height);
        Span rows = taps_inside(&job.window, y, job.window.input.height);
        for (int i = rows.first; i < rows.end; i++)
            for (int j = 0; j < job.window.size; j++) {
                Stripe stripe = stripe_at(&job, image, y, i, j);
#define CORRELATE(channel, lanes) correlate(&job, stripe, totals, channel, lanes)
                FOR_EACH_VECTOR(job.output.channels, CORRELATE);
            }
    }
}

// ---- Max pooling ----

// Also gives where each lane's largest value is, as row * YOCO_MAX_WINDOW + column in the patch.
INLINE Vector largest(const YocoWindowJob *job, const Patch *patch, int channel, int lanes,
                      Vector *place) {
    const float *corner = job->input + patch->input + channel;
    Vector best = vector_load_up_to(corner, lanes);
    *place = vector_set(0);
    for (int i = 0; i < patch->rows.end - patch->rows.first; i++)
        for (int j = 0; j < patch->columns.end - patch->columns.first; j++) {
            Vector value =
                vector_load_up_to(corner + yoco_offset(job->window.input, 0, i, j), lanes);
            *place = vector_if_greater(value, best, vector_set((float)(i * YOCO_MAX_WINDOW + j)),
                                       *place);
            best = vector_max(value, best);
        }
    return best;
}

static void max_pool_forward(void *context, size_t row, int worker) {
    (void)worker;
    const YocoWindowJob job = *(const YocoWindowJob *)context;
    int image = (int)(row / job.output.height), y = (int)(row % job.output.height);
    for (int x = 0; x < job.output.width; x++) {
        Patch patch = patch_at(&job, image, y, x);
        Vector unused;
#define POOL(channel, lanes)                                                                       \
    vector_store_up_to(job.result + patch.output + (channel),                                      \
                       largest(&job, &patch, channel, lanes, &unused), lanes)
        FOR_EACH_VECTOR(job.output.channels, POOL);
    }
}

INLINE void pass_to_largest(const YocoWindowJob *job, const Patch *patch, int channel, int lanes) {
    Vector place;
    float places[LANES];
    largest(job, patch, channel, lanes, &place);
    vector_store(places, place);
    for (int lane = 0; lane < lanes; lane++) {
        int tap = (int)places[lane];
        size_t at = yoco_offset(job->window.input, 0, tap / YOCO_MAX_WINDOW, tap % YOCO_MAX_WINDOW);
        job->result[patch->input + at + channel + lane] +=
            job->output_gradient[patch->output + channel + lane];
    }
}

// Windows overlap, so the work is divided by channel rather than by row.
static void max_pool_backward(void *context, size_t item, int worker) {
    (void)worker;
    const YocoWindowJob job = *(const YocoWindowJob *)context;
    int image = (int)(item / job.parts), first = (int)(item % job.parts) * YOCO_POOLED_CHANNELS;
    int end = YOCO_MIN(first + YOCO_POOLED_CHANNELS, job.output.channels);
    for (int y = 0; y < job.output.height; y++)
        for (int x = 0; x < job.output.width; x++) {
            Patch patch = patch_at(&job, image, y, x);
            for (int channel = first; channel < end; channel += LANES)
                pass_to_largest(&job, &patch, channel, YOCO_MIN(end - channel, LANES));
        }
}

const YocoWindowKernels YOCO_SIMD_NAME(yoco_window_kernels) = {
    depthwise_forward, max_pool_forward, depthwise_backward_input, depthwise_backward_weights,
    max_pool_backward};
