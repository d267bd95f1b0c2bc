// Text files as people save them. Every text format is read through here, so that a byte order
// mark, Windows or old Mac line ends, blank lines and stray spaces never change a result.
#ifndef YOCO_DATA_TEXT_H
#define YOCO_DATA_TEXT_H

#include "ops/base/file.h"

enum { YOCO_TEXT_LIMIT = 1 << 30 }; // bytes in a file

// Reads a file as a C string in `text->bytes`, with no byte order mark and with LF for CRLF and
// CR. Refuses UTF-16 and zero bytes. On failure there is nothing to free.
bool yoco_text_read(const char *path, YocoBuffer *text, YocoError *error);
// The same for text in memory.
bool yoco_text_copy(const void *bytes, size_t size, YocoBuffer *text, YocoError *error);

// A file, line by line:
//
//     for (char *line; (line = yoco_lines_next(&lines));)
//         ... lines.number ...
typedef struct {
    YocoBuffer text;
    size_t position;
    int number, indent; // of the line last returned; the first line is number 1
} YocoLines;

bool yoco_lines_open(const char *path, YocoLines *lines, YocoError *error);
// The next line that is not blank, trimmed, or NULL. The caller may write to it, and it lasts
// until yoco_lines_close.
char *yoco_lines_next(YocoLines *lines);
void yoco_lines_close(YocoLines *lines);

// Cuts white space, no-break spaces included, from both ends, in place.
char *yoco_text_trim(char *text);

// Trims, and makes each run of white space one plain space, in place.
char *yoco_text_tidy(char *text);

// Cuts the next word off `*rest`, in place. NULL when there is none.
char *yoco_text_word(char **rest);

// Reads a finite decimal number such as -1.5e3 from the start of `text`. Returns its end, or NULL.
const char *yoco_number_scan(const char *text, double *value);
// The same, where the number must be all of `text`. NULL is no number.
bool yoco_number_parse(const char *text, double *value);
// Whether `value` is a whole number from `low` to `high`, and so safe to cast.
bool yoco_number_is_whole(double value, double low, double high);
// Appends a finite number with enough digits to read back to the same bits.
void yoco_number_write(YocoBuffer *out, double value);

// Writes a Unicode code point as 1 to 4 bytes of UTF-8. Returns the end.
char *yoco_utf8_encode(char *to, uint32_t code);
// The bytes in the character that starts `text`, or 0 if they are not UTF-8.
int yoco_utf8_length(const char *text);

#endif
