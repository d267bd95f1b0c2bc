// The small kernels against loops in double precision, with the same bits on every instruction set.
#include "ops/layers.h"
#include "tests/check.h"

// A kernel changes `to` in place, and so does its definition, in `exact`.
typedef struct {
    YocoShape shape;
    size_t count; // of the shape's elements
    const float *from;
    float *to;
    double *exact;
} Case;

enum { FACTOR = 3, ROOM = FACTOR * FACTOR + 1 }; // for the largest output, and a guard behind it

static void check_shape(YocoShape shape, void (*kernel)(const YocoCpu *, const Case *),
                        void (*definition)(const Case *)) {
    YocoRandom random = yoco_random(1, 0, 0);
    size_t count = yoco_element_count(shape), room = ROOM * count;
    float *from = random_floats(&random, room), *before = random_floats(&random, room);
    Case c = {shape, count, from, yoco_allocate_floats(room, &error),
              yoco_allocate(room, sizeof(double), &error)};
    REQUIRE(c.to && c.exact);
    for (size_t i = 0; i < room; i++)
        c.exact[i] = before[i];
    definition(&c);
    uint64_t first = 0;
    for (YocoIsa isa = 0; isa < YOCO_ISA_COUNT; isa++) {
        if (!yoco_isa_supported(isa))
            continue;
        YocoCpu cpu = {yoco_pool_create(1 + (int)isa, &error), isa, YOCO_FP32};
        memcpy(c.to, before, room * sizeof(float));
        kernel(&cpu, &c);
        size_t wrong = 0;
        for (size_t i = 0; i < room; i++)
            wrong += !(fabs(c.to[i] - c.exact[i]) < 2e-6);
        uint64_t digest = yoco_hash(0, c.to, room * sizeof(float));
        first = isa ? first : digest;
        CHECK(wrong == 0 && digest == first);
        yoco_pool_free(cpu.pool);
    }
    free(from);
    free(before);
    free(c.to);
    free(c.exact);
}

static void check_kernel(void (*kernel)(const YocoCpu *, const Case *),
                         void (*definition)(const Case *)) {
    static const YocoShape shapes[] = {
        {1, 1, 1, 1}, {2, 3, 1, 7}, {1, 2, 5, 16}, {3, 4, 3, 33}, {2, 13, 19, 71}};
    for (size_t i = 0; i < YOCO_COUNT(shapes); i++)
        check_shape(shapes[i], kernel, definition);
}

// ---- Upsampling ----

static size_t enlarged_from(YocoShape s, size_t i) {
    size_t pixel = i / s.channels, width = (size_t)s.width * FACTOR;
    return (pixel / width / FACTOR * s.width + pixel % width / FACTOR) * s.channels +
           i % s.channels;
}

static void upsample(const YocoCpu *cpu, const Case *c) {
    yoco_upsample_forward(cpu, c->shape, FACTOR, c->from, c->to);
}

static void upsample_definition(const Case *c) {
    for (size_t i = 0; i < c->count * FACTOR * FACTOR; i++)
        c->exact[i] = c->from[enlarged_from(c->shape, i)];
}

static void upsample_back(const YocoCpu *cpu, const Case *c) {
    yoco_upsample_backward(cpu, c->shape, FACTOR, c->from, c->to);
}

static void upsample_back_definition(const Case *c) {
    for (size_t i = 0; i < c->count * FACTOR * FACTOR; i++)
        c->exact[enlarged_from(c->shape, i)] += c->from[i];
}

static void upsampling(void) {
    check_kernel(upsample, upsample_definition);
    check_kernel(upsample_back, upsample_back_definition);
}

// ---- Pooling ----

static size_t pooled_into(const Case *c, size_t i) {
    return i / (c->count / c->shape.batch) * c->shape.channels + i % c->shape.channels;
}

static void pool(const YocoCpu *cpu, const Case *c) {
    yoco_average_pool_forward(cpu, c->shape, c->from, c->to);
}

static void pool_definition(const Case *c) {
    memset(c->exact, 0, sizeof(double) * c->shape.batch * c->shape.channels);
    for (size_t i = 0; i < c->count; i++)
        c->exact[pooled_into(c, i)] += (double)c->from[i] / (c->shape.height * c->shape.width);
}

static void pool_back(const YocoCpu *cpu, const Case *c) {
    yoco_average_pool_backward(cpu, c->shape, c->from, c->to);
}

static void pool_back_definition(const Case *c) {
    for (size_t i = 0; i < c->count; i++)
        c->exact[i] += (double)c->from[pooled_into(c, i)] / (c->shape.height * c->shape.width);
}

static void average_pooling(void) {
    check_kernel(pool, pool_definition);
    check_kernel(pool_back, pool_back_definition);
}

// ---- Adding and zeroing ----

static void add_and_zero(const YocoCpu *cpu, const Case *c) {
    yoco_add_scaled(cpu, c->count, -0.75f, 0, 5, c->from, c->to);
    yoco_zero(cpu, c->count, c->to + 2 * c->count);
}

static void add_and_zero_definition(const Case *c) {
    for (size_t i = 0; i < c->count; i++) {
        c->exact[i] -= 0.75 * c->from[i];
        c->exact[2 * c->count + i] = 0;
    }
}

static void adding_and_zeroing(void) {
    check_kernel(add_and_zero, add_and_zero_definition);
}

static void dropout_keeps_its_share_by_the_key(void) {
    enum { COUNT = 50001 };
    static float ones[COUNT], first[COUNT], again[COUNT], other[COUNT];
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    yoco_add_scaled(&(YocoCpu){0}, COUNT, 1, 0.2f, 7, ones, first);
    yoco_add_scaled(&(YocoCpu){0}, COUNT, 1, 0.2f, 0x9e3779b9, ones, other);
    double kept = 0, kept_by_both = 0, kept_with_next = 0;
    for (int i = 0; i < COUNT; i++) {
        kept += first[i];
        kept_by_both += first[i] * other[i];
        kept_with_next += first[i] * first[(i + 1) % COUNT];
    }
    CHECK_NEAR(kept / COUNT, 0.8, 0.01);
    CHECK_NEAR(kept_by_both / COUNT, 0.64, 0.01);
    CHECK_NEAR(kept_with_next / COUNT, 0.64, 0.01);
    for (YocoIsa isa = 0; isa < YOCO_ISA_COUNT; isa++) {
        if (!yoco_isa_supported(isa))
            continue;
        YocoCpu cpu = {yoco_pool_create(3, &error), isa, YOCO_FP32};
        yoco_add_scaled(&cpu, COUNT, 1, 0.2f, 7, ones, memset(again, 0, sizeof again));
        CHECK(relative_error(again, first, COUNT) == 0);
        yoco_pool_free(cpu.pool);
    }
}

// ---- Adam. Its five tensors lie end to end. ----

static void adam(const YocoCpu *cpu, const Case *c) {
    size_t n = c->count;
    float *t = c->to;
    for (size_t i = 3 * n; i < 4 * n; i++)
        t[i] = fabsf(t[i]);
    yoco_adam_step(cpu, n,
                   &(YocoAdamStep){t, t + n, t + 2 * n, t + 3 * n, t + 4 * n,
                                   .gradient_scale = 0.5f, .l2 = 0.2f, .mean_rate = 0.1f,
                                   .square_rate = 0.3f, .keep = 0.9f, .step = 0.05f,
                                   .epsilon = 0.07f, .average_rate = 0.4f});
}

static void adam_definition(const Case *c) {
    for (size_t i = 0, n = c->count; i < n; i++) {
        double *t = c->exact + i, g = t[n] / 2 + 0.2 * t[0];
        t[n] = 0;
        t[2 * n] = 0.9 * t[2 * n] + 0.1 * g;
        t[3 * n] = 0.7 * fabs(t[3 * n]) + 0.3 * g * g;
        t[0] = 0.9 * t[0] - 0.05 * t[2 * n] / (sqrt(t[3 * n]) + 0.07);
        t[4 * n] = 0.6 * t[4 * n] + 0.4 * t[0];
    }
}

static void adam_step(void) {
    check_kernel(adam, adam_definition);
}

int main(void) {
    RUN(upsampling);
    RUN(average_pooling);
    RUN(adding_and_zeroing);
    RUN(dropout_keeps_its_share_by_the_key);
    RUN(adam_step);
}
