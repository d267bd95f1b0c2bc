#include "models/darknet/sections.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void fault_at(YocoSections *sections, int line, const char *message) {
    if (sections->ok)
        sections->ok = YOCO_FAIL(sections->error, "%s:%d: %s", sections->source, line, message);
}

// The next line that is more than a comment, in lower case.
static char *next_line(YocoSections *sections) {
    for (char *line; (line = yoco_lines_next(&sections->lines));) {
        line[strcspn(line, "#;")] = '\0';
        for (char *letter = line; *letter; letter++)
            if (*letter >= 'A' && *letter <= 'Z')
                *letter = (char)(*letter - 'A' + 'a');
        if (*line)
            return yoco_text_trim(line);
    }
    return NULL;
}

void yoco_sections_open(YocoSections *sections, const char *source, const void *text, size_t size,
                        YocoError *error) {
    *sections = (YocoSections){.source = source, .error = error};
    sections->ok = yoco_text_copy(text, size, &sections->lines.text, error) ||
                   YOCO_FAIL_IN(error, "%s", source);
    sections->pending = next_line(sections);
}

static void add_option(YocoSections *sections, char *line) {
    char *equals = strchr(line, '=');
    int number = sections->lines.number;
    if (!equals || equals == line) {
        fault_at(sections, number, "expected 'key=value' or '[section]'");
    } else if (sections->option_count == YOCO_MAX_OPTIONS) {
        fault_at(sections, number, "too many options in one section");
    } else {
        *equals = '\0';
        sections->options[sections->option_count++] =
            (YocoOption){yoco_text_trim(line), yoco_text_trim(equals + 1), .line = number};
    }
}

bool yoco_sections_next(YocoSections *sections) {
    char *line = sections->pending;
    if (!sections->ok || !line)
        return false;
    sections->line = sections->lines.number;
    sections->option_count = 0;
    char *last = line + strlen(line) - 1;
    if (*line != '[' || *last != ']') {
        fault_at(sections, sections->line, "expected the name of a section, such as [net]");
        return false;
    }
    *last = '\0';
    sections->name = yoco_text_trim(line + 1);
    while (sections->ok && (line = next_line(sections)) && *line != '[')
        add_option(sections, line);
    sections->pending = line;
    return sections->ok;
}

void yoco_sections_close(YocoSections *sections) {
    yoco_lines_close(&sections->lines);
}

void yoco_section_fault(YocoSections *sections, const char *key, const char *format, ...) {
    char message[512];
    int line = sections->line, start = snprintf(message, 64, "[%.40s] ", sections->name);
    for (int i = 0; key && i < sections->option_count; i++)
        if (strcmp(sections->options[i].key, key) == 0)
            line = sections->options[i].line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + start, sizeof message - (size_t)start, format, arguments);
    va_end(arguments);
    fault_at(sections, line, message);
}

// Given two values for a key, some readers take the first and some the last.
const char *yoco_section_text(YocoSections *sections, const char *key, const char *otherwise) {
    const char *value = NULL;
    for (int i = 0; i < sections->option_count; i++) {
        YocoOption *option = &sections->options[i];
        if (strcmp(option->key, key) != 0)
            continue;
        if (value && strcmp(value, option->value) != 0)
            yoco_section_fault(sections, key, "%s is given twice, as %.40s and as %.40s", key,
                               value, option->value);
        value = option->value;
        option->was_read = true;
    }
    return value && sections->ok ? value : otherwise;
}

double yoco_section_number(YocoSections *sections, const char *key, double otherwise, double low,
                           double high) {
    const char *text = yoco_section_text(sections, key, NULL);
    double value;
    if (text && yoco_number_parse(text, &value) && value >= low && value <= high)
        return value;
    if (text)
        yoco_section_fault(sections, key, "%s=%.40s: expected a number from %g to %g", key, text,
                           low, high);
    return otherwise;
}

int yoco_section_integer(YocoSections *sections, const char *key, int otherwise, int low,
                         int high) {
    double value = yoco_section_number(sections, key, otherwise, low, high);
    if (value == (int)value)
        return (int)value;
    yoco_section_fault(sections, key, "%s=%g: expected a whole number", key, value);
    return otherwise;
}

int yoco_section_list(YocoSections *sections, const char *key, double *values, int most) {
    const char *text = yoco_section_text(sections, key, ""), *next = text;
    for (int count = 0; count < most && (next = yoco_number_scan(next, &values[count]));) {
        count++;
        next += strspn(next, " \t");
        if (*next == ',')
            next += 1 + strspn(next + 1, " \t");
        else if (*next)
            break;
        if (!*next)
            return count;
    }
    yoco_section_fault(sections, key, "%s=%.40s: expected %s%d number%s", key, text,
                       most > 1 ? "1 to " : "", most, most > 1 ? "s between commas" : "");
    return 0;
}

static bool is_listed(const YocoOption *option, const char *const *list) {
    size_t length = strlen(option->key);
    for (; *list; list++) {
        const char *entry = *list;
        if (strncmp(entry, option->key, length) == 0 &&
            (!entry[length] ||
             (entry[length] == '=' && strcmp(entry + length + 1, option->value) == 0)))
            return true;
    }
    return false;
}

void yoco_section_refuse_rest(YocoSections *sections, const char *const *harmless) {
    for (int i = 0; i < sections->option_count; i++) {
        const YocoOption *option = &sections->options[i];
        if (!option->was_read && !is_listed(option, harmless))
            yoco_section_fault(sections, option->key, "%.40s=%.40s is not supported", option->key,
                               option->value);
    }
}
