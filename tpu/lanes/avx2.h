// The integer vocabulary in AVX2. portable.h says what each word means.
typedef __m256i Lanes;

#define INSTRUCTIONS "avx2"
enum { BLOCK_PIXELS = 4, BLOCK_VECTORS = 2, INPUT_OFFSET = 0 };

static inline bool is_supported(void) {
    return true;
}

INLINE Lanes lanes_set(int32_t value) {
    return _mm256_set1_epi32(value);
}

INLINE Lanes lanes_load(const void *from) {
    return _mm256_loadu_si256(from);
}

INLINE void lanes_store(int32_t *to, Lanes value) {
    _mm256_storeu_si256((void *)to, value);
}

INLINE Lanes lanes_widen(const uint8_t *from) {
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
}

INLINE Lanes lanes_add(Lanes a, Lanes b) {
    return _mm256_add_epi32(a, b);
}

INLINE Lanes lanes_shift_left(Lanes a, Lanes count) {
    return _mm256_sllv_epi32(a, count);
}

INLINE Lanes lanes_shift_right(Lanes a, Lanes count) {
    return _mm256_srav_epi32(a, count);
}

typedef struct {
    Lanes fractions, shifts, halves;
} LaneRatios;

INLINE LaneRatios lanes_ratios(Lanes fractions, Lanes shifts) {
    return (LaneRatios){fractions, shifts,
                        lanes_shift_left(lanes_set(1), lanes_add(shifts, lanes_set(-1)))};
}

// Products of 64 bits come from the even lanes alone, so the odd ones move down for their turn.
INLINE Lanes lanes_rescale(Lanes value, LaneRatios ratios, bool keeps_negatives) {
    Lanes half = _mm256_set1_epi64x(1 << 30), even = _mm256_mul_epi32(value, ratios.fractions);
    Lanes odd =
        _mm256_mul_epi32(_mm256_srli_epi64(value, 32), _mm256_srli_epi64(ratios.fractions, 32));
    Lanes high = _mm256_blend_epi32(_mm256_srli_epi64(_mm256_add_epi64(even, half), 31),
                                    _mm256_slli_epi64(_mm256_add_epi64(odd, half), 1), 0xaa);
    if (keeps_negatives)
        high = lanes_add(high, _mm256_srai_epi32(value, 31));
    return lanes_shift_right(lanes_add(high, ratios.halves), ratios.shifts);
}

INLINE Lanes even_weights(const int8_t *weights) {
    return _mm256_srai_epi16(_mm256_slli_epi16(lanes_load(weights), 8), 8);
}

// AVX2's own product of bytes saturates, so the even and the odd bytes go as 16-bit words.
INLINE Lanes lanes_dot(Lanes sums, const uint8_t *bytes, const int8_t *weights) {
    Lanes all = lanes_set(four_bytes(bytes));
    Lanes even = _mm256_and_si256(all, _mm256_set1_epi16(0xff)), odd = _mm256_srli_epi16(all, 8);
    Lanes odd_weights = _mm256_srai_epi16(lanes_load(weights), 8);
    return lanes_add(sums, lanes_add(_mm256_madd_epi16(even, even_weights(weights)),
                                     _mm256_madd_epi16(odd, odd_weights)));
}

INLINE Lanes lanes_dot_first(Lanes sums, const uint8_t *bytes, const int8_t *weights) {
    return lanes_add(sums, _mm256_madd_epi16(lanes_widen(bytes), even_weights(weights)));
}

INLINE Lanes lanes_dot_pairs(Lanes sums, Lanes a, Lanes b) {
    return lanes_add(sums, _mm256_madd_epi16(a, b));
}

INLINE void lanes_narrow(uint8_t *to, const Lanes values[4], YocoByteRange range) {
    Lanes zero = _mm256_set1_epi16((short)range.zero);
    Lanes bytes =
        _mm256_packus_epi16(_mm256_adds_epi16(_mm256_packs_epi32(values[0], values[1]), zero),
                            _mm256_adds_epi16(_mm256_packs_epi32(values[2], values[3]), zero));
    bytes = _mm256_max_epu8(bytes, _mm256_set1_epi8((char)range.low));
    bytes = _mm256_min_epu8(bytes, _mm256_set1_epi8((char)range.high));
    Lanes order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    _mm256_storeu_si256((void *)to, _mm256_permutevar8x32_epi32(bytes, order));
}

// A shuffle looks up 16 entries, and gives 0 for an index with its top bit set.
static inline void look_up(uint8_t *bytes, size_t count, const uint8_t table[256]) {
    for (size_t i = 0; i < count; i += 32) {
        Lanes index = lanes_load(bytes + i), found = lanes_set(0);
        UNROLL
        for (int first = 0; first < 256; first += 16) {
            Lanes row = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(table + first)));
            Lanes within = _mm256_adds_epu8(index, _mm256_set1_epi8(128 - 16));
            found = _mm256_or_si256(found, _mm256_shuffle_epi8(row, within));
            index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
        }
        _mm256_storeu_si256((void *)(bytes + i), found);
    }
}

// ---- For Winograd ----

INLINE Lanes lanes_subtract(Lanes a, Lanes b) {
    return _mm256_sub_epi32(a, b);
}

INLINE Lanes lanes_multiply(Lanes a, Lanes b) {
    return _mm256_mullo_epi32(a, b);
}

INLINE Lanes lanes_xor(Lanes a, Lanes b) {
    return _mm256_xor_si256(a, b);
}

INLINE Lanes lanes_widen_pairs(const uint8_t *from) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)from));
}
