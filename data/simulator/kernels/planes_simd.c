// Loops over whole planes of pixels: noise, landforms, shading and the sensor. kernels.h says what
// each does. They are plain C, written so that the compiler can vectorise them.
#include "data/simulator/kernels/kernels.h"
#include "data/simulator/kernels/noise.h"

static void add_noise(float *restrict sum, const float *restrict x, const float *restrict y,
                      size_t count, YocoFrame frame, float weight, float crease) {
    float smooth = weight * (1 - fabsf(crease)), folded = weight * crease;
    for (size_t i = 0; i < count; i++) {
        float dx = x[i] - frame.x, dy = y[i] - frame.y;
        float value =
            noise(frame.u_x * dx + frame.u_y * dy, frame.v_x * dx + frame.v_y * dy, frame.seed);
        sum[i] += smooth * value + folded * (fabsf(value) - 0.3f);
    }
}

static void add_scaled(float *restrict sum, const float *restrict values, size_t count,
                       float weight) {
    for (size_t i = 0; i < count; i++)
        sum[i] += weight * values[i];
}

static void add_product(float *restrict sum, const float *restrict values,
                        const float *restrict scales, size_t count) {
    for (size_t i = 0; i < count; i++)
        sum[i] += values[i] * scales[i];
}

static void blend(float *restrict between, const float *restrict from, const float *restrict to,
                  size_t count, float share) {
    for (size_t i = 0; i < count; i++)
        between[i] = mix(from[i], to[i], share);
}

static void add_ramp(float *restrict height, float *restrict albedo, const float *restrict texture,
                     const float *restrict field, const float *restrict region, int count,
                     YocoRamp ramp) {
    for (int i = 0; i < count; i++) {
        float value = mix(field[i], fabsf(field[i]), ramp.fold) - ramp.level;
        float stair = ramp.stairs * (float)whole_part(3 * value);
        float t = saturate((value - stair * (1.0f / 3)) / ramp.width);
        float rise = stair + mix(t, ease(t), ramp.round) - ramp.rest;
        float present = ease(region[i]) * ease(1.5f * texture[i]);
        // Beds crop out on the slope, along the field's contours.
        float bed = noise(ramp.layers * value, 2 * region[i], 1) * ease(12 * t * (1 - t));
        height[i] += present * (ramp.height * rise + ramp.ledges * bed);
        albedo[i] *= larger(1 + present * (ramp.tint * rise + ramp.bands * bed), 0.3f);
    }
}

static void add_landform(const YocoCanvas *canvas, const float *field, const float *region,
                         YocoRamp ramp) {
    add_ramp(canvas->height, canvas->albedo, canvas->texture, field, region,
             canvas->size * canvas->stride, ramp);
}

// McEwen's Lunar-Lambert law, 2 L i / (i + e) + (1 - L) i, where i and e are the cosines between
// the surface's normal and the directions to the sun and to the eye.
INLINE float reflect(YocoLighting light, float x, float y, float slope_x, float slope_y,
                     float depth) {
    float upright = 1 / sqrtf(1 + slope_x * slope_x + slope_y * slope_y);
    float to_x = light.eye[0] - x, to_y = light.eye[1] - y, to_z = light.eye[2];
    float nearness = 1 / sqrtf(to_x * to_x + to_y * to_y + to_z * to_z);
    float sunward = -(slope_x * light.sun[0] + slope_y * light.sun[1]) * upright;
    float incidence = positive(light.sun[2] * upright + sunward);
    float emission = larger((to_z - slope_x * to_x - slope_y * to_y) * upright * nearness, 0.15f);
    float phase = (to_x * light.sun[0] + to_y * light.sun[1] + to_z * light.sun[2]) * nearness;
    float direct = mix(incidence, 2 * incidence / (incidence + emission), light.lunar) *
                   (1 + light.backscatter * square(square(positive(phase))));
    float sky = light.sky * (upright + 0.8f * sunward); // a dusty sky is brightest near the sun
    float steep = (1 - upright) / (1.04f - upright);
    return (direct * (1 - saturate(depth / light.shadow_softness)) + positive(sky)) *
           (1 + light.outcrop * steep);
}

// Slopes come from the differences to the four neighbours. The camera lays pixels on the ground
// as a skewed grid, so a 2 x 2 system turns them into slopes along x and y.
INLINE float shade_pixel(const YocoCanvas *c, YocoLighting light, int at, int left, int right,
                         int up, int down, float depth) {
    float across_x = c->x[right] - c->x[left], across_y = c->y[right] - c->y[left];
    float down_x = c->x[down] - c->x[up], down_y = c->y[down] - c->y[up];
    float across = c->height[right] - c->height[left], downward = c->height[down] - c->height[up];
    float inverse = 1 / (across_x * down_y - across_y * down_x);
    return c->albedo[at] * reflect(light, c->x[at], c->y[at],
                                   (across * down_y - downward * across_y) * inverse,
                                   (downward * across_x - across * down_x) * inverse, depth);
}

static void shade(const YocoCanvas *canvas, int row, const float *restrict depth,
                  YocoLighting light, float *restrict brightness) {
    YocoCanvas c = *canvas;
    int first = row * c.stride, last = first + c.stride - 1;
    int up = row > 0 ? -c.stride : 0, down = row < c.size - 1 ? c.stride : 0;
    brightness[first] =
        shade_pixel(&c, light, first, first, first + 1, first + up, first + down, depth[first]);
    for (int at = first + 1; at < last; at++)
        brightness[at] = shade_pixel(&c, light, at, at - 1, at + 1, at + up, at + down, depth[at]);
    brightness[last] =
        shade_pixel(&c, light, last, last - 1, last, last + up, last + down, depth[last]);
}

// The sum of four random bytes is close to normal, with mean 510 and deviation 147.8.
static void add_grain(float *values, size_t count, uint32_t seed, float deviation) {
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        uint32_t bits = scramble(scramble(seed + i * 0x9e3779b1u));
        bits ^= bits >> 16;
        uint32_t sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24);
        *values++ += (float)((int32_t)sum - 510) * (deviation / 147.8f);
    }
}

// product = a b, for 8 x 8 matrices. The rows of b and of the product may lie further apart.
INLINE void multiply(const float *restrict a, const float *restrict b, int b_stride,
                     float *restrict product, int product_stride) {
    for (int row = 0; row < 8; row++)
        for (int column = 0; column < 8; column++) {
            float sum = 0;
            UNROLL
            for (int k = 0; k < 8; k++)
                sum += a[row * 8 + k] * b[k * b_stride + column];
            product[row * product_stride + column] = sum;
        }
}

static void compress(float *block, int stride, const float *basis, const float *transposed,
                     const float *steps) {
    float half[64], spectrum[64];
    multiply(basis, block, stride, half, 8);
    multiply(half, transposed, 8, spectrum, 8);
    for (int i = 0; i < 64; i++)
        spectrum[i] = steps[i] * (float)whole_part(spectrum[i] / steps[i] + 0.5f);
    multiply(transposed, spectrum, 8, half, 8);
    multiply(half, basis, 8, block, stride);
}

static void expose(float *values, size_t count, float gain, float offset, float curve) {
    for (size_t i = 0; i < count; i++) {
        float level = saturate(offset + gain * values[i]);
        values[i] = level + curve * level * (1 - level);
    }
}

static void quantise(const float *restrict values, uint8_t *restrict pixels, int count) {
    for (int i = 0; i < count; i++)
        pixels[i] = (uint8_t)(int32_t)(255 * saturate(values[i]) + 0.5f);
}

const YocoPlaneKernels YOCO_SIMD_NAME(yoco_plane_kernels) = {
    add_noise, add_scaled, add_product, blend,  add_landform,
    shade,     add_grain,  compress,    expose, quantise};
