// What every subcommand shares: its flags, its help and its ways of ending.
#ifndef YOCO_APPS_COMMAND_H
#define YOCO_APPS_COMMAND_H

#include "ops/base/file.h"
#include "ops/threads/cpu.h"

#define YOCO_VERSION "0.1.0"

enum { EXIT_USAGE = 2 };

// A flag. Exactly one destination is set, and it holds the default. A table ends with {0}.
typedef struct {
    const char *name;  // "--size"
    const char *value; // "PX"; "a|b" allows only those words; NULL for a switch
    const char *help;
    bool *flag;
    int *integer;
    double *number;
    const char **text;
    YocoStrings *list;       // for a flag that may be repeated
    double minimum, maximum; // of an integer or a number
    bool required;
} Option;

typedef struct {
    const char *name, *summary;
    const char *usage;                   // what follows "yoco <name>"
    const char *example;                 // a whole command line
    int least_arguments, most_arguments; // those that are no flag; most is -1 for any number
    int (*run)(int count, char **words); // the words after the name; returns the exit status
} Command;

extern const Command simulate_command, inspect_command, convert_command, bench_command,
    train_command, detect_command, eval_command, land_command, export_command, run_command;

typedef struct {
    YocoStrings arguments; // the words that are no flag
    YocoCpu cpu;           // from --threads, --isa and --precision
} Invocation;

// Fills the options' destinations. Exits after --help, --version or wrong usage.
Invocation command_begin(const Command *command, const Option *options, int count, char **words);
void command_end(Invocation *invocation);

// From --exif. It is one rule for every image that a command reads.
bool ignores_exif(void);

// One line on standard error, after "yoco: ". The last two exit with 1 and with 2.
void say(const char *format, ...) YOCO_PRINTF(1);
_Noreturn void fail(const char *format, ...) YOCO_PRINTF(1);
_Noreturn void fail_usage(const char *format, ...) YOCO_PRINTF(1);

// Exits with the error's message unless `ok`.
static inline void require(bool ok, const YocoError *error) {
    if (!ok)
        fail("%s", error->message);
}

// Writes a result whole to `path`, or to standard output for "-", and frees it. Exits on failure.
void write_result(const char *path, YocoBuffer *contents);

// The number of single-letter edits between two words, for "did you mean".
int edit_distance(const char *first, const char *second);

#endif
