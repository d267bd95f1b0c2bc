// PDS4 images: an XML label that describes an array in another file.
#include <strings.h>

#include "data/codecs/formats.h"
#include "data/planetary/label.h"
#include "data/text/xml.h"
#include "ops/base/memory.h"

typedef struct {
    const char *name;
    int64_t size;
    uint64_t step;
} Axis;

static bool skip_word(const char **text, const char *word) {
    bool found = strncasecmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

// UnsignedByte, SignedMSB2, IEEE754LSBSingle and so on.
static bool parse_type(const char *name, YocoSource *source, YocoRawLayout *layout,
                       YocoError *error) {
    const char *rest = name ? name : "";
    char kind = skip_word(&rest, "Unsigned")  ? 'u'
                : skip_word(&rest, "Signed")  ? 'i'
                : skip_word(&rest, "IEEE754") ? 'f'
                                              : '?';
    layout->big_endian = skip_word(&rest, "MSB");
    int size = !layout->big_endian && !skip_word(&rest, "LSB") ? skip_word(&rest, "Byte")
               : skip_word(&rest, "2")                         ? 2
               : skip_word(&rest, kind == 'f' ? "Single" : "4")
                   ? 4
                   : 8 * skip_word(&rest, kind == 'f' ? "Double" : "8");
    return (!*rest && yoco_sample_type_find(kind, 8 * size, &source->stored.type)) ||
           YOCO_FAIL(error, "data_type \"%.40s\" is not supported", name ? name : "");
}

static bool child_count(const YocoXmlElement *parent, const char *name, int64_t *count,
                        YocoError *error) {
    return yoco_label_count(name, yoco_xml_text(parent, name), YOCO_LABEL_REQUIRED, count, error) ||
           YOCO_FAIL_IN(error, "line %d", parent->line);
}

// Puts the axes in the file's order, the slowest first.
static bool parse_axes(const YocoXmlElement *array, int rank, Axis *axes, YocoError *error) {
    int found = 0;
    for (const YocoXmlElement *axis = NULL; (axis = yoco_xml_next(array, axis, "Axis_Array"));
         found++) {
        int64_t number, size;
        if (!child_count(axis, "sequence_number", &number, error) ||
            !child_count(axis, "elements", &size, error))
            return false;
        if (number < 1 || number > rank || axes[number - 1].name)
            return YOCO_FAIL(error, "line %d: sequence_number is repeated or not from 1 to %d",
                             axis->line, rank);
        const char *name = yoco_xml_text(axis, "axis_name");
        axes[number - 1] = (Axis){name ? name : "", size, 0};
    }
    return found == rank || YOCO_FAIL(error, "%s has %d Axis_Array", array->name, found);
}

static bool is_named(const Axis *axis, const char *name) {
    return axis->name && strcasecmp(axis->name, name) == 0;
}

// Lines come before samples unless their names say otherwise. The bands are the axis that is
// neither, or else the first.
static bool parse_layout(const YocoXmlElement *array, YocoSource *source, YocoRawLayout *layout,
                         YocoError *error) {
    int rank = array->name[strlen("Array_")] - '0', band = 0;
    Axis axes[3] = {{.size = 1}};
    const char *order = yoco_xml_text(array, "axis_index_order");
    if (order && strncasecmp(order, "Last", 4) != 0)
        return YOCO_FAIL(error, "axis_index_order \"%.40s\" is not supported", order);
    if (!parse_axes(array, rank, axes + 3 - rank, error))
        return false;
    uint64_t step = yoco_sample_size(source->stored.type);
    for (int i = 2; i >= 0; step *= (uint64_t)axes[i--].size) {
        axes[i].step = step;
        band = is_named(&axes[i], "Line") || is_named(&axes[i], "Sample") ? band : i;
    }
    const Axis *first = &axes[band == 0], *second = &axes[band == 2 ? 1 : 2];
    bool swapped = is_named(first, "Sample") && is_named(second, "Line");
    const Axis *lines = swapped ? second : first, *samples = swapped ? first : second;
    layout->across = samples->step;
    layout->down = lines->step;
    layout->to_next_band = axes[band].step;
    return yoco_label_set_shape(source, layout, samples->size, lines->size, axes[band].size, error);
}

static bool open_array(YocoSource *source, const YocoXmlElement *area, const YocoXmlElement *array,
                       YocoError *error) {
    const char *name = yoco_xml_text(yoco_xml_child(area, "File"), "file_name");
    const char *type = yoco_xml_text(yoco_xml_child(array, "Element_Array"), "data_type");
    const YocoXmlElement *constants = yoco_xml_child(array, "Special_Constants");
    YocoRawLayout layout = {0};
    int64_t offset;
    if (!name)
        return YOCO_FAIL(error, "the label has no file_name");
    if (!child_count(array, "offset", &offset, error) ||
        !parse_type(type, source, &layout, error) || !parse_layout(array, source, &layout, error))
        return false;
    for (const YocoXmlElement *item = NULL; (item = yoco_xml_next(constants, item, NULL));)
        if (!yoco_label_no_data(source, item->name, item->text, error))
            return YOCO_FAIL_IN(error, "line %d", item->line);
    layout.offset = (uint64_t)offset;
    return yoco_label_attach(source, name, &layout, error);
}

// Opens the first array that is an image, or failing that, any of two or three axes.
static bool open_product(YocoSource *source, const YocoXmlElement *product, YocoError *error) {
    static const char *const names[] = {"Array_2D_Image",    "Array_3D_Image", "Array_2D_Map",
                                        "Array_3D_Spectrum", "Array_2D",       "Array_3D"};
    for (size_t i = 0; i < YOCO_COUNT(names); i++)
        for (const YocoXmlElement *area = NULL; (area = yoco_xml_next(product, area, NULL));)
            if (yoco_xml_child(area, names[i]))
                return open_array(source, area, yoco_xml_child(area, names[i]), error);
    source->holds_no_image = true;
    return YOCO_FAIL(error, "XML, but not a PDS4 label with an Array_2D_Image or Array_3D_Image");
}

bool yoco_pds4_open(YocoSource *source, YocoError *error) {
    if (source->input.size > YOCO_LABEL_LIMIT)
        return YOCO_FAIL(error, "over the limit of %d bytes for a label", YOCO_LABEL_LIMIT);
    uint8_t *text = yoco_input_load(&source->input, 0, source->input.size, error);
    YocoXml xml;
    bool ok = text && yoco_xml_parse(text, (size_t)source->input.size, &xml, error);
    free(text);
    if (!ok)
        return false;
    source->format = "PDS4";
    ok = open_product(source, xml.root, error);
    yoco_xml_free(&xml);
    return ok;
}
