#include "data/labels/paths.h"

#include <stdarg.h>
#include <stdio.h>

#include "ops/base/memory.h"

YocoPath yoco_path_format(const char *format, ...) {
    YocoPath path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

YocoPath yoco_path_join(const char *folder, const char *name) {
    if (name[0] == '/' || strcmp(folder, ".") == 0)
        return yoco_path_format("%s", name);
    return yoco_path_format("%s%s%s", folder, *yoco_path_name(folder) ? "/" : "", name);
}

YocoPath yoco_path_folder(const char *path) {
    const char *name = yoco_path_name(path);
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return yoco_path_format("%s/..", path);
    if (name == path)
        return yoco_path_format(".");
    return yoco_path_format("%.*s", (int)YOCO_MAX(name - path - 1, 1), path);
}

size_t yoco_path_shared_folder(const char *first, const char *second, size_t most) {
    size_t shared = 0;
    for (size_t i = 0; i < most && first[i] && first[i] == second[i]; i++)
        shared = first[i] == '/' ? i + 1 : shared;
    return shared;
}

YocoKey yoco_path_stem(const char *path) {
    const char *name = yoco_path_name(path);
    return (YocoKey){name, (size_t)(yoco_path_extension(path) - name)};
}

YocoPath yoco_path_find(const char *folder, const char *names) {
    while (*names) {
        int length = (int)strcspn(names, "|");
        YocoPath name = yoco_path_format("%.*s", length, names);
        YocoPath path = yoco_path_join(folder, name.text);
        if (yoco_path_exists(path.text))
            return path;
        names += length + (names[length] == '|');
    }
    return (YocoPath){""};
}

bool yoco_path_is_yaml(const char *path) {
    return yoco_path_has_extension(path, ".yaml") || yoco_path_has_extension(path, ".yml");
}

bool yoco_path_is_list(const char *path) {
    return yoco_path_has_extension(path, ".txt") || yoco_path_has_extension(path, ".list");
}

YocoPath yoco_strings_join(const YocoStrings *strings) {
    YocoPath list = {""};
    for (size_t i = 0; i < YOCO_MIN(strings->count, 100); i++)
        list = yoco_path_format("%s%s%s", list.text, i ? ", " : "", strings->items[i]);
    return list;
}

YocoBase yoco_base_of(const char *file) {
    YocoPath folder = yoco_path_folder(file);
    return (YocoBase){{folder, yoco_path_folder(folder.text), {"."}}, .count = 3};
}

YocoPath yoco_base_resolve(YocoBase *base, const char *entry) {
    int length = (int)strlen(entry);
    int quotes = length > 1 && *entry == '"' && entry[length - 1] == '"';
    YocoPath name = yoco_path_format("%.*s", length - 2 * quotes, entry + quotes);
    for (char *slash = name.text; (slash = strchr(slash, '\\'));)
        *slash = '/';
    for (int i = 0; i < base->count && !base->settled && name.text[0] != '/'; i++) {
        YocoPath path = yoco_path_join(base->folders[i].text, name.text);
        base->settled = yoco_path_exists(path.text);
        base->chosen = base->settled ? i : 0;
    }
    return yoco_path_join(base->folders[base->chosen].text, name.text);
}

// "a/b/c" becomes "b/c", and "c" becomes NULL.
static const char *without_first_folder(const char *path) {
    const char *slash = strpbrk(path, "/\\");
    return slash ? slash + 1 : NULL;
}

static bool add_name(YocoIndex *names, YocoKey name, size_t image, YocoError *error) {
    size_t known = yoco_index_get(names, name);
    bool is_own = known == YOCO_ABSENT || known == image;
    return yoco_index_set(names, name, is_own ? image : YOCO_AMBIGUOUS, error);
}

bool yoco_names_add(YocoIndex *names, const char *path, size_t image, YocoError *error) {
    bool ok = add_name(names, yoco_path_stem(path), image, error);
    for (const char *ending = path; ok && ending; ending = without_first_folder(ending))
        ok = add_name(names, yoco_text_key(ending), image, error);
    return ok;
}

size_t yoco_names_find(const YocoIndex *names, const char *name) {
    size_t image = YOCO_ABSENT;
    for (const char *ending = name; ending && image == YOCO_ABSENT;
         ending = without_first_folder(ending))
        image = yoco_index_get(names, yoco_text_key(ending));
    return image != YOCO_ABSENT ? image : yoco_index_get(names, yoco_path_stem(name));
}
