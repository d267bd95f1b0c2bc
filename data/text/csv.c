#include "data/text/csv.h"

#include <string.h>

char yoco_csv_separator(const char *header) {
    const char *found = strpbrk(header, ",;");
    return *(found ? found : strchr(header, '\t') ? "\t" : ",");
}

char *yoco_csv_field(char **rest, char separator) {
    if (!*rest)
        return NULL;
    char *field = *rest + strspn(*rest, " "), *from = field, *to = field;
    bool quoted = *from == '"';
    for (from += quoted; *from && (quoted || *from != separator); from++) {
        if (quoted && *from == '"' && from[1] != '"') {
            quoted = false;
            continue;
        }
        from += quoted && *from == '"';
        *to++ = *from;
    }
    *rest = *from ? from + 1 : NULL;
    *to = '\0';
    return yoco_text_trim(field);
}

void yoco_csv_write_field(YocoBuffer *out, const char *text) {
    bool quoted = strpbrk(text, ",;\"\t\r\n");
    yoco_buffer_append(out, "\"", quoted);
    yoco_buffer_append(out, "'", *text && strchr("=+-@\t\r", *text));
    for (; *text; text++) {
        yoco_buffer_append(out, "\"", *text == '"');
        yoco_buffer_append(out, text, 1);
    }
    yoco_buffer_append(out, "\"", quoted);
}
