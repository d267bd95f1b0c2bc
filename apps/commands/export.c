#include "apps/command.h"

static int run(int count, char **words) {
    (void)count;
    (void)words;
    fail("export is not written yet");
}

const Command export_command = {"export", "Not written yet.", "", "", 0, 0, run};
