#include "apps/command.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "ops/base/memory.h"

#define PRINT_MESSAGE(format)                                                                      \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        fputs("yoco: ", stderr);                                                                   \
        vfprintf(stderr, format, arguments);                                                       \
        fputc('\n', stderr);                                                                       \
        va_end(arguments);                                                                         \
    } while (0)

void say(const char *format, ...) {
    PRINT_MESSAGE(format);
}

void fail(const char *format, ...) {
    PRINT_MESSAGE(format);
    fflush(NULL);
    _Exit(EXIT_FAILURE);
}

void fail_usage(const char *format, ...) {
    PRINT_MESSAGE(format);
    _Exit(EXIT_USAGE);
}

void write_result(const char *path, YocoBuffer *contents) {
    YocoError error;
    require(yoco_buffer_check(contents, &error), &error);
    if (strcmp(path, "-") != 0)
        require(yoco_file_write(path, contents, &error), &error);
    else if (contents->size && fwrite(contents->bytes, contents->size, 1, stdout) != 1)
        fail("standard output: %s", strerror(errno));
    yoco_buffer_free(contents);
}

int edit_distance(const char *first, const char *second) {
    enum { LONGEST = 40 };
    int row[LONGEST + 1], length = (int)strnlen(second, LONGEST);
    for (int j = 0; j <= LONGEST; j++)
        row[j] = j;
    for (; *first; first++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int replaced = diagonal + (*first != second[j - 1]);
            diagonal = row[j];
            row[j] = YOCO_MIN(replaced, YOCO_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static _Noreturn void print_help(const Command *command, const Option *options, size_t count) {
    printf("%s\n\nUsage: yoco %s %s\n\n", command->summary, command->name, command->usage);
    for (const Option *option = options; option < options + count; option++) {
        int width = printf("  %s %s", option->name, option->value ? option->value : "");
        printf("%s%*s%s\n", width < 26 ? "" : "\n", width < 26 ? 26 - width : 26, "", option->help);
    }
    printf("\nExample: %s\n", command->example);
    exit(EXIT_SUCCESS);
}

static size_t find_option(const Command *command, const Option *options, size_t count,
                          const char *name) {
    size_t nearest = 0;
    for (size_t i = 0; i < count; i++)
        if (edit_distance(name, options[i].name) < edit_distance(name, options[nearest].name))
            nearest = i;
    if (strcmp(name, options[nearest].name) != 0)
        fail_usage("%s has no flag %s; did you mean %s?", command->name, name,
                   options[nearest].name);
    return nearest;
}

static double parse_number(const Option *option, const char *text) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= option->minimum && value <= option->maximum) ||
        (option->integer && value != floor(value)))
        fail_usage("%s takes a %snumber from %.10g to %.10g, not '%s'", option->name,
                   option->integer ? "whole " : "", option->minimum, option->maximum, text);
    return value;
}

// A choice in capitals, such as FILE.cfg, stands for any word.
static bool is_among(const char *word, const char *choices) {
    while (*choices) {
        size_t length = strcspn(choices, "|");
        if ((*choices >= 'A' && *choices <= 'Z') ||
            (strlen(word) == length && strncmp(word, choices, length) == 0))
            return true;
        choices += length + (choices[length] == '|');
    }
    return false;
}

static void set_option(const Option *option, const char *text) {
    YocoError error;
    if (strchr(option->value, '|') && !is_among(text, option->value))
        fail_usage("%s takes %s, not '%s'", option->name, option->value, text);
    if (!*text) // as from a shell variable that is not set
        fail_usage("%s needs a value, and got an empty one", option->name);
    if (option->integer)
        *option->integer = (int)parse_number(option, text);
    else if (option->number)
        *option->number = parse_number(option, text);
    else if (option->list)
        require(yoco_strings_add(option->list, text, &error), &error);
    else
        *option->text = text;
}

// Marks in `given` the options that appear.
static void parse_words(const Command *command, const Option *options, size_t option_count,
                        bool *given, char **words, int count, YocoStrings *arguments) {
    YocoError error;
    bool flags_ended = false;
    for (int i = 0; i < count; i++) {
        char *word = words[i];
        if (flags_ended || word[0] != '-' || word[1] == '\0') {
            require(yoco_strings_add(arguments, word, &error), &error);
            continue;
        }
        if ((flags_ended = strcmp(word, "--") == 0))
            continue;
        char *value = strchr(word, '=');
        if (value)
            *value++ = '\0';
        size_t index =
            find_option(command, options, option_count, strcmp(word, "-h") == 0 ? "--help" : word);
        const Option *option = &options[index];
        given[index] = true;
        if (option->flag && value)
            fail_usage("%s takes no value", word);
        if (option->flag)
            *option->flag = true;
        else if (value || (i + 1 < count && strncmp(words[i + 1], "--", 2) != 0))
            set_option(option, value ? value : words[++i]);
        else
            fail_usage("%s needs a value: %s %s", word, word, option->value);
    }
}

static YocoCpu open_cpu(int threads, const char *isa, const char *precision) {
    YocoCpu cpu = {.precision = strcmp(precision, "bf16") == 0 ? YOCO_BF16 : YOCO_FP32};
    while (strcmp(isa, yoco_isa_name(cpu.isa)) != 0)
        cpu.isa++;
    if (!yoco_isa_supported(cpu.isa))
        fail("--isa %s: this CPU cannot run it; its best is %s", isa,
             yoco_isa_name(yoco_isa_best()));
    if (cpu.precision == YOCO_BF16 && !yoco_isa_has_bf16(cpu.isa))
        fail("--precision bf16 needs the AVX512-BF16 dot product, which %s on this CPU lacks", isa);
    YocoError error;
    cpu.pool = yoco_pool_create(threads, &error);
    require(cpu.pool, &error);
    return cpu;
}

static const char *exif_rule = "apply";

bool ignores_exif(void) {
    return strcmp(exif_rule, "ignore") == 0;
}

Invocation command_begin(const Command *command, const Option *options, int count, char **words) {
    int threads = yoco_core_count();
    const char *isa = yoco_isa_name(yoco_isa_best()), *precision = "fp32";
    bool help = false, version = false;
    const Option everywhere[] = {
        {"--threads", "N", "threads (default: the cores we may use)", .integer = &threads,
         .minimum = 1, .maximum = YOCO_MAX_THREADS},
        {"--isa", "avx512|avx2|neon|portable", "instruction set (default: this CPU's best)",
         .text = &isa},
        {"--precision", "fp32|bf16", "arithmetic of convolutions (default fp32)",
         .text = &precision},
        {"--exif", "apply|ignore", "turn images upright (default), or leave them as stored",
         .text = &exif_rule},
        {"--help", NULL, "print this help", .flag = &help},
        {"--version", NULL, "print the version", .flag = &version},
    };
    Option all[64];
    bool given[YOCO_COUNT(all)] = {false};
    size_t total = 0;
    for (; options[total].name; total++)
        all[total] = options[total];
    memcpy(all + total, everywhere, sizeof everywhere);
    total += YOCO_COUNT(everywhere);

    Invocation invocation = {0};
    parse_words(command, all, total, given, words, count, &invocation.arguments);
    if (help || version)
        yoco_strings_free(&invocation.arguments);
    if (help)
        print_help(command, all, total);
    if (version)
        exit(puts("yoco " YOCO_VERSION) < 0);
    for (size_t i = 0; i < total; i++)
        if (all[i].required && !given[i])
            fail_usage("%s needs %s %s; see yoco %s --help", command->name, all[i].name,
                       all[i].value, command->name);
    int found = (int)invocation.arguments.count;
    if (found < command->least_arguments)
        fail_usage("usage: yoco %s %s", command->name, command->usage);
    if (command->most_arguments >= 0 && found > command->most_arguments)
        fail_usage("%s does not expect '%s'; see yoco %s --help", command->name,
                   invocation.arguments.items[command->most_arguments], command->name);
    invocation.cpu = open_cpu(threads, isa, precision);
    return invocation;
}

void command_end(Invocation *invocation) {
    yoco_strings_free(&invocation->arguments);
    yoco_pool_free(invocation->cpu.pool);
}
