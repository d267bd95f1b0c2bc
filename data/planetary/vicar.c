// VICAR, JPL's image format: a label of KEY=value pairs, then records of one length. The first
// NLB records are a binary header, and each record starts with NBB bytes that are no pixels.
#include <strings.h>

#include "data/codecs/formats.h"
#include "data/planetary/label.h"
#include "ops/base/memory.h"

// Cuts off the next KEY=value, in place. The value ends at a space outside quotes and brackets.
static bool next_pair(char **next, char **key, char **value) {
    char *equals = strchr(*next, '=');
    if (!equals)
        return false;
    *equals = '\0';
    char *start = equals + 1 + strspn(equals + 1, " "), *end = start;
    for (bool quoted = false, listed = false; *end && (quoted || listed || *end != ' '); end++) {
        quoted ^= *end == '\'';
        listed = quoted ? listed : (listed || *end == '(') && *end != ')';
    }
    *key = yoco_label_unquote(*next);
    *next = end + (*end != '\0');
    *end = '\0';
    *value = yoco_label_unquote(start);
    return true;
}

// The system keywords come first. Properties and the history of tasks follow, and may reuse keys.
static bool parse_label(char *text, YocoStrings *system, YocoStrings *properties,
                        YocoError *error) {
    YocoStrings *section = system;
    for (char *key, *value; next_pair(&text, &key, &value) && strcasecmp(key, "TASK") != 0;) {
        section = strcasecmp(key, "PROPERTY") == 0 ? properties : section;
        if (!yoco_strings_add(section, key, error) || !yoco_strings_add(section, value, error))
            return false;
    }
    return true;
}

// The index of a keyword's value among `choices`. Without the keyword it is the first.
static bool choose(const YocoStrings *system, const char *key, const char *const *choices,
                   int *choice, YocoError *error) {
    const char *value = yoco_keyword_text(system, key);
    for (*choice = 0; choices[*choice]; ++*choice)
        if (!value || strcasecmp(value, choices[*choice]) == 0)
            return true;
    return YOCO_FAIL(error, "%s='%.40s' is not supported", key, value);
}

static bool parse_type(const YocoStrings *system, YocoSource *source, YocoRawLayout *layout,
                       YocoError *error) {
    static const char *const formats[] = {"BYTE", "HALF", "WORD", "FULL",
                                          "LONG", "REAL", "DOUB", NULL};
    static const YocoSampleType types[] = {YOCO_SAMPLE_U8,  YOCO_SAMPLE_I16, YOCO_SAMPLE_I16,
                                           YOCO_SAMPLE_I32, YOCO_SAMPLE_I32, YOCO_SAMPLE_F32,
                                           YOCO_SAMPLE_F64};
    static const char *const integers[] = {"LOW", "HIGH", NULL};
    static const char *const reals[] = {"VAX", "IEEE", "RIEEE", NULL};
    static const char *const compressions[] = {"NONE", NULL};
    int format, order, compression;
    if (!choose(system, "COMPRESS", compressions, &compression, error) ||
        !choose(system, "FORMAT", formats, &format, error))
        return false;
    source->stored.type = types[format];
    bool is_real = yoco_sample_kind(types[format]) == 'f';
    if (!choose(system, is_real ? "REALFMT" : "INTFMT", is_real ? reals : integers, &order, error))
        return false;
    layout->big_endian = order == 1;
    layout->vax_floats = is_real && order == 0;
    return true;
}

static bool parse_layout(const YocoStrings *system, uint64_t label_size, YocoSource *source,
                         YocoRawLayout *layout, YocoError *error) {
    enum { BY_BAND, BY_LINE, BY_PIXEL };
    static const char *const orders[] = {"BSQ", "BIL", "BIP", NULL};
    int64_t samples, lines, bands, record, prefix, header;
    int order;
    if (!yoco_keyword_count(system, "NS", YOCO_LABEL_REQUIRED, &samples, error) ||
        !yoco_keyword_count(system, "NL", YOCO_LABEL_REQUIRED, &lines, error) ||
        !yoco_keyword_count(system, "NB", 1, &bands, error) ||
        !yoco_keyword_count(system, "RECSIZE", YOCO_LABEL_REQUIRED, &record, error) ||
        !yoco_keyword_count(system, "NBB", 0, &prefix, error) ||
        !yoco_keyword_count(system, "NLB", 0, &header, error) ||
        !choose(system, "ORG", orders, &order, error) ||
        !yoco_label_set_shape(source, layout, samples, lines, bands, error))
        return false;
    int64_t size = (int64_t)yoco_sample_size(source->stored.type);
    if (record < prefix + size * (order == BY_PIXEL ? bands : samples) || record > 1 << 30 ||
        header > 1 << 30)
        return YOCO_FAIL(error, "RECSIZE=%lld does not fit the image", (long long)record);
    // By pixel, a record should hold one pixel, but some programs put a whole line in it.
    bool pixel_records = order == BY_PIXEL && record < prefix + size * bands * samples;
    layout->offset = label_size + (uint64_t)(header * record + prefix);
    layout->across = (uint64_t)(pixel_records ? record : order == BY_PIXEL ? size * bands : size);
    layout->down = (uint64_t)(record * (pixel_records ? samples : order == BY_LINE ? bands : 1));
    layout->to_next_band =
        (uint64_t)(order == BY_PIXEL ? size : record * (order == BY_BAND ? lines : 1));
    return true;
}

bool yoco_vicar_open(YocoSource *source, YocoError *error) {
    const char *head = (const char *)source->input.head;
    unsigned long long size = strtoull(head + strspn(head, "LBSIZE= "), NULL, 10);
    if (size > YOCO_LABEL_LIMIT)
        return YOCO_FAIL(error, "LBLSIZE is over the limit of %d bytes", YOCO_LABEL_LIMIT);
    char *text = (char *)yoco_input_load(&source->input, 0, size, error);
    YocoStrings system = {0}, properties = {0};
    YocoRawLayout layout = {0};
    bool ok = text && parse_label(text, &system, &properties, error) &&
              parse_type(&system, source, &layout, error) &&
              parse_layout(&system, size, source, &layout, error);
    for (size_t i = 0; ok && i < properties.count; i += 2)
        ok = yoco_label_no_data(source, properties.items[i], properties.items[i + 1], error);
    source->format = "VICAR";
    yoco_strings_free(&system);
    yoco_strings_free(&properties);
    free(text);
    return ok && yoco_raw_attach(source, &layout, error);
}
