#include "apps/command.h"

static int run(int count, char **words) {
    (void)count;
    (void)words;
    fail("convert is not written yet");
}

const Command convert_command = {"convert", "Not written yet.", "", "", 0, 0, run};
