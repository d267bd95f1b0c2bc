#include "data/text/text.h"

#include <string.h>

static bool looks_like_utf16(const uint8_t *bytes, size_t size) {
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return true;
    // Without a mark, every other byte of Latin text is zero.
    return size >= 4 && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3] && !bytes[0] != !bytes[1];
}

static bool clean(YocoBuffer *text, YocoError *error) {
    uint8_t *bytes = text->bytes;
    if (text->size == 0)
        return true;
    if (looks_like_utf16(bytes, text->size))
        return YOCO_FAIL(error, "the text is UTF-16; save it as UTF-8");
    if (memchr(bytes, 0, text->size))
        return YOCO_FAIL(error, "not text: it holds a zero byte");
    size_t from = strncmp((char *)bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0, to = 0;
    if (from == 0 && !memchr(bytes, '\r', text->size))
        return true;
    for (; from < text->size; from++)
        if (bytes[from] != '\r')
            bytes[to++] = bytes[from];
        else if (bytes[from + 1] != '\n')
            bytes[to++] = '\n';
    bytes[to] = 0;
    text->size = to;
    return true;
}

bool yoco_text_read(const char *path, YocoBuffer *text, YocoError *error) {
    if (!yoco_file_read(path, YOCO_TEXT_LIMIT, text, error))
        return false;
    if (clean(text, error))
        return true;
    yoco_buffer_free(text);
    return YOCO_FAIL_IN(error, "%s", path);
}

bool yoco_text_copy(const void *bytes, size_t size, YocoBuffer *text, YocoError *error) {
    *text = (YocoBuffer){0};
    if (size > YOCO_TEXT_LIMIT)
        return YOCO_FAIL(error, "text larger than the limit of %d bytes", YOCO_TEXT_LIMIT);
    yoco_buffer_append(text, bytes, size);
    if (yoco_buffer_check(text, error) && clean(text, error))
        return true;
    yoco_buffer_free(text);
    return false;
}

bool yoco_lines_open(const char *path, YocoLines *lines, YocoError *error) {
    *lines = (YocoLines){0};
    return yoco_text_read(path, &lines->text, error);
}

char *yoco_lines_next(YocoLines *lines) {
    while (lines->position < lines->text.size) {
        char *line = (char *)lines->text.bytes + lines->position;
        size_t length = strcspn(line, "\n");
        line[length] = '\0';
        lines->position += length + 1;
        lines->number++;
        lines->indent = (int)strspn(line, " \t");
        line = yoco_text_trim(line);
        if (*line)
            return line;
    }
    return NULL;
}

void yoco_lines_close(YocoLines *lines) {
    yoco_buffer_free(&lines->text);
}

// The bytes in the space that starts `text`, or 0. Joining files leaves byte order marks inside
// the text, and DOS ends it with control-Z.
static int space_length(const char *text) {
    if (*text == ' ' || (*text >= '\t' && *text <= '\r') || *text == '\x1a')
        return 1;
    if (text[0] == '\xc2' && text[1] == '\xa0')
        return 2;
    return text[0] == '\xef' && text[1] == '\xbb' && text[2] == '\xbf' ? 3 : 0;
}

static char *skip_spaces(char *text) {
    for (int length; (length = space_length(text));)
        text += length;
    return text;
}

static char *skip_word(char *text) {
    while (*text && !space_length(text))
        text++;
    return text;
}

char *yoco_text_trim(char *text) {
    char *start = skip_spaces(text), *end = start;
    for (char *word = start; *word; word = skip_spaces(end))
        end = skip_word(word);
    *end = '\0';
    return start;
}

char *yoco_text_word(char **rest) {
    char *word = skip_spaces(*rest), *end = skip_word(word);
    *rest = skip_spaces(end);
    *end = '\0';
    return *word ? word : NULL;
}

char *yoco_text_tidy(char *text) {
    char *to = text, *rest = text;
    for (const char *word; (word = yoco_text_word(&rest));) {
        if (to > text)
            *to++ = ' ';
        while (*word)
            *to++ = *word++;
    }
    *to = '\0';
    return text;
}

char *yoco_utf8_encode(char *to, uint32_t code) {
    static const uint8_t marks[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(marks[more] | code >> 6 * more);
    while (more--)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return to;
}

int yoco_utf8_length(const char *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return bytes[0] < 0x80;
    int length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & 0x7fu >> length;
    for (int i = 1; i < length; i++) {
        if (bytes[i] >> 6 != 2)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}
