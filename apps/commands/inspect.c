#include "apps/command.h"

static int run(int count, char **words) {
    (void)count;
    (void)words;
    fail("inspect is not written yet");
}

const Command inspect_command = {"inspect", "Not written yet.", "", "", 0, 0, run};
