// The integer vocabulary in plain C, with one lane. Sums wrap around. Include lanes.h, not this.
typedef int32_t Lanes;

#define INSTRUCTIONS "portable"
// A block of sums that fits in the registers, and what lanes_dot() takes from each input byte.
enum { BLOCK_PIXELS = 2, BLOCK_VECTORS = 4, INPUT_OFFSET = 0 };

static inline bool is_supported(void) {
    return true;
}

INLINE Lanes lanes_set(int32_t value) {
    return value;
}

INLINE Lanes lanes_load(const void *from) {
    Lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void lanes_store(int32_t *to, Lanes value) {
    *to = value;
}

// A byte into each lane.
INLINE Lanes lanes_widen(const uint8_t *from) {
    return *from;
}

INLINE Lanes lanes_add(Lanes a, Lanes b) {
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

INLINE Lanes lanes_shift_left(Lanes a, Lanes count) {
    return (int32_t)((uint32_t)a << count);
}

INLINE Lanes lanes_shift_right(Lanes a, Lanes count) {
    return a >> count;
}

// Ratios below a half, made ready for lanes_rescale(). A shift is minus the exponent.
typedef YocoRatio LaneRatios;

INLINE LaneRatios lanes_ratios(Lanes fractions, Lanes shifts) {
    return (YocoRatio){fractions, -shifts};
}

// For values within 2^30. Without `keeps_negatives`, a result below 0 may be 1 too high.
INLINE Lanes lanes_rescale(Lanes value, LaneRatios ratios, bool keeps_negatives) {
    (void)keeps_negatives;
    return (int32_t)yoco_rescale(value, ratios);
}

// Each lane of `sums` gains the dot product of its own 4 weights and the same 4 bytes.
INLINE Lanes lanes_dot(Lanes sums, const uint8_t *bytes, const int8_t *weights) {
    return lanes_add(sums, bytes[0] * weights[0] + bytes[1] * weights[1] + bytes[2] * weights[2] +
                               bytes[3] * weights[3]);
}

// Each lane gains the product of its own byte and the first of its 4 weights. The rest are 0.
INLINE Lanes lanes_dot_first(Lanes sums, const uint8_t *bytes, const int8_t *weights) {
    return lanes_add(sums, *bytes * *weights);
}

// Each lane gains the product of the low halves, and that of the high halves, with their signs.
INLINE Lanes lanes_dot_pairs(Lanes sums, Lanes a, Lanes b) {
    return lanes_add(sums, (int16_t)a * (int16_t)b + (a >> 16) * (b >> 16));
}

// Stores 4 * LANES bytes.
INLINE void lanes_narrow(uint8_t *to, const Lanes values[4], YocoByteRange range) {
    for (int i = 0; i < 4; i++)
        to[i] = yoco_to_byte(values[i], range);
}

static inline void look_up(uint8_t *bytes, size_t count, const uint8_t table[256]) {
    for (size_t i = 0; i < count; i++)
        bytes[i] = table[bytes[i]];
}

// ---- For Winograd ----

INLINE Lanes lanes_subtract(Lanes a, Lanes b) {
    return (int32_t)((uint32_t)a - (uint32_t)b);
}

INLINE Lanes lanes_multiply(Lanes a, Lanes b) {
    return (int32_t)((uint32_t)a * (uint32_t)b);
}

INLINE Lanes lanes_xor(Lanes a, Lanes b) {
    return a ^ b;
}

// Two bytes into the low and the high half of each lane.
INLINE Lanes lanes_widen_pairs(const uint8_t *from) {
    return from[0] | from[1] << 16;
}
