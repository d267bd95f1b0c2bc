// The `yoco` command: finds the subcommand and runs it.
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "apps/command.h"
#include "ops/base/memory.h"

static const Command *const commands[] = {
    &detect_command, &simulate_command, &train_command,   &eval_command,    &land_command,
    &export_command, &run_command,      &convert_command, &inspect_command, &bench_command};

static void print_overview(FILE *stream) {
    fputs("yoco finds craters, sand dunes and mountains in pictures of terrain.\n\n"
          "Usage: yoco COMMAND [FLAGS]\n\n",
          stream);
    for (size_t i = 0; i < YOCO_COUNT(commands); i++)
        fprintf(stream, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExample: yoco detect picture.png --out found\n"
          "`yoco COMMAND --help` lists a command's flags.\n",
          stream);
}

static int run(const char *name, int count, char **words) {
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(name, "--version") == 0)
        return puts("yoco " YOCO_VERSION) < 0;
    const Command *nearest = commands[0];
    for (size_t i = 0; i < YOCO_COUNT(commands); i++)
        if (edit_distance(name, commands[i]->name) < edit_distance(name, nearest->name))
            nearest = commands[i];
    if (name[0] == '-')
        fail_usage("the command comes before %s; see yoco --help", name);
    if (strcmp(name, nearest->name) != 0)
        fail_usage("there is no command '%s'; did you mean '%s'?", name, nearest->name);
    return nearest->run(count, words);
}

int main(int count, char **words) {
    if (count < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error message, like a full disk
    int status = count == 3 && strcmp(words[1], "help") == 0
                     ? run(words[2], 1, (char *[]){"--help"})
                     : run(words[1], count - 2, words + 2);
    if (fflush(stdout) != 0)
        fail("standard output: %s", strerror(errno));
    return status;
}
