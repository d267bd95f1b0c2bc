#include "apps/terminal/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "ops/threads/cpu.h"

Progress progress_begin(const char *unit, size_t first, size_t total) {
    double now = yoco_seconds();
    return (Progress){unit, first, total, now, now, isatty(STDERR_FILENO)};
}

void progress_update(Progress *progress, size_t done, const char *detail) {
    double now = yoco_seconds();
    if (now - progress->shown < (progress->on_terminal ? 0.25 : 5) || done <= progress->first)
        return;
    progress->shown = now;
    double speed = (double)(done - progress->first) / (now - progress->started);
    long left = (long)((double)(progress->total - done) / speed);
    progress_clear(progress);
    fprintf(stderr, "%zu/%zu %s, %.*f a second, %ld:%02ld:%02ld left%s%s%s", done, progress->total,
            progress->unit, speed < 10 ? 2 : 0, speed, left / 3600, left / 60 % 60, left % 60,
            *detail ? ", " : "", detail, progress->on_terminal ? "" : "\n");
}

void progress_clear(const Progress *progress) {
    if (progress->on_terminal)
        fputs("\r\033[K", stderr);
}
