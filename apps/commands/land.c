#include "apps/command.h"

static int run(int count, char **words) {
    (void)count;
    (void)words;
    fail("land is not written yet");
}

const Command land_command = {"land", "Not written yet.", "", "", 0, 0, run};
