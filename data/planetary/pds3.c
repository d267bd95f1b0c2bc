// PDS3 images, and the ODL labels of the Mars rovers. The label comes before the pixels or has a
// file of its own; ^IMAGE points to the pixels and the IMAGE object describes them.
#include <ctype.h>
#include <strings.h>

#include "data/codecs/formats.h"
#include "data/planetary/odl.h"
#include "data/text/text.h"
#include "ops/base/memory.h"

// Compares without regard to case, taking a space for an underscore. Returns what follows `word`.
static const char *after(const char *text, const char *word) {
    for (; *word; text++, word++)
        if ((*text == ' ' ? '_' : toupper((unsigned char)*text)) != *word)
            return NULL;
    return text;
}

static bool is(const char *text, const char *word) {
    const char *rest = after(text, word);
    return rest && !*rest;
}

// A type is a machine, which gives the byte order, and a kind of number: MSB_UNSIGNED_INTEGER.
static bool parse_type(const YocoStrings *image, YocoSource *source, YocoRawLayout *layout,
                       YocoError *error) {
    static const char *const machines[] = {"LSB_", "PC_",  "VAX_",  "MSB_",
                                           "SUN_", "MAC_", "IEEE_", ""};
    enum { FIRST_BIG_ENDIAN = 3 };
    const char *name = yoco_keyword_text(image, "SAMPLE_TYPE");
    int64_t bits;
    if (!name)
        return YOCO_FAIL(error, "the label has no SAMPLE_TYPE");
    if (!yoco_keyword_count(image, "SAMPLE_BITS", YOCO_LABEL_REQUIRED, &bits, error))
        return false;
    int machine = 0;
    const char *number;
    while (!(number = after(name, machines[machine])))
        machine++;
    char kind = is(number, "UNSIGNED_INTEGER")              ? 'u'
                : is(number, "INTEGER")                     ? 'i'
                : is(number, "REAL") || is(number, "FLOAT") ? 'f'
                                                            : '?';
    layout->big_endian = machine >= FIRST_BIG_ENDIAN;
    layout->vax_floats = is(name, "VAX_REAL");
    return yoco_sample_type_find(kind, bits, &source->stored.type) ||
           YOCO_FAIL(error, "SAMPLE_TYPE %.40s with %lld bits is not supported", name,
                     (long long)bits);
}

static bool check_encoding(const YocoStrings *image, YocoError *error) {
    static const char *const plain[] = {"N/A", "NONE", "UNCOMPRESSED", "DCT_DECOMPRESSED"};
    const char *encoding = yoco_keyword_text(image, "ENCODING_TYPE");
    for (size_t i = 0; i < YOCO_COUNT(plain); i++)
        if (!encoding || is(encoding, plain[i]))
            return true;
    return YOCO_FAIL(error, "ENCODING_TYPE %.60s is not supported", encoding);
}

static bool parse_layout(const YocoStrings *image, YocoSource *source, YocoRawLayout *layout,
                         YocoError *error) {
    int64_t samples, lines, bands, prefix, suffix;
    if (!yoco_keyword_count(image, "LINE_SAMPLES", YOCO_LABEL_REQUIRED, &samples, error) ||
        !yoco_keyword_count(image, "LINES", YOCO_LABEL_REQUIRED, &lines, error) ||
        !yoco_keyword_count(image, "BANDS", 1, &bands, error) ||
        !yoco_keyword_count(image, "LINE_PREFIX_BYTES", 0, &prefix, error) ||
        !yoco_keyword_count(image, "LINE_SUFFIX_BYTES", 0, &suffix, error) ||
        !yoco_label_set_shape(source, layout, samples, lines, bands, error))
        return false;
    const char *storage = yoco_keyword_text(image, "BAND_STORAGE_TYPE");
    bool sequential = bands == 1 || !storage || is(storage, "BAND_SEQUENTIAL");
    bool by_pixel = !sequential && is(storage, "SAMPLE_INTERLEAVED");
    if (!sequential && !by_pixel && !is(storage, "LINE_INTERLEAVED"))
        return YOCO_FAIL(error, "BAND_STORAGE_TYPE %.40s is not supported", storage);
    uint64_t size = yoco_sample_size(source->stored.type);
    layout->offset = (uint64_t)prefix;
    layout->across = by_pixel ? size * bands : size;
    layout->down = prefix + size * samples * (sequential ? 1 : bands) + suffix;
    layout->to_next_band = sequential ? layout->down * lines : by_pixel ? size : size * samples;
    return true;
}

// Splits "FILE", ("FILE", 3), 3 or 2049 <BYTES>, in place. Either part may come out NULL.
static void split_pointer(char *pointer, char **name, char **place) {
    size_t length = strlen(pointer);
    if (pointer[0] == '(' && pointer[length - 1] == ')') {
        pointer[length - 1] = '\0';
        pointer++;
    }
    char *comma = strrchr(pointer, ',');
    if (comma)
        *comma = '\0';
    pointer = yoco_label_unquote(pointer);
    double number;
    const char *rest = yoco_number_scan(pointer, &number);
    bool is_place = !comma && rest && strchr(" \t<", *rest);
    *name = is_place ? NULL : pointer;
    *place = is_place ? pointer : comma ? yoco_text_trim(comma + 1) : NULL;
}

// Places count from 1, in records unless they say otherwise.
static bool follow_pointer(YocoSource *source, const YocoOdl *odl, char *pointer,
                           YocoRawLayout *layout, YocoError *error) {
    char *name, *place;
    int64_t number, unit = 1;
    split_pointer(pointer, &name, &place);
    const char *bracket = place ? strchr(place, '<') : NULL;
    bool in_bytes = bracket && after(bracket + strspn(bracket, "< "), "BYTE");
    if (!yoco_label_count("^IMAGE", place, 1, &number, error) ||
        (!in_bytes && number > 1 &&
         !yoco_keyword_count(&odl->file, "RECORD_BYTES", YOCO_LABEL_REQUIRED, &unit, error)))
        return false;
    double offset = (double)(number - 1) * (double)unit;
    // Some writers let a label spill into the first record of pixels, but never past it.
    bool in_label = !name && (number < 2 || offset + (double)unit < (double)odl->size);
    if (in_label || number < 1 || offset > 0x1p50 || unit == 0)
        return YOCO_FAIL(error, "^IMAGE does not point to pixels: has the label been edited?");
    if (!name && source->input.head[0] == 0xef)
        return YOCO_FAIL(error, "a text editor has added a byte order mark, and moved the pixels");
    layout->offset += (uint64_t)offset;
    return yoco_label_attach(source, name, layout, error);
}

static bool open_image(YocoSource *source, const YocoOdl *odl, YocoError *error) {
    const char *records = yoco_keyword_text(&odl->file, "RECORD_TYPE");
    const char *pointer = yoco_keyword_text(&odl->file, "^IMAGE");
    YocoRawLayout layout = {0};
    if (!odl->has_image || !pointer)
        return YOCO_FAIL(error, "the label has no %s", odl->has_image ? "^IMAGE" : "IMAGE object");
    if (records && is(records, "VARIABLE_LENGTH"))
        return YOCO_FAIL(error, "RECORD_TYPE VARIABLE_LENGTH is not supported");
    if (!check_encoding(&odl->image, error) || !parse_type(&odl->image, source, &layout, error) ||
        !parse_layout(&odl->image, source, &layout, error))
        return false;
    for (size_t i = 0; i < odl->image.count; i += 2)
        if (!yoco_label_no_data(source, odl->image.items[i], odl->image.items[i + 1], error))
            return false;
    char *copy = yoco_format(error, "%s", pointer);
    bool ok = copy && follow_pointer(source, odl, copy, &layout, error);
    free(copy);
    return ok;
}

bool yoco_pds3_open(YocoSource *source, YocoError *error) {
    uint64_t size = YOCO_MIN(source->input.size, YOCO_LABEL_LIMIT);
    char *text = (char *)yoco_input_load(&source->input, 0, size, error);
    YocoOdl odl = {0};
    bool ok = text && yoco_odl_parse(text + strspn(text, "\xef\xbb\xbf"), &odl, error);
    if (ok && odl.size + 3 >= YOCO_LABEL_LIMIT)
        ok = YOCO_FAIL(error, "no END within the limit of %d bytes for a label", YOCO_LABEL_LIMIT);
    source->holds_no_image = ok && !odl.has_image && !yoco_keyword_text(&odl.file, "^IMAGE");
    source->format = "PDS3";
    ok = ok && open_image(source, &odl, error);
    yoco_odl_free(&odl);
    free(text);
    return ok;
}
