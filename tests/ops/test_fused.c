// Readers and writers, alone and around a convolution, against ops/pixels.h's formulas in double
// precision. Every instruction set and thread count must give the same bits.
#include "ops/convolution.h"
#include "tests/check.h"

enum { PLAIN, NORMALISING, DIFFERENTIATING };
enum { BIAS = 1, ADDEND = 2, ACCUMULATES = 4, SUMS = 8, GRADIENT_SUMS = 16 };

static YocoRandom generator;
static float *owned[64];
static size_t owned_count;

// Random floats that last until forget_all().
static float *noise(size_t count) {
    REQUIRE(owned_count < YOCO_COUNT(owned));
    return owned[owned_count++] = random_floats(&generator, count);
}

static void forget_all(void) {
    while (owned_count)
        free(owned[--owned_count]);
}

// NaN throughout, so that reading what was never written shows.
static float *poisoned(size_t count) {
    float *values = yoco_allocate_aligned(count, sizeof(float), &error);
    REQUIRE(values);
    return memset(values, 0xff, count * sizeof(float));
}

static YocoReader random_reader(YocoShape shape, int gap, int mode) {
    size_t count = yoco_pixel_count(shape) * (shape.channels + gap);
    YocoReader reader = yoco_reader(noise(count), shape.channels + gap);
    if (mode >= NORMALISING) {
        reader.scale = noise((size_t)shape.channels);
        reader.shift = noise((size_t)shape.channels);
        reader.slope = gap % 2 ? 0 : 0.1f;
    }
    if (mode == DIFFERENTIATING) {
        reader.gradient = noise(count);
        reader.tilt = noise((size_t)shape.channels);
        reader.offset = noise((size_t)shape.channels);
    }
    return reader;
}

static double slope_at(const YocoReader *reader, size_t at, int c) {
    return (double)reader->scale[c] * reader->data[at] + reader->shift[c] > 0 ? 1 : reader->slope;
}

// What the reader gives, as a dense tensor.
static float *read_naively(const YocoReader *reader, YocoShape shape) {
    float *values = noise(yoco_element_count(shape)), *to = values;
    for (size_t pixel = 0; pixel < yoco_pixel_count(shape); pixel++)
        for (int c = 0; c < shape.channels; c++) {
            size_t at = pixel * reader->stride + c;
            double z = reader->data[at];
            if (reader->gradient)
                z = reader->scale[c] * slope_at(reader, at, c) * reader->gradient[at] +
                    reader->tilt[c] * z + reader->offset[c];
            else if (reader->scale)
                z = slope_at(reader, at, c) * (reader->scale[c] * z + reader->shift[c]);
            *to++ = (float)z;
        }
    return values;
}

// A writer, with what its memory holds before, what it should hold after, and what it first did.
typedef struct {
    YocoWriter writer;
    YocoReader gradient_of;
    int channels;
    size_t count;
    float *before, *expected, *expected_sums, *first;
    double sums[2 * 8192];
    uint64_t first_sums;
} Target;

static void expect(Target *target, YocoShape shape, const float *values) {
    const YocoWriter *writer = &target->writer;
    double *sums = memset(target->sums, 0, sizeof target->sums);
    memcpy(target->expected, target->before, target->count * sizeof(float));
    for (size_t pixel = 0; pixel < yoco_pixel_count(shape); pixel++)
        for (int c = 0; c < shape.channels; c++) {
            size_t at = pixel * writer->stride + c;
            double v = (double)*values++ + (writer->bias ? writer->bias[c] : 0);
            v = (v > 0 ? v : v * writer->slope) + (writer->addend ? writer->addend[at] : 0);
            target->expected[at] = (float)v;
            double g = writer->gradient_of ? v * slope_at(writer->gradient_of, at, c) : v;
            sums[c] += g;
            sums[shape.channels + c] +=
                g * (writer->gradient_of ? writer->gradient_of->data[at] : v);
        }
    for (int i = 0; i < 2 * shape.channels; i++)
        target->expected_sums[i] = (float)sums[i];
}

// The gaps between pixels hold noise that must survive.
static void aim(Target *target, YocoShape shape, int gap, int features, const float *values) {
    target->channels = shape.channels;
    target->count = yoco_pixel_count(shape) * (shape.channels + gap);
    target->before = noise(target->count);
    target->expected = noise(target->count);
    target->expected_sums = noise(2 * (size_t)shape.channels);
    target->first = NULL;
    YocoWriter *writer = &target->writer;
    *writer = yoco_writer(noise(target->count), shape.channels + gap);
    memcpy(writer->data, target->before, target->count * sizeof(float));
    if (features & BIAS) {
        writer->bias = noise((size_t)shape.channels);
        writer->slope = gap % 2 ? 0.1f : 0;
    }
    if (features & (ADDEND | ACCUMULATES))
        writer->addend = features & ACCUMULATES ? writer->data : noise(target->count);
    if (features & (SUMS | GRADIENT_SUMS))
        writer->sums = target->sums;
    if (features & GRADIENT_SUMS) {
        target->gradient_of = random_reader(shape, gap, NORMALISING);
        writer->gradient_of = &target->gradient_of;
    }
    expect(target, shape, values);
}

// Checks what was written, and gets ready for the next run.
static void verify(Target *target, double tolerance) {
    const YocoWriter *writer = &target->writer;
    size_t bytes = target->count * sizeof(float), sum_count = 2 * (size_t)target->channels;
    uint64_t digest = writer->sums ? yoco_hash(0, writer->sums, sum_count * sizeof(double)) : 0;
    if (!target->first) {
        target->first = memcpy(noise(target->count), writer->data, bytes);
        target->first_sums = digest;
        CHECK_NEAR(relative_error(writer->data, target->expected, target->count), 0, tolerance);
        float *sums = noise(sum_count);
        for (size_t i = 0; writer->sums && i < sum_count; i++)
            sums[i] = (float)writer->sums[i];
        if (writer->sums)
            CHECK_NEAR(relative_error(sums, target->expected_sums, sum_count), 0, 10 * tolerance);
    }
    CHECK(memcmp((void *)target->first, (void *)writer->data, bytes) == 0);
    CHECK(digest == target->first_sums);
    memcpy(writer->data, target->before, bytes);
    memset(target->sums, 0xff, sum_count * sizeof(double));
}

static YocoCpu cpus[YOCO_ISA_COUNT];
static int cpu_count;
static Target output, input_gradient, weight_gradient;

static void copies_follow_the_formulas(void) {
    for (int i = 0; i < 96; i++) {
        YocoShape shape = {1 + i % 2, 1 + i % 7, i % 10 ? 1 + i % 5 : 97, 1 + i * 7 % 71};
        YocoReader reader = random_reader(shape, i % 4, i % 3);
        aim(&output, shape, i % 5, i / 3, read_naively(&reader, shape));
        for (const YocoCpu *cpu = cpus; cpu < cpus + cpu_count; cpu++) {
            float *scratch = poisoned(yoco_copy_scratch(shape.channels));
            yoco_copy(cpu, shape, &reader, &output.writer, scratch);
            verify(&output, 1e-6);
            free(scratch);
        }
        forget_all();
    }
}

static void check_forward(const YocoConvolution *layer, int variant) {
    YocoShape shape = yoco_convolution_output(layer);
    size_t count = (size_t)layer->size * layer->size * layer->input.channels * layer->filters;
    YocoReader input = random_reader(layer->input, variant % 3, variant % 5 ? NORMALISING : PLAIN);
    float *weights = noise(count), *sums = noise(yoco_element_count(shape));
    float *scale = noise((size_t)layer->filters);
    yoco_convolution_naive_forward(layer, read_naively(&input, layer->input), weights, sums);
    for (size_t i = 0; i < yoco_element_count(shape); i++)
        sums[i] *= scale[i % layer->filters];
    static const int features[] = {SUMS, BIAS | ADDEND, BIAS, BIAS | ADDEND | SUMS};
    aim(&output, shape, variant % 7, features[variant % 4], sums);
    for (const YocoCpu *cpu = cpus; cpu < cpus + cpu_count; cpu++) {
        YocoConvolutionNeeds needs = yoco_convolution_needs(cpu, layer, false);
        float *packed = poisoned(needs.packed), *scratch = poisoned(needs.scratch);
        yoco_convolution_pack(cpu, layer, weights, scale, packed);
        yoco_convolution_forward(cpu, layer, &input, packed, &output.writer, scratch);
        verify(&output, 2e-5);
        free(packed);
        free(scratch);
    }
    forget_all();
}

static void check_backward(const YocoConvolution *layer, int variant) {
    YocoShape in = layer->input, out = yoco_convolution_output(layer);
    YocoShape kernel = {layer->size, layer->size, in.channels, layer->filters};
    YocoReader input = random_reader(in, variant % 3, variant % 5 ? NORMALISING : PLAIN);
    YocoReader gradient =
        random_reader(out, variant % 2, variant % 7 < 5 ? DIFFERENTIATING : PLAIN);
    float *weights = noise(yoco_element_count(kernel));
    float *to_weights = noise(yoco_element_count(kernel)),
          *to_input = noise(yoco_element_count(in));
    yoco_convolution_naive_backward(layer, read_naively(&input, in), weights,
                                    read_naively(&gradient, out), to_input, to_weights);
    static const int features[] = {ACCUMULATES | GRADIENT_SUMS, GRADIENT_SUMS, ACCUMULATES, 0};
    aim(&input_gradient, in, variant % 3, features[variant % 4], to_input);
    aim(&weight_gradient, kernel, 0, ACCUMULATES, to_weights);
    for (const YocoCpu *cpu = cpus; cpu < cpus + cpu_count; cpu++) {
        float *scratch = poisoned(yoco_convolution_needs(cpu, layer, true).scratch);
        bool apart = variant % 3 == 2; // as for a first layer, and for a frozen one
        yoco_convolution_backward(cpu, layer, &input, weights, &gradient, &input_gradient.writer,
                                  apart ? NULL : weight_gradient.writer.data, scratch);
        if (apart)
            yoco_convolution_backward(cpu, layer, &input, weights, &gradient, NULL,
                                      weight_gradient.writer.data, scratch);
        verify(&input_gradient, 2e-5);
        verify(&weight_gradient, 2e-5);
        free(scratch);
    }
    forget_all();
}

static void small_convolutions_read_and_write_alike(void) {
    for (int i = 0; i < 48; i++) {
        YocoConvolution layer = {{1 + i % 3, 1 + i * 5 % 19, 1 + i * 7 % 17, 1 + i * 11 % 37},
                                 1 + i * 13 % 41,
                                 i % 2 ? 3 : 1,
                                 1 + i / 2 % 2};
        check_forward(&layer, i / 4);
        check_backward(&layer, i / 4);
    }
}

// Too many weights to stay in a core's cache, and too many tiles for one chunk: see layout.c.
static void wide_convolutions_of_several_chunks_too(void) {
    static const YocoConvolution layers[] = {{{2, 41, 39, 3}, 1001, 3, 1},
                                             {{1, 25, 25, 6001}, 17, 1, 1}};
    for (size_t i = 0; i < YOCO_COUNT(layers); i++) {
        check_forward(&layers[i], 4);
        check_backward(&layers[i], 4);
    }
}

int main(void) {
    for (YocoIsa isa = 0; isa < YOCO_ISA_COUNT; isa++)
        if (yoco_isa_supported(isa))
            cpus[cpu_count++] = (YocoCpu){yoco_pool_create(1 + (int)isa, &error), isa, YOCO_FP32};
    RUN(copies_follow_the_formulas);
    RUN(small_convolutions_read_and_write_alike);
    RUN(wide_convolutions_of_several_chunks_too);
    while (cpu_count)
        yoco_pool_free(cpus[--cpu_count].pool);
}
