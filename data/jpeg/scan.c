// A scan's coefficients. Each Huffman word says how many zeros to skip and how many bits the
// next coefficient has; those bits follow it. The first coefficient of a block, DC, is stored as
// a difference from the block before.
#include "data/jpeg/jpeg.h"
#include "ops/base/memory.h"

enum { FAST_BITS = 10, LANES = YOCO_JPEG_GROUP };
enum { PADDING = 512 }; // more than one block can read

typedef struct {
    uint8_t total;       // of the word and the bits after it
    uint8_t length;      // of the word; 0 if there is none
    uint8_t zeros, size; // the two halves of its symbol
} Word;

typedef struct {
    Word fast[1 << FAST_BITS];
    const YocoJpegCode *code;
} Table;

typedef struct {
    const uint8_t *next;
    uint64_t bits; // the next one highest
    unsigned count;
    bool damaged;
} Bits;

typedef struct {
    YocoJpeg *jpeg;
    Bits bits;
    const uint8_t *end;
    uint16_t predictions[4];
    unsigned empty_blocks; // that follow, in a progressive scan
    Table dc[4], ac[4];    // for each of the scan's components
    uint8_t *data;
} Reader;

static Word make_word(int length, int symbol) {
    return (Word){(uint8_t)(length + symbol % 16), (uint8_t)length, (uint8_t)(symbol / 16),
                  (uint8_t)(symbol % 16)};
}

static void build_table(Table *table, const YocoJpegCode *code) {
    table->code = code;
    int filled = 0, index = 0;
    for (int length = 1; length <= FAST_BITS; length++)
        for (int i = 0; i < code->counts[length - 1]; i++) {
            Word word = make_word(length, code->symbols[index++]);
            for (int copies = 1 << (FAST_BITS - length); copies > 0; copies--)
                table->fast[filled++] = word;
        }
    memset(table->fast + filled, 0, sizeof table->fast - filled * sizeof(Word));
}

// The words of one length are consecutive numbers, so a count for each length finds any word.
static Word find_long_word(const YocoJpegCode *code, uint64_t bits) {
    unsigned first = 0, skipped = 0;
    for (int length = 1; length <= 16; length++) {
        unsigned rank = (unsigned)(bits >> (64 - length)) - first;
        if (rank < code->counts[length - 1])
            return make_word(length, code->symbols[skipped + rank]);
        first = (first + code->counts[length - 1]) * 2;
        skipped += code->counts[length - 1];
    }
    return (Word){0};
}

// Tops up to at least 56 bits, without a branch.
static inline void refill(Bits *bits) {
    bits->bits |= yoco_load_big(bits->next) >> bits->count;
    bits->next += (63 - bits->count) / 8;
    bits->count |= 56;
}

static inline unsigned take(Bits *bits, unsigned count) {
    if (bits->count < count)
        refill(bits);
    unsigned value = (unsigned)(bits->bits >> 1 >> (63 - count));
    bits->bits <<= count;
    bits->count -= count;
    return value;
}

// Reads a word and the number after it. A number whose first bit is 0 is negative.
static inline Word read_word(Bits *bits, const Table *table, int *number) {
    Word word = table->fast[bits->bits >> (64 - FAST_BITS)]; // the last call left enough bits
    refill(bits);
    if (!word.length) {
        word = find_long_word(table->code, bits->bits);
        bits->damaged |= !word.length;
    }
    int value = (int)(bits->bits << word.length >> 1 >> (63 - word.size));
    int most = (1 << word.size) - 1;
    *number = value - (most & -(2 * value < most));
    bits->bits <<= word.total;
    bits->count -= word.total;
    return word;
}

// Damaged data may overflow 16 bits, and then wraps.
static inline int16_t shifted(int value, int low_bit) {
    return (int16_t)(uint16_t)((unsigned)value << low_bit);
}

// In a block, coefficients lie LANES apart.
static inline int16_t *coefficient(int16_t *block, int index) {
    return block + yoco_jpeg_zigzag[index] * LANES;
}

static inline void read_dc(Reader *reader, Bits *bits, int slot, int16_t *block) {
    int difference;
    read_word(bits, &reader->dc[slot], &difference);
    reader->predictions[slot] = (uint16_t)(reader->predictions[slot] + difference);
    block[0] = shifted(reader->predictions[slot], reader->jpeg->scan.low_bit);
}

// Reads AC coefficients up to `last`. Returns the `zeros` of the word that ends the block early.
static inline unsigned read_ac(Bits *bits, const Table *table, int first, int last, int low_bit,
                               int16_t *block) {
    for (int index = first, value; index <= last; index++) {
        Word word = read_word(bits, table, &value);
        index += word.zeros;
        if (word.size)
            *coefficient(block, index) = shifted(value, low_bit);
        else if (word.zeros < 15)
            return word.zeros;
    }
    return 0;
}

// In a progressive scan, that word starts a run of blocks with nothing new.
static inline unsigned read_run(Bits *bits, unsigned zeros) {
    return (1u << zeros) + take(bits, zeros);
}

// Passes `zeros` coefficients that are still zero and stops at the next. Each of the others on
// the way gets one more bit.
static inline int refine_until(Bits *bits, int16_t *block, int index, int last, int zeros,
                               int step) {
    for (; index <= last; index++) {
        int16_t *value = coefficient(block, index);
        if (*value)
            *value = shifted(*value + (int)take(bits, 1) * (*value > 0 ? step : -step), 0);
        else if (zeros-- == 0)
            break;
    }
    return index;
}

static inline void refine_ac(Reader *reader, Bits *bits, int16_t *block) {
    const YocoJpegScan *scan = &reader->jpeg->scan;
    int index = scan->first, last = scan->last, step = 1 << scan->low_bit;
    for (int sign; !reader->empty_blocks && index <= last; index++) {
        refill(bits);
        Word word = read_word(bits, &reader->ac[0], &sign);
        if (!word.size && word.zeros < 15) {
            reader->empty_blocks = read_run(bits, word.zeros);
            break;
        }
        index = refine_until(bits, block, index, last, word.zeros, step);
        if (sign)
            *coefficient(block, index) = shifted(sign, scan->low_bit);
    }
    if (reader->empty_blocks) {
        refine_until(bits, block, index, last, 64, step);
        reader->empty_blocks--;
    }
}

static void read_progressive_block(Reader *reader, int slot, int16_t *block) {
    const YocoJpegScan *scan = &reader->jpeg->scan;
    Bits bits = reader->bits;
    refill(&bits);
    if (scan->first == 0 && scan->refines) {
        block[0] = shifted(block[0] | (int)take(&bits, 1) << scan->low_bit, 0);
    } else if (scan->first == 0) {
        read_dc(reader, &bits, slot, block);
    } else if (scan->refines) {
        refine_ac(reader, &bits, block);
    } else if (reader->empty_blocks) {
        reader->empty_blocks--;
    } else {
        unsigned zeros = read_ac(&bits, reader->ac, scan->first, scan->last, scan->low_bit, block);
        reader->empty_blocks = read_run(&bits, zeros) - 1;
    }
    reader->bits = bits;
}

static void read_baseline_block(Reader *reader, int slot, int16_t *block) {
    Bits bits = reader->bits; // a copy can stay in registers
    read_dc(reader, &bits, slot, block);
    read_ac(&bits, &reader->ac[slot], 1, 63, 0, block);
    reader->bits = bits;
}

// Copies the data up to the next marker. In it, a true 0xff is followed by a 0 that is dropped.
static void start_interval(Reader *reader, const YocoInput *input) {
    const uint8_t *from = input->memory + reader->jpeg->offset, *end = input->memory + input->size;
    uint8_t *to = reader->data;
    for (;; from += 2, *to++ = 0xff) {
        const uint8_t *stop = memchr(from, 0xff, (size_t)(end - from));
        size_t size = (size_t)((stop ? stop : end) - from);
        memcpy(to, from, size);
        to += size;
        from += size;
        while (end - from >= 2 && from[1] == 0xff)
            from++;
        if (end - from < 2 || from[1] != 0)
            break;
    }
    memset(to, 0, PADDING);
    reader->jpeg->offset = (uint64_t)(from - input->memory);
    reader->end = to;
    reader->bits = (Bits){.next = reader->data};
    refill(&reader->bits);
    reader->empty_blocks = 0;
    memset(reader->predictions, 0, sizeof reader->predictions);
}

static bool restart(Reader *reader, const YocoInput *input, int number) {
    YocoJpeg *jpeg = reader->jpeg;
    if (input->size - jpeg->offset < 2 || input->memory[jpeg->offset + 1] != 0xd0 + number % 8)
        return false;
    jpeg->offset += 2;
    start_interval(reader, input);
    return true;
}

// The blocks that a component has in one unit. Alone in a scan, its unit is a single block.
static bool read_unit(Reader *reader, int slot, int unit_x, int unit_y) {
    const YocoJpeg *jpeg = reader->jpeg;
    const YocoJpegComponent *component = &jpeg->components[jpeg->scan.components[slot]];
    int across = jpeg->scan.count > 1 ? component->across : 1;
    int down = jpeg->scan.count > 1 ? component->down : 1;
    for (int y = unit_y * down; y < (unit_y + 1) * down; y++) {
        YocoJpegGroup *row =
            component->groups + y % component->kept_rows * component->groups_across;
        for (int x = unit_x * across; x < (unit_x + 1) * across; x++) {
            int16_t *block = (int16_t *)(row + x / LANES) + x % LANES;
            if (jpeg->progressive)
                read_progressive_block(reader, slot, block);
            else
                read_baseline_block(reader, slot, block);
            if (reader->bits.damaged || reader->bits.next > reader->end + reader->bits.count / 8)
                return false;
        }
    }
    return true;
}

static void transform_unit_row(YocoJpeg *jpeg, int unit_y) {
    YocoIsa isa = yoco_isa_best();
    for (int slot = 0; slot < jpeg->scan.count; slot++) {
        YocoJpegComponent *component = &jpeg->components[jpeg->scan.components[slot]];
        int down = jpeg->scan.count > 1 ? component->down : 1;
        for (int y = unit_y * down; y < (unit_y + 1) * down; y++)
            YOCO_SIMD_PICK(isa, yoco_jpeg_kernels)->transform(component, y);
    }
}

static bool read_units(Reader *reader, const YocoInput *input) {
    YocoJpeg *jpeg = reader->jpeg;
    const YocoJpegComponent *first = &jpeg->components[jpeg->scan.components[0]];
    int across = jpeg->scan.count > 1 ? jpeg->units_across : YOCO_DIVIDE_UP(first->width, 8);
    int down = jpeg->scan.count > 1 ? jpeg->units_down : YOCO_DIVIDE_UP(first->height, 8);
    start_interval(reader, input);
    for (int y = 0, restarts = 0; y < down; y++) {
        for (int x = 0; x < across; x++) {
            if (jpeg->restart_interval &&
                y * across + x == (restarts + 1) * jpeg->restart_interval &&
                !restart(reader, input, restarts++))
                return false;
            for (int slot = 0; slot < jpeg->scan.count; slot++)
                if (!read_unit(reader, slot, x, y))
                    return false;
        }
        if (!jpeg->progressive)
            transform_unit_row(jpeg, y);
    }
    return true;
}

static bool build_tables(Reader *reader, YocoError *error) {
    const YocoJpegScan *scan = &reader->jpeg->scan;
    bool has_dc = scan->first == 0 && !scan->refines, has_ac = scan->last > 0;
    for (int slot = 0; slot < scan->count; slot++) {
        const YocoJpegCode *dc = &reader->jpeg->codes[0][scan->dc_codes[slot]];
        const YocoJpegCode *ac = &reader->jpeg->codes[1][scan->ac_codes[slot]];
        if ((has_dc && !dc->defined) || (has_ac && !ac->defined))
            return YOCO_FAIL(error, "JPEG without Huffman tables: a frame cut from a video?");
        build_table(&reader->dc[slot], dc);
        build_table(&reader->ac[slot], ac);
    }
    return true;
}

bool yoco_jpeg_read_scan(YocoJpeg *jpeg, const YocoInput *input, YocoError *error) {
    Reader *reader = yoco_allocate_aligned(1, sizeof *reader, error);
    if (!reader)
        return false;
    reader->jpeg = jpeg;
    reader->data = yoco_allocate_aligned((size_t)(input->size - jpeg->offset) + PADDING, 1, error);
    bool ok = reader->data && build_tables(reader, error);
    if (ok && !read_units(reader, input))
        ok = YOCO_FAIL(error, jpeg->offset + 2 > input->size ? "truncated JPEG"
                                                             : "damaged or truncated JPEG data");
    free(reader->data);
    free(reader);
    return ok;
}
