// Ultralytics' data.yaml, which names the classes and each split's folders or lists. This reads
// the part of YAML that such files use: keys at the margin, whose value is one item, items in
// [...] or {...}, or lines of "- item" or "number: item". Other keys are skipped.
#include <math.h>
#include <strings.h>

#include "data/layouts/reader.h"

enum { MAX_PATHS = 1000 }; // of a split

typedef struct {
    YocoDatasetReader *reader;
    YocoPlace place;
    const char *key;
    int open_brackets;
    YocoPath root;
    double class_count;
    YocoStrings splits[YOCO_SPLIT_COUNT];
    const char **names; // [YOCO_MAX_CLASSES], pointing into the text
    size_t name_count;
} Yaml;

static bool is_space(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\0';
}

static void malformed(Yaml *yaml, const char *cause) {
    YOCO_STOP(yaml->reader, "%s:%d: %s", yaml->place.file, yaml->place.line, cause);
}

// In '...' a doubled quote is a quote. In "..." a backslash escapes.
static char *unquote(Yaml *yaml, char **rest) {
    char quote = **rest, *from = *rest + 1, *to = *rest;
    for (; *from && (*from != quote || (quote == '\'' && from[1] == quote)); from++) {
        size_t digits = from[0] != '\\' || quote != '"' ? 0
                        : from[1] == 'x'                ? 2
                        : from[1] == 'u'                ? 4
                                                        : 0;
        if (digits && strspn(from + 2, "0123456789abcdefABCDEF") >= digits) {
            char code[5] = {0};
            to = yoco_utf8_encode(to, (uint32_t)strtoul(memcpy(code, from + 2, digits), NULL, 16));
            from += digits + 1;
            continue;
        }
        from +=
            quote == '"' ? from[0] == '\\' && (from[1] == '\\' || from[1] == '"') : *from == quote;
        *to++ = *from;
    }
    if (!*from)
        malformed(yaml, "a quote is not closed");
    *rest = from + (*from != '\0');
    return to;
}

// Cuts the next item off `*rest`. `stop` gets what ended it: ':', ',', a bracket, or 0 for the
// line's end or a comment.
static char *cut_item(Yaml *yaml, char **rest, char *stop) {
    char *item = *rest + strspn(*rest, " \t"), *next = item;
    char *quoted_end = *item == '"' || *item == '\'' ? unquote(yaml, &next) : NULL;
    for (; *next; next++)
        if ((*next == '#' && (next == item || is_space(next[-1]))) ||
            (*next == ':' && (quoted_end || is_space(next[1]))) ||
            (yaml->open_brackets && strchr(",]}", *next)) || (next == item && strchr("[{", *next)))
            break;
    *stop = (char)(*next == '#' ? '\0' : *next);
    *rest = next + (*stop != '\0');
    *(quoted_end ? quoted_end : next) = '\0';
    return yoco_text_trim(item);
}

static void take_item(Yaml *yaml, const char *number_text, const char *item) {
    int split = yoco_split_index(yoco_text_key(yaml->key));
    double number = (double)yaml->name_count;
    if (split >= 0) {
        if (yaml->splits[split].count == MAX_PATHS)
            malformed(yaml, "more paths than the limit of 1000");
        else if (strcmp(item, "null") != 0 && yaml->reader->ok)
            yaml->reader->ok = yoco_strings_add(&yaml->splits[split], item, yaml->reader->error);
    } else if (strcasecmp(yaml->key, "path") == 0)
        yaml->root = yoco_path_format("%s", item);
    else if (strcasecmp(yaml->key, "nc") == 0) {
        if (!yoco_number_parse(item, &yaml->class_count))
            malformed(yaml, "nc must be a number");
    } else if ((number_text && !yoco_number_parse(number_text, &number)) ||
               !yoco_number_is_whole(number, 0, YOCO_MAX_CLASSES - 1) || yaml->names[(int)number])
        malformed(yaml, "expected each class once, as '0: name' or '- name'");
    else {
        yaml->names[(int)number] = item;
        yaml->name_count++;
    }
}

static void read_items(Yaml *yaml, char *rest) {
    const char *number = NULL;
    for (char stop = ','; stop && yaml->reader->ok;) {
        const char *item = cut_item(yaml, &rest, &stop);
        yaml->open_brackets += (stop == '[' || stop == '{') - (stop == ']' || stop == '}');
        if (stop != ':' && *item)
            take_item(yaml, number, item);
        number = stop == ':' ? item : NULL;
    }
}

static bool is_wanted(const char *key) {
    return yoco_split_index(yoco_text_key(key)) >= 0 || strcasecmp(key, "path") == 0 ||
           strcasecmp(key, "nc") == 0 || strcasecmp(key, "names") == 0;
}

static void read_lines(Yaml *yaml, YocoLines *lines) {
    int margin = -1;
    for (char *line; yaml->reader->ok && (line = yoco_lines_next(lines));) {
        if (*line == '#' || strcmp(line, "---") == 0 || strcmp(line, "...") == 0)
            continue;
        yaml->place.line = lines->number;
        margin = margin < 0 ? lines->indent : margin;
        bool has_dash = line[0] == '-' && is_space(line[1]);
        bool has_digit = *line >= '0' && *line <= '9';
        if (lines->indent <= margin && !has_dash && !has_digit && !yaml->open_brackets) {
            char stop;
            yaml->key = cut_item(yaml, &line, &stop);
            if (stop != ':')
                malformed(yaml, "expected 'key: value', with a space after the colon");
        }
        if (is_wanted(yaml->key))
            read_items(yaml, line + has_dash);
    }
    if (yaml->open_brackets)
        malformed(yaml, "a bracket is not closed");
}

static void add_classes(Yaml *yaml) {
    YocoDatasetReader *reader = yaml->reader;
    YocoPlace place = yaml->place;
    if (!yaml->name_count)
        YOCO_STOP(reader, "%s: no 'names:' with the classes", place.file);
    if (!isnan(yaml->class_count) && yaml->class_count != (double)yaml->name_count)
        YOCO_STOP(reader, "%s: nc is %g, but there are %zu names", place.file, yaml->class_count,
                  yaml->name_count);
    for (size_t i = 0; reader->ok && i < yaml->name_count; i++)
        if (yaml->names[i])
            yoco_reader_next_class(reader, yaml->names[i], place);
        else
            YOCO_STOP(reader, "%s: class %zu has no name", place.file, i);
}

static void read_split(YocoDatasetReader *reader, YocoBase *base, const char *entry) {
    YocoPath path = yoco_base_resolve(base, entry);
    // Roboflow writes ../train/images for a folder that lies beside the file.
    if (!yoco_path_exists(path.text) && strncmp(entry, "../", 3) == 0) {
        YocoPath beside = yoco_base_resolve(base, entry + 3);
        path = yoco_path_exists(beside.text) ? beside : path;
    }
    if (yoco_path_is_folder(path.text))
        yoco_read_yolo_folder(reader, path.text);
    else
        yoco_read_list(reader, path.text);
}

// Paths start from `path:`. That often names a folder on another machine, and then they start
// from the file's own folder.
static void read_splits(Yaml *yaml) {
    YocoBase base = yoco_base_of(yaml->place.file);
    YocoPath own = base.folders[0];
    YocoPath root = *yaml->root.text ? yoco_base_resolve(&base, yaml->root.text) : own;
    base = (YocoBase){{root, own}, .count = 2};
    YocoStrings chosen = {0};
    yoco_reader_choose(yaml->reader, yaml->place.file, yaml->splits, &chosen);
    if (!chosen.count)
        YOCO_STOP(yaml->reader, "%s: no 'train:', 'val:' or 'test:' with images", yaml->place.file);
    for (size_t i = 0; yaml->reader->ok && i < chosen.count; i++)
        read_split(yaml->reader, &base, chosen.items[i]);
    yoco_strings_free(&chosen);
}

void yoco_read_yaml(YocoDatasetReader *reader, const char *path, bool names_only) {
    Yaml yaml = {reader, {path, 0}, "", .class_count = NAN};
    YocoLines lines = {0};
    yaml.names = yoco_allocate(YOCO_MAX_CLASSES, sizeof(char *), reader->error);
    reader->ok = reader->ok && yaml.names && yoco_lines_open(path, &lines, reader->error);
    if (reader->ok)
        read_lines(&yaml, &lines);
    if (reader->ok && !reader->dataset->classes.count)
        add_classes(&yaml);
    if (reader->ok && !names_only) {
        reader->dataset->layout = "data.yaml";
        read_splits(&yaml);
    }
    for (int split = 0; split < YOCO_SPLIT_COUNT; split++)
        yoco_strings_free(&yaml.splits[split]);
    yoco_lines_close(&lines);
    free(yaml.names);
}
