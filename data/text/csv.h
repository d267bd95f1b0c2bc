// Comma-separated values (RFC 4180), a line at a time: a field cannot hold a line break.
#ifndef YOCO_DATA_CSV_H
#define YOCO_DATA_CSV_H

#include "data/text/text.h"

// The comma, semicolon or tab that separates the fields of a header line.
char yoco_csv_separator(const char *header);

// Cuts the next field off `*rest`, in place, trimmed and unquoted. NULL after the last one.
char *yoco_csv_field(char **rest, char separator);

// Appends a field of text, in quotes if it needs them. What a spreadsheet would run as a formula
// gets an apostrophe before it, so write numbers with yoco_number_write.
void yoco_csv_write_field(YocoBuffer *out, const char *text);

#endif
