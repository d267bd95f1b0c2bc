// Recursive descent over text that ends in a zero byte. Names and text are copied into one block
// of the input's size, which is enough: each loses a '<' for the zero byte that it gains.
#include "data/text/xml.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "ops/base/memory.h"

#define SPACES " \t\n"

typedef struct {
    const char *next;
    const char *counted; // `line` is the line of this place
    int line;
    char *strings_end;
    YocoXmlElement *elements;
    size_t count, capacity;
    YocoError *error;
} Parser;

static int current_line(Parser *parser) {
    for (; parser->counted < parser->next; parser->counted++)
        parser->line += *parser->counted == '\n';
    return parser->line;
}

static bool malformed(Parser *parser, const char *cause) {
    return YOCO_FAIL(parser->error, "line %d: bad XML: %s", current_line(parser),
                     *parser->next ? cause : "it ends early");
}

static bool take(Parser *parser, const char *word) {
    bool found = strncmp(parser->next, word, strlen(word)) == 0;
    parser->next += found ? strlen(word) : 0;
    return found;
}

// Moves past the next `closer`, or to the end, which the caller then reports.
static void skip_past(Parser *parser, const char *closer) {
    while (*parser->next && !take(parser, closer))
        parser->next++;
}

static bool skip_remark(Parser *parser) {
    const char *closer = take(parser, "<!--") ? "-->" : take(parser, "<?") ? "?>" : NULL;
    if (closer)
        skip_past(parser, closer);
    return closer;
}

// What may stand before and after the root element.
static void skip_outside(Parser *parser) {
    for (;;) {
        parser->next += strspn(parser->next, SPACES);
        if (take(parser, "<!DOCTYPE")) {
            parser->next += strcspn(parser->next, "[>");
            if (*parser->next == '[')
                skip_past(parser, "]");
            skip_past(parser, ">");
        } else if (!skip_remark(parser))
            return;
    }
}

// The code point that a reference such as &amp; or &#233; stands for, or 0.
static uint32_t take_reference(Parser *parser) {
    static const char *const names[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;"};
    for (size_t i = 0; i < YOCO_COUNT(names); i++)
        if (take(parser, names[i]))
            return (uint32_t) "<>&\"'"[i];
    int base = take(parser, "&#x") ? 16 : take(parser, "&#") ? 10 : 0;
    if (!base || !isxdigit((unsigned char)*parser->next))
        return 0;
    char *end;
    unsigned long code = strtoul(parser->next, &end, base);
    parser->next = end;
    return take(parser, ";") && code <= 0x10ffff ? (uint32_t)code : 0;
}

// Copies text up to the next tag.
static bool copy_text(Parser *parser) {
    while (*parser->next) {
        if (*parser->next == '&') {
            uint32_t code = take_reference(parser);
            if (!code)
                return malformed(parser, "an unknown reference; write & as &amp;");
            parser->strings_end = yoco_utf8_encode(parser->strings_end, code);
        } else if (*parser->next != '<')
            *parser->strings_end++ = *parser->next++;
        else if (take(parser, "<![CDATA["))
            while (*parser->next && !take(parser, "]]>"))
                *parser->strings_end++ = *parser->next++;
        else if (!skip_remark(parser))
            return true;
    }
    return malformed(parser, "");
}

// Stops at the '>' or '/' that ends a tag.
static void skip_attributes(Parser *parser) {
    for (;;) {
        parser->next += strcspn(parser->next, "\"'/<>");
        const char *quote = take(parser, "\"") ? "\"" : take(parser, "'") ? "'" : NULL;
        if (!quote)
            return;
        skip_past(parser, quote);
    }
}

static bool parse_element(Parser *parser, int depth);

static bool parse_content(Parser *parser, size_t index, const char *name, int depth) {
    char *text = parser->strings_end;
    if (!copy_text(parser))
        return false;
    *parser->strings_end++ = '\0';
    if (parser->next[1] == '/')
        parser->elements[index].text = yoco_text_trim(text);
    while (!take(parser, "</"))
        if (!parse_element(parser, depth + 1) || !copy_text(parser))
            return false;
    bool matches = take(parser, name);
    parser->next += strspn(parser->next, SPACES);
    return (matches && take(parser, ">")) ||
           YOCO_FAIL(parser->error, "line %d: bad XML: expected </%.80s>", current_line(parser),
                     name);
}

static bool parse_element(Parser *parser, int depth) {
    if (depth > YOCO_XML_MAX_DEPTH)
        return YOCO_FAIL(parser->error, "line %d: XML nested deeper than the limit of %d",
                         current_line(parser), YOCO_XML_MAX_DEPTH);
    size_t length = take(parser, "<") ? strcspn(parser->next, SPACES "/<>") : 0;
    if (length == 0)
        return malformed(parser, "expected a tag");
    char *name = memcpy(parser->strings_end, parser->next, length);
    name[length] = '\0';
    parser->strings_end += length + 1;
    parser->next += length;

    size_t index = parser->count++;
    if (!yoco_reserve(&parser->elements, &parser->capacity, parser->count, sizeof(YocoXmlElement),
                      parser->error))
        return false;
    const char *colon = strchr(name, ':');
    parser->elements[index] =
        (YocoXmlElement){colon ? colon + 1 : name, "", 1, current_line(parser)};
    skip_attributes(parser);
    if (take(parser, "/>"))
        return true;
    if (!take(parser, ">"))
        return malformed(parser, "expected '>'");
    bool ok = parse_content(parser, index, name, depth);
    parser->elements[index].span = (uint32_t)(parser->count - index);
    return ok;
}

// Frees `text`.
static bool parse_document(YocoBuffer *text, YocoXml *xml, YocoError *error) {
    const char *start = (const char *)text->bytes;
    xml->strings = yoco_allocate(text->size + 1, 1, error);
    Parser parser = {start, start, 1, xml->strings, .error = error};
    skip_outside(&parser);
    bool ok = xml->strings && parse_element(&parser, 1);
    skip_outside(&parser);
    ok = ok && (!*parser.next || malformed(&parser, "more follows the root element"));
    xml->root = parser.elements;
    yoco_buffer_free(text);
    if (!ok)
        yoco_xml_free(xml);
    return ok;
}

bool yoco_xml_parse(const void *bytes, size_t size, YocoXml *xml, YocoError *error) {
    YocoBuffer text;
    *xml = (YocoXml){0};
    return yoco_text_copy(bytes, size, &text, error) && parse_document(&text, xml, error);
}

bool yoco_xml_read(const char *path, YocoXml *xml, YocoError *error) {
    YocoBuffer text;
    *xml = (YocoXml){0};
    return yoco_text_read(path, &text, error) &&
           (parse_document(&text, xml, error) || YOCO_FAIL_IN(error, "%s", path));
}

void yoco_xml_free(YocoXml *xml) {
    free(xml->root);
    free(xml->strings);
    *xml = (YocoXml){0};
}

const YocoXmlElement *yoco_xml_next(const YocoXmlElement *parent, const YocoXmlElement *child,
                                    const char *name) {
    if (!parent)
        return NULL;
    for (child = child ? child + child->span : parent + 1; child < parent + parent->span;
         child += child->span)
        if (!name || strcasecmp(child->name, name) == 0)
            return child;
    return NULL;
}

const YocoXmlElement *yoco_xml_child(const YocoXmlElement *parent, const char *name) {
    return yoco_xml_next(parent, NULL, name);
}

const char *yoco_xml_text(const YocoXmlElement *parent, const char *name) {
    const YocoXmlElement *child = yoco_xml_child(parent, name);
    return child ? child->text : NULL;
}

void yoco_xml_write_text(YocoBuffer *out, const char *text) {
    for (int length; *text; text += YOCO_MAX(length, 1)) {
        length = yoco_utf8_length(text);
        if (strchr("<>&\"'\t\n\r", *text))
            yoco_buffer_print(out, "&#%d;", *text);
        else if (length == 0 || (unsigned char)*text < ' ') // XML has no way to hold these
            yoco_buffer_print(out, "&#xfffd;");
        else
            yoco_buffer_append(out, text, (size_t)length);
    }
}
