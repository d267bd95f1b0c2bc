// XML as Pascal VOC and PDS4 use it: elements that hold text or other elements. Attributes and
// namespace prefixes are dropped, and a DOCTYPE's entities are never expanded. Every getter takes
// NULL, so look-ups can be chained.
#ifndef YOCO_DATA_XML_H
#define YOCO_DATA_XML_H

#include "data/text/text.h"

enum { YOCO_XML_MAX_DEPTH = 128 };

// An element is followed in memory by all that it holds.
typedef struct {
    const char *name;
    const char *text; // trimmed; "" for an element that holds others
    uint32_t span;    // how far away the next sibling is
    int line;
} YocoXmlElement;

// Owns its elements and their strings.
typedef struct {
    YocoXmlElement *root;
    char *strings;
} YocoXml;

// Errors start with the line. On failure there is nothing to free.
bool yoco_xml_parse(const void *bytes, size_t size, YocoXml *xml, YocoError *error);
bool yoco_xml_read(const char *path, YocoXml *xml, YocoError *error);
void yoco_xml_free(YocoXml *xml);

// The next direct child of `parent` called `name`, after `child` or from the start if that is
// NULL. Letter case is ignored, and a NULL name matches any.
const YocoXmlElement *yoco_xml_next(const YocoXmlElement *parent, const YocoXmlElement *child,
                                    const char *name);
// The first such child, and its text. NULL if there is none.
const YocoXmlElement *yoco_xml_child(const YocoXmlElement *parent, const char *name);
const char *yoco_xml_text(const YocoXmlElement *parent, const char *name);

// Appends `text` so that it stays text in XML, SVG or HTML, in an element or an attribute.
void yoco_xml_write_text(YocoBuffer *out, const char *text);

#endif
