// The syntax of Darknet's .cfg files: "[section]" lines, each followed by "key = value" lines.
// Letter case does not matter, and a comment runs from # or ; to the end of its line.
#ifndef YOCO_MODELS_SECTIONS_H
#define YOCO_MODELS_SECTIONS_H

#include "data/text/text.h"

enum { YOCO_MAX_OPTIONS = 128 }; // in a section

typedef struct {
    const char *key, *value;
    int line;
    bool was_read;
} YocoOption;

// Holds one section at a time. The first fault is kept in `error` and clears `ok`; after it the
// functions below do nothing and return defaults, so a whole section is read and checked once.
typedef struct {
    const char *source; // the file's name, for messages
    YocoError *error;
    bool ok;
    YocoLines lines;
    char *pending; // the line that opens the next section

    const char *name;
    int line, option_count;
    YocoOption options[YOCO_MAX_OPTIONS];
} YocoSections;

// Close it whether or not it is `ok`.
void yoco_sections_open(YocoSections *sections, const char *source, const void *text, size_t size,
                        YocoError *error);
// Moves to the next section. False at the end, or after a fault.
bool yoco_sections_next(YocoSections *sections);
void yoco_sections_close(YocoSections *sections);

// Blames the line of option `key`, or the section's own line if `key` is NULL or not there.
void yoco_section_fault(YocoSections *sections, const char *key, const char *format, ...)
    YOCO_PRINTF(3);

const char *yoco_section_text(YocoSections *sections, const char *key, const char *otherwise);
double yoco_section_number(YocoSections *sections, const char *key, double otherwise, double low,
                           double high);
int yoco_section_integer(YocoSections *sections, const char *key, int otherwise, int low, int high);
// Reads 1 to `most` numbers between commas, and returns how many.
int yoco_section_list(YocoSections *sections, const char *key, double *values, int most);

// Refuses each option that was not read, unless the list `harmless`, which ends with NULL, has
// its "key" or its "key=value".
void yoco_section_refuse_rest(YocoSections *sections, const char *const *harmless);

#endif
