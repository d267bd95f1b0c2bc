// Progress of long work on standard error, with speed and time left. A terminal gets one line
// that is redrawn; a log gets a plain line now and then. Short work shows nothing.
#ifndef YOCO_APPS_TERMINAL_PROGRESS_H
#define YOCO_APPS_TERMINAL_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *unit; // "images"
    size_t first, total;
    double started, shown;
    bool on_terminal;
} Progress;

// `first` is how many were done before, for work that resumes.
Progress progress_begin(const char *unit, size_t first, size_t total);
// `detail` is added to the line, and may be "".
void progress_update(Progress *progress, size_t done, const char *detail);
// Clears the terminal's line: call it before printing anything else, and at the end.
void progress_clear(const Progress *progress);

#endif
