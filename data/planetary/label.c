#include "data/planetary/label.h"

#include <ctype.h>
#include <strings.h>

#include "data/text/text.h"
#include "ops/base/memory.h"

enum { MOST_BANDS = 1 << 16 };

const char *yoco_keyword_text(const YocoStrings *keywords, const char *key) {
    for (size_t i = 0; i + 1 < keywords->count; i += 2)
        if (strcasecmp(keywords->items[i], key) == 0)
            return keywords->items[i + 1];
    return NULL;
}

char *yoco_label_unquote(char *value) {
    value = yoco_text_trim(value);
    size_t length = strlen(value);
    if (length < 2 || (value[0] != '"' && value[0] != '\'') || value[length - 1] != value[0])
        return value;
    value[length - 1] = '\0';
    return yoco_text_trim(value + 1);
}

static bool ends_value(const char *rest) {
    rest += strspn(rest, " \t");
    return !*rest || *rest == '<';
}

bool yoco_label_count(const char *key, const char *text, int64_t fallback, int64_t *count,
                      YocoError *error) {
    *count = fallback;
    if (!text)
        return fallback != YOCO_LABEL_REQUIRED || YOCO_FAIL(error, "the label has no %s", key);
    double value;
    const char *end = yoco_number_scan(text, &value), *point = strchr(text, '.');
    // Some locales write 1024 as 1.024, so 2.000 could be two or two thousand.
    bool may_be_thousands = point && strspn(point + 1, "0123456789") == 3;
    if (!end || !ends_value(end) || may_be_thousands || !yoco_number_is_whole(value, 0, 0x1p40))
        return YOCO_FAIL(error, "%s is \"%.40s\", not a whole number from 0 to 2^40", key, text);
    *count = (int64_t)value;
    return true;
}

bool yoco_keyword_count(const YocoStrings *keywords, const char *key, int64_t fallback,
                        int64_t *count, YocoError *error) {
    return yoco_label_count(key, yoco_keyword_text(keywords, key), fallback, count, error);
}

bool yoco_label_set_shape(YocoSource *source, YocoRawLayout *layout, int64_t samples, int64_t lines,
                          int64_t bands, YocoError *error) {
    if (bands < 1 || bands > MOST_BANDS)
        return YOCO_FAIL(error, "%lld bands: the limit is 1 to %d", (long long)bands, MOST_BANDS);
    layout->bands = (int)bands;
    return yoco_source_set_size(source, samples, lines, error);
}

static bool is_among(const char *word, const char *const *words) {
    for (; *words; words++)
        if (strcasecmp(word, *words) == 0)
            return true;
    return false;
}

static bool declares_no_data(const char *key, YocoSampleType type) {
    static const char *const missing[] = {"MISSING",
                                          "MISSING_CONSTANT",
                                          "NULL",
                                          "NULL_CONSTANT",
                                          "CORE_NULL",
                                          "INVALID_CONSTANT",
                                          "UNKNOWN_CONSTANT",
                                          "ERROR_CONSTANT",
                                          "NOT_APPLICABLE_CONSTANT",
                                          NULL};
    // In unsigned data these are just the darkest and brightest values. Otherwise they are codes
    // near the most negative number.
    static const char *const saturated[] = {"CORE_LOW_REPR_SATURATION",
                                            "CORE_LOW_INSTR_SATURATION",
                                            "CORE_HIGH_REPR_SATURATION",
                                            "CORE_HIGH_INSTR_SATURATION",
                                            "LOW_REPRESENTATION_SATURATION",
                                            "LOW_INSTRUMENT_SATURATION",
                                            "HIGH_REPRESENTATION_SATURATION",
                                            "HIGH_INSTRUMENT_SATURATION",
                                            NULL};
    return is_among(key, missing) || (yoco_sample_kind(type) != 'u' && is_among(key, saturated));
}

static double value_of_bits(uint64_t bits, YocoSampleType type) {
    double value;
    switch (type) {
    case YOCO_SAMPLE_F32: return yoco_float_from_bits((uint32_t)bits);
    case YOCO_SAMPLE_F64: memcpy(&value, &bits, sizeof value); return value;
    default: break;
    }
    uint64_t sign = (uint64_t)(yoco_sample_kind(type) == 'i') << (8 * yoco_sample_size(type) - 1);
    return (double)(bits & ~sign) - (double)(bits & sign);
}

bool yoco_label_no_data(YocoSource *source, const char *key, const char *text, YocoError *error) {
    static const char *const nothing[] = {"N/A", "UNK",  "NULL", "NONE", "NaN",
                                          "INF", "-INF", "",     NULL};
    if (!declares_no_data(key, source->stored.type) || is_among(text, nothing))
        return true;
    bool is_list = text[0] == '('; // a value for each band, and in practice all the same
    const char *first = text + strspn(text, "( ");
    double value = 0;
    const char *end = yoco_number_scan(first, &value);
    // 16#FF7FFFFB# and 0xFF7FFFFB give the sample's bits.
    bool is_hex = strncasecmp(first, "0x", 2) == 0;
    if (is_hex || (end && *end == '#' && yoco_number_is_whole(value, 2, 16))) {
        char *stop;
        uint64_t bits = strtoull(is_hex ? first : end + 1, &stop, is_hex ? 16 : (int)value);
        value = value_of_bits(bits, source->stored.type);
        end = stop + (*stop == '#');
    }
    if (!is_list && (!end || !ends_value(end)))
        return YOCO_FAIL(error, "%s is \"%.40s\", not a number", key, text);
    if (end)
        yoco_source_add_no_data(source, value);
    return true;
}

// Archives hold names in lower case that their labels give in upper case, and the reverse.
static bool find_partner(YocoSource *source, const char *name, YocoError *error) {
    if (!*name || strchr(name, '/'))
        return YOCO_FAIL(error, "the data file \"%.200s\" must be in the label's folder", name);
    int folder = (int)(yoco_path_name(source->path) - source->path);
    char *path = source->partner = yoco_format(error, "%.*s%s", folder, source->path, name);
    for (int attempt = 0; path && attempt < 3 && !yoco_path_exists(path); attempt++)
        for (size_t i = 0; name[i]; i++) {
            int letter = (unsigned char)name[i];
            path[folder + i] = (char)(attempt == 0   ? tolower(letter)
                                      : attempt == 1 ? toupper(letter)
                                                     : letter);
        }
    return path != NULL;
}

bool yoco_label_attach(YocoSource *source, const char *name, const YocoRawLayout *layout,
                       YocoError *error) {
    if (!name)
        return yoco_raw_attach(source, layout, error);
    if (!find_partner(source, name, error))
        return false;
    yoco_input_close(&source->input);
    return (yoco_input_open(&source->input, source->partner, error) &&
            yoco_raw_attach(source, layout, error)) ||
           YOCO_FAIL_IN(error, "%s", source->partner);
}
