#include "data/labels/paths.h"

#include <stdarg.h>
#include <stdio.h>

#include "data/image/image.h"
#include "data/labels/dataset.h"
#include "data/text/text.h"

enum { MAX_FOLDER_DEPTH = 16 };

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
    int length = (int)strlen(entry),
        quotes = length > 1 && *entry == '"' && entry[length - 1] == '"';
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

char *yoco_list_cut_boxes(char *line) {
    // A path may hold spaces, so it runs to the first word that ends like an image's name.
    bool is_one_path = yoco_image_has_known_extension(line);
    for (char *end = line; !is_one_path && *(end += strcspn(end, " \t")); end++) {
        char space = *end, *word = end;
        while (word > line && word[-1] != ' ' && word[-1] != '\t')
            word--;
        *end = '\0';
        if (yoco_image_has_known_extension(word))
            return end + 1;
        *end = space;
    }
    return line + strlen(line);
}

static bool add_folder(const char *folder, int depth, YocoStrings *images, YocoError *error) {
    if (depth > MAX_FOLDER_DEPTH)
        return YOCO_FAIL(error, "%s: folders nested deeper than the limit of %d", folder,
                         MAX_FOLDER_DEPTH);
    YocoStrings entries = {0}, files = {0};
    bool ok = yoco_folder_list(folder, &entries, error);
    for (size_t i = 0; ok && i < entries.count; i++)
        if (yoco_path_is_folder(entries.items[i]))
            ok = add_folder(entries.items[i], depth + 1, images, error);
        else
            ok = yoco_strings_add(&files, entries.items[i], error);
    ok = ok && yoco_images_select(&files, images, error);
    yoco_strings_free(&entries);
    yoco_strings_free(&files);
    return ok;
}

bool yoco_folder_images(const char *folder, YocoStrings *images, YocoError *error) {
    return add_folder(folder, 0, images, error);
}

static bool add_list(const char *path, YocoStrings *images, YocoError *error) {
    YocoLines lines;
    YocoBase base = yoco_base_of(path);
    bool ok = yoco_lines_open(path, &lines, error);
    for (char *line; ok && (line = yoco_lines_next(&lines));) {
        if (*line == '#')
            continue;
        yoco_list_cut_boxes(line);
        YocoPath image = yoco_base_resolve(&base, line);
        ok = yoco_strings_add(images, image.text, error);
    }
    yoco_lines_close(&lines);
    return ok;
}

bool yoco_list_images(const char *path, YocoStrings *images, YocoError *error) {
    size_t before = images->count;
    bool ok;
    if (yoco_path_is_folder(path)) {
        YocoPath inner = yoco_path_find(path, "images|JPEGImages|leftImg8bit");
        ok = yoco_folder_images(*inner.text ? inner.text : path, images, error);
    } else if (yoco_path_is_list(path))
        ok = add_list(path, images, error);
    else
        ok = yoco_strings_add(images, path, error);
    return ok && (images->count > before || YOCO_FAIL(error, "%s: holds no images", path));
}

int64_t *yoco_image_ids(char *const *paths, size_t count, YocoError *error) {
    int64_t *ids = yoco_allocate(count, sizeof *ids, error);
    YocoIndex seen = {0};
    bool ok = ids, numbered = true;
    for (size_t i = 0; ok && numbered && i < count; i++) {
        YocoKey stem = yoco_path_stem(paths[i]), id = {&ids[i], sizeof *ids};
        ids[i] = strtoll(stem.bytes, NULL, 10);
        numbered = stem.size >= 1 && stem.size <= 15 && // what a JSON number holds exactly
                   strspn(stem.bytes, "0123456789") == stem.size &&
                   yoco_index_get(&seen, id) == YOCO_ABSENT;
        ok = yoco_index_set(&seen, id, i, error);
    }
    for (size_t i = 0; ok && !numbered && i < count; i++)
        ids[i] = (int64_t)i + 1;
    yoco_index_free(&seen);
    if (ok)
        return ids;
    free(ids);
    return NULL;
}
