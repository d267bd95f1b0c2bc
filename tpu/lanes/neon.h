// The integer vocabulary in NEON with the dot product. portable.h says what each word means.
#ifdef __linux__
#include <sys/auxv.h>
#endif

typedef int32x4_t Lanes;

#define INSTRUCTIONS "neon dot"
enum { BLOCK_PIXELS = 6, BLOCK_VECTORS = 4, INPUT_OFFSET = 128 }; // both factors are signed here

static inline bool is_supported(void) {
#if defined(__ARM_FEATURE_DOTPROD)
    return true;
#elif defined(HWCAP_ASIMDDP)
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
#else
    return false;
#endif
}

INLINE Lanes lanes_set(int32_t value) {
    return vdupq_n_s32(value);
}

INLINE Lanes lanes_load(const void *from) {
    return vreinterpretq_s32_u8(vld1q_u8(from));
}

INLINE void lanes_store(int32_t *to, Lanes value) {
    vst1q_s32(to, value);
}

INLINE Lanes lanes_widen(const uint8_t *from) {
    uint16x8_t words = vmovl_u8(vreinterpret_u8_s32(vdup_n_s32(four_bytes(from))));
    return vreinterpretq_s32_u32(vmovl_u16(vget_low_u16(words)));
}

INLINE Lanes lanes_add(Lanes a, Lanes b) {
    return vreinterpretq_s32_u32(vaddq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}

INLINE Lanes lanes_shift_left(Lanes a, Lanes count) {
    return vshlq_s32(a, count);
}

INLINE Lanes lanes_shift_right(Lanes a, Lanes count) {
    return vshlq_s32(a, vnegq_s32(count));
}

typedef struct {
    Lanes fractions, exponents;
} LaneRatios;

INLINE LaneRatios lanes_ratios(Lanes fractions, Lanes shifts) {
    return (LaneRatios){fractions, vnegq_s32(shifts)};
}

// The rounding shift takes ties upwards, so a negative value first loses 1.
INLINE Lanes lanes_rescale(Lanes value, LaneRatios ratios, bool keeps_negatives) {
    Lanes high = vqrdmulhq_s32(value, ratios.fractions);
    return vrshlq_s32(keeps_negatives ? vsraq_n_s32(high, value, 31) : high, ratios.exponents);
}

// With no flag for the extension, the compiler itself uses nothing that older CPUs lack. But then
// clang will not assemble its name either, so the instruction is put together from its bits.
#ifdef __ARM_FEATURE_DOTPROD
#define SDOT "sdot %0.4s, %1.16b, %2.16b"
#else
__asm__(
    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
    ".set .Lv\\n, \\n\n"
    ".endr");
#define SDOT ".inst 0x4e809400 + .L%0 + .L%1 * 0x20 + .L%2 * 0x10000"
#endif

INLINE Lanes dot_bytes(Lanes sums, Lanes bytes, Lanes weights) {
    Lanes values = veorq_s32(bytes, vreinterpretq_s32_u8(vdupq_n_u8(INPUT_OFFSET)));
    __asm__(SDOT : "+w"(sums) : "w"(values), "w"(weights));
    return sums;
}

INLINE Lanes lanes_dot_pairs(Lanes sums, Lanes a, Lanes b) {
    int16x8_t x = vreinterpretq_s16_s32(a), y = vreinterpretq_s16_s32(b);
    return lanes_add(sums,
                     vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
}

INLINE uint8x8_t narrow_pair(const Lanes values[2], int zero) {
    int16x8_t words = vcombine_s16(vqmovn_s32(values[0]), vqmovn_s32(values[1]));
    return vqmovun_s16(vqaddq_s16(words, vdupq_n_s16((int16_t)zero)));
}

INLINE void lanes_narrow(uint8_t *to, const Lanes values[4], YocoByteRange range) {
    uint8x16_t bytes =
        vcombine_u8(narrow_pair(values, range.zero), narrow_pair(values + 2, range.zero));
    bytes = vmaxq_u8(bytes, vdupq_n_u8((uint8_t)range.low));
    vst1q_u8(to, vminq_u8(bytes, vdupq_n_u8((uint8_t)range.high)));
}

// A lookup reads 64 entries, and leaves alone the bytes whose index is past them.
static inline void look_up(uint8_t *bytes, size_t count, const uint8_t table[256]) {
    for (size_t i = 0; i < count; i += 16) {
        uint8x16_t index = vld1q_u8(bytes + i), found = index;
        UNROLL
        for (int first = 0; first < 256; first += 64) {
            found = vqtbx4q_u8(found, vld1q_u8_x4(table + first), index);
            index = vsubq_u8(index, vdupq_n_u8(64));
        }
        vst1q_u8(bytes + i, found);
    }
}
