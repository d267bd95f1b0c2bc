// Shares a copy among the threads, in parts that the shape alone decides, so that its sums do not
// depend on them. The arithmetic is in tuned/access.h.
#include "ops/pixels.h"

#include <string.h>

#include "ops/tuned/pixels.h"

enum { MOST_PARTS = 128, LEAST_FLOATS_A_PART = 4096 };

typedef struct {
    const YocoPixelKernels *kernels;
    const YocoReader *from;
    const YocoWriter *to;
    size_t pixels, parts;
    int channels;
    float *partial_sums;
} Copy;

static void copy_part(void *context, size_t part, int worker) {
    (void)worker;
    const Copy *copy = context;
    YocoRange range = yoco_share(copy->pixels, copy->parts, part);
    copy->kernels->copy(copy->from, range.first, copy->to, range.first, range.count, copy->channels,
                        yoco_partial_sums_begin(copy->to, copy->partial_sums,
                                                yoco_partial_sums_size(copy->channels), part,
                                                copy->channels));
}

void yoco_copy(const YocoCpu *cpu, YocoShape shape, const YocoReader *from, const YocoWriter *to,
               float *scratch) {
    size_t parts = YOCO_CLAMP(yoco_element_count(shape) / LEAST_FLOATS_A_PART, 1, MOST_PARTS);
    Copy copy = {YOCO_SIMD_PICK(yoco_isa_for(cpu, shape.channels), yoco_pixel_kernels),
                 from,
                 to,
                 yoco_pixel_count(shape),
                 parts,
                 shape.channels,
                 scratch};
    yoco_parallel_for(cpu->pool, parts, copy_part, &copy);
    copy.kernels->add_partial_sums(to, scratch, shape.channels, parts);
}

size_t yoco_copy_scratch(int channels) {
    return MOST_PARTS * yoco_partial_sums_size(channels);
}

float *yoco_partial_sums_begin(const YocoWriter *writer, float *all, size_t part_size, size_t part,
                               int channels) {
    return writer->sums
               ? memset(all + part * part_size, 0, yoco_partial_sums_size(channels) * sizeof(float))
               : NULL;
}
