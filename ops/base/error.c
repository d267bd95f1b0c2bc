#include "ops/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void yoco_error_set(YocoError *error, const char *format, ...) {
    char raw[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    size_t length = 0;
    for (const char *next = raw; *next && length + sizeof "\\xNN" < sizeof raw; next++) {
        unsigned char byte = (unsigned char)*next;
        if (byte < ' ' || byte == 0x7f)
            length += (size_t)snprintf(error->message + length, sizeof "\\xNN", "\\x%02x", byte);
        else
            error->message[length++] = *next;
    }
    error->message[length] = '\0';
}

void yoco_error_prefix(YocoError *error, const char *format, ...) {
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    yoco_error_set(error, "%s: %s", context, error->message);
}
