#include "apps/page/page.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "apps/command.h"
#include "apps/files/output_names.h"
#include "data/text/text.h"
#include "ops/base/memory.h"

#define OPENING "<!DOCTYPE html>\n<html lang=en>\n<meta name=generator content=\"yoco %s\">\n"

static const char STYLE[] =
    "body{font:15px/1.45 system-ui,sans-serif;color:#1d2228;background:#fff;max-width:1120px;"
    "margin:0 auto;padding:16px 20px 60px;overflow-wrap:anywhere}\n"
    "h2{margin:36px 0 0;border-top:1px solid #dde1e6;padding-top:14px}\n"
    "p,figcaption{color:#4a535e;margin:6px 0 12px}\n"
    ".facts,.row{display:flex;flex-wrap:wrap;gap:12px 20px}\n"
    ".facts div{background:#f1f3f6;border-radius:6px;padding:8px 14px}\n"
    ".facts b{display:block;font-size:22px}\n"
    ".row>*{max-width:100%}.scroll{overflow-x:auto}\n"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:3px 10px;text-align:right;border-bottom:1px solid #e6e9ed;white-space:nowrap}\n"
    "tr>:first-child{text-align:left;white-space:normal;min-width:6em}\n"
    "figure{margin:0;width:540px;max-width:100%}\n"
    "figure.small{width:265px}figure.tiny{width:160px}\n"
    "figcaption{font-size:13px;margin:2px 0 0}figcaption b{color:#1d2228}\n"
    "svg{display:block;width:100%}.pair{display:flex;gap:6px}.pair svg{min-width:0}\n"
    "img{width:100%;image-rendering:pixelated;display:block}\n"
    ".key{display:inline-block;width:10px;height:10px;margin:0 4px 0 10px}\n"
    ".chart text{font-size:12px;fill:#4a535e}.chart path{stroke:#e6e9ed}\n"
    ".chart polyline{fill:none;stroke-width:2;stroke-linejoin:round}\n"
    ".view{background:#30343a;max-height:80vh}\n"
    ".view *{vector-effect:non-scaling-stroke}\n"
    ".view rect,.view circle{fill:none;stroke:currentColor;stroke-width:1.5;pointer-events:all}\n"
    ".view text{fill:currentColor;stroke:#000;stroke-width:2.5;paint-order:stroke}\n";

char *page_path(const char *folder, const char *command) {
    char *path = path_in(folder, "report.html"), opening[128];
    snprintf(opening, sizeof opening, OPENING, command);
    if (holds_other_file(path, opening))
        fail("%s is not a report of yoco %s, and would be lost: choose another --out", path,
             command);
    return path;
}

// The policy makes the browser itself refuse anything from outside the file.
YocoBuffer page_begin(const char *command, const char *title) {
    YocoBuffer page = {0};
    yoco_buffer_print(&page,
                      OPENING "<meta charset=utf-8>\n"
                              "<meta name=viewport content=\"width=device-width\">\n"
                              "<meta http-equiv=Content-Security-Policy content=\"default-src "
                              "'none'; img-src data:; style-src 'unsafe-inline'; script-src "
                              "'unsafe-inline'\">\n<style>\n%s</style>\n",
                      command, STYLE);
    page_element(&page, "title", title);
    page_element(&page, "h1", title);
    return page;
}

void page_finish(YocoBuffer *page, const char *path) {
    yoco_buffer_print(page, "\n</html>\n");
    write_result(path, page);
}

void page_text(YocoBuffer *page, const char *text) {
    while (*text) {
        int length = yoco_utf8_length(text);
        if (!length || (unsigned char)*text < ' ')
            yoco_buffer_print(page, "&#xFFFD;");
        else if (strchr("<>&\"'", *text))
            yoco_buffer_print(page, "&#%d;", *text);
        else
            yoco_buffer_append(page, text, (size_t)length);
        text += YOCO_MAX(length, 1);
    }
}

void page_element(YocoBuffer *page, const char *tag, const char *text) {
    yoco_buffer_print(page, "<%s>", tag);
    page_text(page, text);
    yoco_buffer_print(page, "</%s>", tag);
}

void page_section(YocoBuffer *page, const char *heading, const char *explanation) {
    yoco_buffer_print(page, "\n");
    page_element(page, "h2", heading);
    page_element(page, "p", explanation);
}

void page_part(YocoBuffer *page, const char *opening, YocoBuffer *part, const char *closing) {
    page->failed |= part->failed;
    yoco_buffer_print(page, "%s", opening);
    yoco_buffer_append(page, part->bytes, part->size);
    yoco_buffer_print(page, "%s", closing);
    yoco_buffer_free(part);
}

void page_fact(YocoBuffer *page, const char *name, const char *format, ...) {
    char value[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    yoco_buffer_print(page, "<div>");
    page_element(page, "b", value);
    page_text(page, name);
    yoco_buffer_print(page, "</div>");
}

void page_key(YocoBuffer *page, const char *colour, const char *meaning) {
    yoco_buffer_print(page, " <i class=key style=\"background:%s\"></i>", colour);
    page_text(page, meaning);
}

void page_file_address(YocoBuffer *page, const char *name) {
    for (const unsigned char *byte = (const unsigned char *)name; *byte; byte++)
        yoco_buffer_print(page, isalnum(*byte) || strchr("._-", *byte) ? "%c" : "%%%02X", *byte);
}

// Base64 (RFC 4648): three bytes become four digits.
void page_image_address(YocoBuffer *page, const YocoImage *image) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    YocoError error;
    YocoBuffer file = {0};
    require(yoco_png_encode(image, &file, &error), &error);
    yoco_buffer_print(page, "data:image/png;base64,");
    uint8_t *to = yoco_buffer_extend(page, YOCO_DIVIDE_UP(file.size, 3) * 4);
    for (size_t at = 0; to && at < file.size; at += 3) {
        size_t present = YOCO_MIN(file.size - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < present; i++)
            bits |= (uint32_t)file.bytes[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            *to++ = i <= present ? (uint8_t)digits[bits >> (18 - 6 * i) & 63] : '=';
    }
    yoco_buffer_free(&file);
}
