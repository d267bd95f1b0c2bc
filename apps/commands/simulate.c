#include "apps/command.h"

static int run(int count, char **words) {
    (void)count;
    (void)words;
    fail("simulate is not written yet");
}

const Command simulate_command = {"simulate", "Not written yet.", "", "", 0, 0, run};
