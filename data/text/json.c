// Recursive descent over text that ends in a zero byte, which stops every loop. Strings are
// unescaped where they lie, because an escape is never shorter than what it stands for.
#include "data/text/json.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "ops/base/memory.h"

typedef struct {
    char *next;
    unsigned line;
    const char *unwanted;
    YocoJsonValue *values;
    size_t count, capacity;
    YocoError *error;
} Parser;

static bool expected(const Parser *parser, const char *what) {
    if (!*parser->next)
        return YOCO_FAIL(parser->error, "line %u: the JSON ends early; expected %s", parser->line,
                         what);
    int length = (int)YOCO_MIN(strcspn(parser->next, "\n"), 20);
    return YOCO_FAIL(parser->error, "line %u: bad JSON: expected %s, found '%.*s'", parser->line,
                     what, length, parser->next);
}

static char peek(Parser *parser) {
    for (; *parser->next == ' ' || *parser->next == '\n' || *parser->next == '\t'; parser->next++)
        parser->line += *parser->next == '\n';
    return *parser->next;
}

static bool take(Parser *parser, char wanted) {
    bool found = peek(parser) == wanted;
    parser->next += found;
    return found;
}

static bool take_word(Parser *parser, const char *word) {
    bool found = strncmp(parser->next, word, strlen(word)) == 0;
    parser->next += found ? strlen(word) : 0;
    return found;
}

// The value of a \uXXXX, or 0.
static uint32_t take_code_unit(Parser *parser) {
    char digits[5] = {0};
    if (!take_word(parser, "\\u"))
        return 0;
    for (int i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)*parser->next))
            return 0;
        digits[i] = *parser->next++;
    }
    return (uint32_t)strtoul(digits, NULL, 16);
}

// The code point that an escape stands for, or 0.
static uint32_t take_escape(Parser *parser) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, parser->next[1], sizeof letters - 1);
    if (letter) {
        parser->next += 2;
        return (uint32_t)meanings[letter - letters];
    }
    uint32_t high = take_code_unit(parser);
    if (high < 0xd800 || high >= 0xe000)
        return high;
    uint32_t low = take_code_unit(parser);
    bool is_pair = high < 0xdc00 && low >= 0xdc00 && low < 0xe000;
    return is_pair ? 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00) : 0;
}

static bool parse_string(Parser *parser, const char **string) {
    if (!take(parser, '"'))
        return expected(parser, "a name in double quotes");
    char *to = parser->next;
    *string = to;
    for (;;) {
        char *from = parser->next;
        while ((unsigned char)*from >= ' ' && *from != '"' && *from != '\\')
            *to++ = *from++;
        parser->next = from;
        if (*from == '"')
            break;
        if (*from != '\\')
            return expected(parser, "a closing quote");
        uint32_t code = take_escape(parser);
        if (!code)
            return expected(parser, "an escape such as \\\\ or \\u00e9");
        to = yoco_utf8_encode(to, code);
    }
    parser->next++;
    *to = '\0';
    return true;
}

static bool parse_scalar(Parser *parser, YocoJsonValue *value) {
    if (*parser->next == '"') {
        value->type = YOCO_JSON_STRING;
        return parse_string(parser, &value->string);
    }
    const char *end = yoco_number_scan(parser->next, &value->number);
    if (end) {
        value->type = YOCO_JSON_NUMBER;
        parser->next += end - parser->next;
        return true;
    }
    value->number = *parser->next == 't';
    value->type = *parser->next == 'n' ? YOCO_JSON_NULL : YOCO_JSON_BOOLEAN;
    return take_word(parser, "true") || take_word(parser, "false") || take_word(parser, "null") ||
           expected(parser, "a value");
}

static bool parse_value(Parser *parser, const char *key, int depth);

static bool parse_children(Parser *parser, size_t parent, bool is_object, int depth) {
    char closer = is_object ? '}' : ']';
    if (depth > YOCO_JSON_MAX_DEPTH)
        return YOCO_FAIL(parser->error, "line %u: JSON nested deeper than the limit of %d",
                         parser->line, YOCO_JSON_MAX_DEPTH);
    if (take(parser, closer))
        return true;
    do {
        const char *key = NULL;
        size_t start = parser->count;
        if (is_object &&
            !(parse_string(parser, &key) && (take(parser, ':') || expected(parser, "':'"))))
            return false;
        if (!parse_value(parser, key, depth))
            return false;
        if (key && parser->unwanted && strcmp(key, parser->unwanted) == 0)
            parser->count = start;
        else
            parser->values[parent].count++;
    } while (take(parser, ','));
    return take(parser, closer) || expected(parser, is_object ? "',' or '}'" : "',' or ']'");
}

static bool parse_value(Parser *parser, const char *key, int depth) {
    size_t index = parser->count++;
    if (index >= parser->capacity && !yoco_reserve(&parser->values, &parser->capacity, index + 1,
                                                   sizeof(YocoJsonValue), parser->error))
        return false;
    char first = peek(parser);
    YocoJsonValue *value = &parser->values[index];
    *value = (YocoJsonValue){.key = key, .span = 1, .line = parser->line};
    if (first != '{' && first != '[')
        return parse_scalar(parser, value);
    parser->next++;
    value->type = first == '{' ? YOCO_JSON_OBJECT : YOCO_JSON_ARRAY;
    value->count = 0;
    bool ok = parse_children(parser, index, first == '{', depth + 1);
    parser->values[index].span = (uint32_t)(parser->count - index);
    return ok;
}

static bool parse_document(YocoJson *json, const char *unwanted, YocoError *error) {
    Parser parser = {(char *)json->text.bytes, 1, unwanted, .error = error};
    bool ok = parse_value(&parser, NULL, 0) && (!peek(&parser) || expected(&parser, "the end"));
    json->root = parser.values;
    if (!ok)
        yoco_json_free(json);
    return ok;
}

bool yoco_json_parse(const void *bytes, size_t size, YocoJson *json, YocoError *error) {
    *json = (YocoJson){0};
    return yoco_text_copy(bytes, size, &json->text, error) && parse_document(json, NULL, error);
}

bool yoco_json_read(const char *path, const char *unwanted, YocoJson *json, YocoError *error) {
    *json = (YocoJson){0};
    return yoco_text_read(path, &json->text, error) &&
           (parse_document(json, unwanted, error) || YOCO_FAIL_IN(error, "%s", path));
}

void yoco_json_free(YocoJson *json) {
    free(json->root);
    json->root = NULL;
    yoco_buffer_free(&json->text);
}

bool yoco_json_is(const YocoJsonValue *value, YocoJsonType type) {
    return value && value->type == type;
}

const YocoJsonValue *yoco_json_get(const YocoJsonValue *object, const char *key) {
    const YocoJsonValue *found = NULL;
    if (!yoco_json_is(object, YOCO_JSON_OBJECT))
        return NULL;
    for (const YocoJsonValue *member = NULL; (member = yoco_json_next(object, member));)
        if (member->key[0] == key[0] && strcmp(member->key, key) == 0)
            found = member;
    return found;
}

double yoco_json_number(const YocoJsonValue *value) {
    return yoco_json_is(value, YOCO_JSON_NUMBER) ? value->number : NAN;
}

const char *yoco_json_string(const YocoJsonValue *value) {
    return yoco_json_is(value, YOCO_JSON_STRING) ? value->string : NULL;
}

bool yoco_json_is_true(const YocoJsonValue *value) {
    return value && value->type <= YOCO_JSON_NUMBER && value->number != 0;
}

bool yoco_json_numbers(const YocoJsonValue *array, double *numbers, size_t count) {
    if (!yoco_json_is(array, YOCO_JSON_ARRAY) || array->count != count)
        return false;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = yoco_json_number(array + 1 + i);
        if (isnan(numbers[i]))
            return false;
    }
    return true;
}

void yoco_json_write_string(YocoBuffer *out, const char *text) {
    yoco_buffer_append(out, "\"", 1);
    for (int length; *text; text += YOCO_MAX(length, 1)) {
        length = yoco_utf8_length(text);
        if (*text == '"' || *text == '\\')
            yoco_buffer_print(out, "\\%c", *text);
        else if (length == 0 || (unsigned char)*text < ' ')
            yoco_buffer_print(out, "\\u%04x", length ? (unsigned)*text : 0xfffd);
        else
            yoco_buffer_append(out, text, (size_t)length);
    }
    yoco_buffer_append(out, "\"", 1);
}

void yoco_json_write_number(YocoBuffer *out, double value) {
    if (isfinite(value))
        yoco_number_write(out, value);
    else
        yoco_buffer_print(out, "null");
}
