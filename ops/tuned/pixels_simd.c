// Moving pixels from a reader to a writer: all of batch norm, activation, add and concat.
#include "ops/tuned/access.h"

INLINE void copy_vector(const YocoReader *from, size_t from_pixel, ReadMode mode,
                        const YocoWriter *to, size_t to_pixel, size_t count, float *partial_sums,
                        int channel, int lanes) {
    Reading reading = begin_reading(from, mode, channel, lanes);
    Writing writing = begin_writing(to, partial_sums, channel, lanes);
    size_t from_stride = from->stride, to_stride = to->stride;
    for (size_t i = 0; i < count; i++) {
        prefetch_vector(&reading, mode, (from_pixel + i + BLOCK_PIXELS) * from_stride);
        prefetch_for_writing(&writing, (to_pixel + i + BLOCK_PIXELS) * to_stride);
        write_vector(&writing, (to_pixel + i) * to_stride,
                     read_vector(&reading, mode, (from_pixel + i) * from_stride));
    }
    end_writing(&writing);
}

INLINE void copy_in_mode(YocoReader from, size_t from_pixel, ReadMode mode, YocoWriter to,
                         size_t to_pixel, size_t count, int channels, float *partial_sums) {
    for (size_t done = 0; done < count; done += BLOCK_PIXELS) {
#define COPY(channel, lanes)                                                                       \
    copy_vector(&from, from_pixel + done, mode, &to, to_pixel + done,                              \
                YOCO_MIN(BLOCK_PIXELS, count - done), partial_sums, channel, lanes)
        FOR_EACH_VECTOR(channels, COPY);
    }
}

static void copy(const YocoReader *from, size_t from_pixel, const YocoWriter *to, size_t to_pixel,
                 size_t count, int channels, float *partial_sums) {
#define COPY_IN(mode)                                                                              \
    copy_in_mode(*from, from_pixel, mode, *to, to_pixel, count, channels, partial_sums)
    WITH_READ_MODE(from, COPY_IN);
}

static void add_partial_sums(const YocoWriter *writer, const float *all, int channels,
                             size_t parts) {
    size_t part_size = yoco_partial_sums_size(channels);
    for (int first = 0; writer->sums && first < channels; first += YOCO_WIDEST_VECTOR) {
        double totals[2 * YOCO_WIDEST_VECTOR] = {0};
        for (size_t part = 0; part < parts; part++)
            for (int i = 0; i < 2 * YOCO_WIDEST_VECTOR; i++)
                totals[i] += all[part * part_size + yoco_partial_sum_of(first) + i];
        for (int i = 0; i < YOCO_WIDEST_VECTOR && first + i < channels; i++) {
            writer->sums[first + i] = totals[i];
            writer->sums[channels + first + i] = totals[YOCO_WIDEST_VECTOR + i];
        }
    }
}

static void add_rows(const float *rows, size_t row_count, size_t stride, float *total,
                     size_t count) {
    for (size_t i = 0; i < count; i += LANES) {
        ptrdiff_t left = (ptrdiff_t)(count - i);
        Vector sum = vector_set(0);
        for (size_t row = 0; row < row_count; row++)
            sum = vector_add(sum, vector_load_up_to(rows + row * stride + i, left));
        vector_store_up_to(total + i, vector_add(vector_load_up_to(total + i, left), sum), left);
    }
}

const YocoPixelKernels YOCO_SIMD_NAME(yoco_pixel_kernels) = {copy, add_partial_sums, add_rows};
