// Decimal numbers. Most have few digits, and then one division of two exact doubles is correctly
// rounded (Clinger, 1990) and several times faster than strtod, which gets the rest.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "data/text/text.h"

enum { EXACT_DIGITS = 15 };

static const char *scan_digits(const char *text, uint64_t *digits) {
    for (; *text >= '0' && *text <= '9'; text++)
        *digits = *digits * 10 + (uint64_t)(*text - '0');
    return text;
}

const char *yoco_number_scan(const char *text, double *value) {
    static const double powers[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    uint64_t digits = 0;
    const char *start = text + (*text == '-' || *text == '+');
    const char *point = scan_digits(start, &digits);
    const char *end = *point == '.' ? scan_digits(point + 1, &digits) : point;
    ptrdiff_t decimals = *point == '.' ? end - point - 1 : 0, count = point - start + decimals;
    if (count == 0)
        return NULL;
    if (count <= EXACT_DIGITS && *end != 'e' && *end != 'E') {
        double size = (double)digits / powers[decimals];
        *value = *text == '-' ? -size : size;
        return end;
    }
    char *full_end;
    *value = strtod(text, &full_end);
    return full_end >= end && isfinite(*value) ? full_end : NULL;
}

bool yoco_number_parse(const char *text, double *value) {
    const char *end = text ? yoco_number_scan(text, value) : NULL;
    return end && !*end;
}

bool yoco_number_is_whole(double value, double low, double high) {
    return value >= low && value <= high && value == floor(value);
}

void yoco_number_write(YocoBuffer *out, double value) {
    char text[32];
    double read_back;
    int digits = EXACT_DIGITS, length;
    do
        length = snprintf(text, sizeof text, "%.*g", digits, value);
    while (++digits <= 17 && !(yoco_number_parse(text, &read_back) && read_back == value));
    yoco_buffer_append(out, text, (size_t)length);
}
