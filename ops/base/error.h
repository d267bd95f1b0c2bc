// How the library reports failure. It never prints or exits: a function that can fail takes a
// YocoError last, and returns false or NULL with one line in it that names the file and the cause.
#ifndef YOCO_OPS_ERROR_H
#define YOCO_OPS_ERROR_H

#include <stdbool.h>

#ifdef __GNUC__
#define YOCO_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))
#else
#define YOCO_PRINTF(position)
#endif

typedef struct YocoError {
    char message[1024];
} YocoError;

// Control characters, which may come from a damaged file, are written as \xNN.
void yoco_error_set(YocoError *error, const char *format, ...) YOCO_PRINTF(2);

// Puts "<context>: " before the message, for the caller that knows the file's name.
void yoco_error_prefix(YocoError *error, const char *format, ...) YOCO_PRINTF(2);

// Both are false, so that `return YOCO_FAIL(error, "...")` reports and returns in one line.
#define YOCO_FAIL(...) (yoco_error_set(__VA_ARGS__), false)
#define YOCO_FAIL_IN(...) (yoco_error_prefix(__VA_ARGS__), false)

#endif
