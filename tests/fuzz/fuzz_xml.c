// Parses any bytes as XML, and checks that each element's text can be written and read back.
#include <stdlib.h>

#include "data/text/xml.h"

static void walk(const YocoXmlElement *element) {
    YocoBuffer out = {0};
    yoco_buffer_print(&out, "<a>");
    yoco_xml_write_text(&out, element->name);
    yoco_xml_write_text(&out, element->text);
    yoco_buffer_print(&out, "</a>");
    YocoXml again;
    YocoError error;
    if (!yoco_xml_parse(out.bytes, out.size, &again, &error) || again.root->span != 1)
        abort();
    yoco_xml_free(&again);
    yoco_buffer_free(&out);
    for (const YocoXmlElement *child = NULL; (child = yoco_xml_next(element, child, NULL));)
        walk(child);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    YocoXml xml;
    YocoError error;
    if (yoco_xml_parse(bytes, size, &xml, &error)) {
        walk(xml.root);
        yoco_xml_free(&xml);
    }
    return 0;
}
