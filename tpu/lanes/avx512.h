// The integer vocabulary in AVX-512 with VNNI. portable.h says what each word means.
typedef __m512i Lanes;

#define INSTRUCTIONS "avx512 vnni"
enum { BLOCK_PIXELS = 6, BLOCK_VECTORS = 4, INPUT_OFFSET = 0 };

static inline bool is_supported(void) {
    return __builtin_cpu_supports("avx512vnni");
}

INLINE Lanes lanes_set(int32_t value) {
    return _mm512_set1_epi32(value);
}

INLINE Lanes lanes_load(const void *from) {
    return _mm512_loadu_si512(from);
}

INLINE void lanes_store(int32_t *to, Lanes value) {
    _mm512_storeu_si512(to, value);
}

INLINE Lanes lanes_widen(const uint8_t *from) {
    return _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from));
}

INLINE Lanes lanes_add(Lanes a, Lanes b) {
    return _mm512_add_epi32(a, b);
}

INLINE Lanes lanes_shift_left(Lanes a, Lanes count) {
    return _mm512_sllv_epi32(a, count);
}

INLINE Lanes lanes_shift_right(Lanes a, Lanes count) {
    return _mm512_srav_epi32(a, count);
}

// Products of 64 bits come from the even lanes alone, so the odd ones move down for their turn.
typedef struct {
    Lanes even_fractions, odd_fractions, shifts;
    Lanes even_halves, odd_halves; // what both roundings add, in 64 bits
} LaneRatios;

INLINE LaneRatios lanes_ratios(Lanes fractions, Lanes shifts) {
    Lanes halves = lanes_shift_left(lanes_set(1), lanes_add(shifts, lanes_set(-1)));
    Lanes first = _mm512_set1_epi64((int64_t)1 << 31);
    return (LaneRatios){fractions, _mm512_srli_epi64(fractions, 32), shifts,
                        _mm512_or_si512(first, _mm512_slli_epi64(halves, 32)),
                        _mm512_mask_blend_epi32(0x5555, halves, first)};
}

// Doubling the value puts the first rounding's result in the top half of the product.
INLINE Lanes lanes_rescale(Lanes value, LaneRatios ratios, bool keeps_negatives) {
    Lanes doubled = lanes_add(value, value);
    Lanes even = _mm512_mul_epi32(doubled, ratios.even_fractions);
    Lanes odd = _mm512_mul_epi32(_mm512_srli_epi64(doubled, 32), ratios.odd_fractions);
    Lanes high =
        _mm512_mask_shuffle_epi32(_mm512_add_epi64(odd, ratios.odd_halves), 0x5555,
                                  _mm512_add_epi64(even, ratios.even_halves), _MM_PERM_CDAB);
    if (keeps_negatives)
        high = lanes_add(high, _mm512_srai_epi32(value, 31));
    return lanes_shift_right(high, ratios.shifts);
}

// As assembly, this needs no compiler flag, and gcc does not copy the sums between registers.
INLINE Lanes dot_bytes(Lanes sums, Lanes bytes, Lanes weights) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(bytes), "v"(weights));
    return sums;
}

INLINE Lanes lanes_dot_pairs(Lanes sums, Lanes a, Lanes b) {
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
}

// Packing saturates, and works within each quarter of the register, so a permutation follows.
INLINE void lanes_narrow(uint8_t *to, const Lanes values[4], YocoByteRange range) {
    Lanes zero = _mm512_set1_epi16((short)range.zero);
    Lanes bytes =
        _mm512_packus_epi16(_mm512_adds_epi16(_mm512_packs_epi32(values[0], values[1]), zero),
                            _mm512_adds_epi16(_mm512_packs_epi32(values[2], values[3]), zero));
    bytes = _mm512_max_epu8(bytes, _mm512_set1_epi8((char)range.low));
    bytes = _mm512_min_epu8(bytes, _mm512_set1_epi8((char)range.high));
    Lanes order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    _mm512_storeu_si512(to, _mm512_permutexvar_epi32(order, bytes));
}

// For the low byte of each 16-bit word: the table as 128 words, then the right half of that word.
INLINE Lanes look_up_low(Lanes words, const Lanes table[4]) {
    Lanes index = _mm512_srli_epi16(words, 1);
    Lanes pair = _mm512_mask_blend_epi16(_mm512_test_epi16_mask(words, _mm512_set1_epi16(128)),
                                         _mm512_permutex2var_epi16(table[0], index, table[1]),
                                         _mm512_permutex2var_epi16(table[2], index, table[3]));
    return _mm512_mask_srli_epi16(pair, _mm512_test_epi16_mask(words, _mm512_set1_epi16(1)), pair,
                                  8);
}

// VBMI looks up 128 bytes in one instruction.
INLINE Lanes permute_bytes(Lanes index, Lanes first, Lanes second) {
    __asm__ volatile("vpermi2b %2, %1, %0" : "+v"(index) : "v"(first), "v"(second));
    return index;
}

static inline void look_up(uint8_t *bytes, size_t count, const uint8_t table[256]) {
    const Lanes quarters[4] = {lanes_load(table), lanes_load(table + 64), lanes_load(table + 128),
                               lanes_load(table + 192)};
    bool has_vbmi = __builtin_cpu_supports("avx512vbmi");
    for (size_t i = 0; has_vbmi && i < count; i += 64) {
        Lanes index = lanes_load(bytes + i);
        _mm512_storeu_si512(bytes + i,
                            _mm512_mask_blend_epi8(_mm512_movepi8_mask(index),
                                                   permute_bytes(index, quarters[0], quarters[1]),
                                                   permute_bytes(index, quarters[2], quarters[3])));
    }
    for (size_t i = 0; !has_vbmi && i < count; i += 64) {
        Lanes words = lanes_load(bytes + i), low = look_up_low(words, quarters);
        Lanes high = _mm512_slli_epi16(look_up_low(_mm512_srli_epi16(words, 8), quarters), 8);
        _mm512_storeu_si512(bytes + i, _mm512_mask_blend_epi8(0xaaaaaaaaaaaaaaaau, low, high));
    }
}

// ---- For Winograd ----

INLINE Lanes lanes_subtract(Lanes a, Lanes b) {
    return _mm512_sub_epi32(a, b);
}

INLINE Lanes lanes_multiply(Lanes a, Lanes b) {
    return _mm512_mullo_epi32(a, b);
}

INLINE Lanes lanes_xor(Lanes a, Lanes b) {
    return _mm512_xor_si512(a, b);
}

INLINE Lanes lanes_widen_pairs(const uint8_t *from) {
    return _mm512_cvtepu8_epi16(_mm256_loadu_si256((const void *)from));
}
