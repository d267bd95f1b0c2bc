#include "apps/files/output_names.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "apps/command.h"
#include "data/labels/paths.h"
#include "ops/base/memory.h"

static int stem_length(const char *name) {
    return (int)(yoco_path_extension(name) - name);
}

static int compare_stems(const char *a, const char *b) {
    int order = strncasecmp(a, b, (size_t)YOCO_MIN(stem_length(a), stem_length(b)));
    return order ? order : stem_length(a) - stem_length(b);
}

static int by_stem_then_place(const void *first, const void *second) {
    char **a = *(char **const *)first, **b = *(char **const *)second;
    int order = compare_stems(*a, *b);
    return order ? order : (a > b) - (a < b);
}

YocoStrings distinct_names(const YocoStrings *paths) {
    YocoError error;
    YocoStrings names = {0};
    char ***order = yoco_allocate(paths->count, sizeof(char **), &error);
    require(order, &error);
    for (size_t i = 0; i < paths->count; i++)
        require(yoco_strings_add(&names, yoco_path_name(paths->items[i]), &error), &error);
    for (size_t i = 0; i < names.count; i++)
        order[i] = &names.items[i];
    for (bool renamed = true; renamed;) { // a new name may itself be taken
        renamed = false;
        qsort(order, names.count, sizeof(char **), by_stem_then_place);
        for (size_t i = names.count; i-- > 1;) {
            char *name = *order[i];
            if (compare_stems(*order[i - 1], name) != 0)
                continue;
            *order[i] =
                yoco_format(&error, "%.*s-%zu%s", stem_length(name), name,
                            (size_t)(order[i] - names.items) + 1, yoco_path_extension(name));
            require(*order[i], &error);
            free(name);
            renamed = true;
        }
    }
    free(order);
    return names;
}

char *path_in(const char *folder, const char *name) {
    YocoError error;
    char *path = yoco_format(&error, "%s/%s", folder, name);
    require(path, &error);
    return path;
}

char *output_path(const char *folder, const char *name, const char *extension) {
    YocoError error;
    char *path = yoco_format(&error, "%s/%.*s%s", folder, stem_length(name), name, extension);
    require(path, &error);
    return path;
}

void create_output_folder(const char *folder, const YocoStrings *inputs) {
    YocoError error;
    for (size_t i = 0; yoco_path_exists(folder) && i < inputs->count; i++) {
        char *beside = path_in(folder, yoco_path_name(inputs->items[i]));
        if (yoco_path_same(beside, inputs->items[i]))
            fail("%s holds the input %s: choose another folder, so that no input is overwritten",
                 folder, yoco_path_name(beside));
        free(beside);
    }
    require(yoco_folder_create(folder, &error), &error);
}

void refuse_to_overwrite(const char *input, const char *output) {
    if (input && output && yoco_path_same(input, output))
        fail("%s is an input, and inputs are never overwritten", output);
}

void require_place_for(const char *path) {
    YocoPath folder = yoco_path_folder(path);
    if (yoco_path_is_folder(path))
        fail("%s: is a folder, not a file", path);
    if (!yoco_path_is_folder(folder.text))
        fail("%s: there is no folder %s", path, folder.text);
}

// Pipes, devices and a redirected /dev/stdout are appended to; an empty file loses nothing.
bool holds_other_file(const char *path, const char *opening) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        yoco_path_same(path, "/dev/stdout") || yoco_path_same(path, "/dev/stderr"))
        return false;
    FILE *file = fopen(path, "rb");
    if (!file)
        return true;
    while (*opening && getc(file) == (unsigned char)*opening)
        opening++;
    fclose(file);
    return *opening != '\0';
}

void check_result_file(const char *flag, const char *path, const char *opening) {
    if (!path || strcmp(path, "-") == 0)
        return;
    require_place_for(path);
    if (holds_other_file(path, opening))
        fail("%s is not an earlier result of this command, and would be lost: give %s another name",
             path, flag);
}
