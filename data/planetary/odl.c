#include "data/planetary/odl.h"

#include <strings.h>

#include "data/text/text.h"

typedef struct {
    char *next;
    int line;
    int depth, image_depth; // image_depth is 0 outside the image
} Parser;

// Comments should end on their line. Some run on and some are never closed, so one ends at the
// first "*/" if that comes before the next "/*", and otherwise with its line.
static void blank_comment(char *start) {
    char *end = start + 2;
    while (*end && strncmp(end, "*/", 2) != 0 && strncmp(end, "/*", 2) != 0)
        end++;
    size_t size = *end == '*' ? (size_t)(end + 2 - start) : strcspn(start, "\r\n");
    for (size_t i = 0; i < size; i++)
        start[i] = start[i] == '\r' || start[i] == '\n' ? start[i] : ' ';
}

// Cuts off one statement: a line, or more while a quote or a bracket is open or a value is due.
static char *next_statement(Parser *parser) {
    char *start = parser->next, *at = start, last = 0;
    bool quoted = false;
    for (int brackets = 0; *at; at++) {
        if (!quoted && at[0] == '/' && at[1] == '*')
            blank_comment(at);
        bool line_ends = *at == '\n' || (*at == '\r' && at[1] != '\n');
        parser->line += line_ends;
        if (line_ends && !quoted && brackets <= 0 && last != '=')
            break;
        quoted ^= *at == '"';
        brackets += quoted ? 0 : (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
        last = (unsigned char)*at > ' ' ? *at : last;
    }
    parser->next = at + (*at != '\0');
    *at = '\0';
    return start;
}

static bool is(const char *text, const char *word) {
    return strcasecmp(text, word) == 0;
}

// Finds END before looking for the end of its line, since pixels may follow it at once.
static bool at_end(Parser *parser) {
    char *word = parser->next + strspn(parser->next, " \t");
    return !*word || (strncasecmp(word, "END", 3) == 0 && (unsigned char)word[3] <= ' ');
}

static bool take_statement(Parser *parser, char *statement, YocoOdl *odl, YocoError *error) {
    char *equals = strchr(statement, '=');
    if (equals)
        *equals = '\0';
    const char *key = yoco_text_trim(statement);
    const char *value = equals ? yoco_label_unquote(equals + 1) : "";
    bool in_image = parser->image_depth && parser->depth == parser->image_depth;
    if (is(key, "OBJECT") || is(key, "GROUP") || is(key, "BEGIN_OBJECT") ||
        is(key, "BEGIN_GROUP")) {
        parser->depth++;
        if (is(value, "IMAGE") && !odl->has_image && parser->depth > 0)
            parser->image_depth = parser->depth;
        odl->has_image |= parser->image_depth > 0;
    } else if (is(key, "END_OBJECT") || is(key, "END_GROUP")) {
        parser->depth--;
        parser->image_depth *= !in_image;
    } else if (in_image && *key) {
        if (!equals || strpbrk(key, " \t"))
            return YOCO_FAIL(error, "\"%.40s\" is not KEY = value", key);
        return yoco_strings_add(&odl->image, key, error) &&
               yoco_strings_add(&odl->image, value, error);
    } else if (is(key, "RECORD_BYTES") || is(key, "RECORD_TYPE") || is(key, "^IMAGE")) {
        return yoco_strings_add(&odl->file, key, error) &&
               yoco_strings_add(&odl->file, value, error);
    }
    return true;
}

bool yoco_odl_parse(char *text, YocoOdl *odl, YocoError *error) {
    Parser parser = {.next = text, .line = 1};
    while (!at_end(&parser)) {
        int line = parser.line;
        if (!take_statement(&parser, next_statement(&parser), odl, error))
            return YOCO_FAIL_IN(error, "line %d", line);
    }
    odl->size = (size_t)(parser.next - text);
    return !parser.image_depth || YOCO_FAIL(error, "truncated label: its IMAGE has no END_OBJECT");
}

void yoco_odl_free(YocoOdl *odl) {
    yoco_strings_free(&odl->file);
    yoco_strings_free(&odl->image);
}
