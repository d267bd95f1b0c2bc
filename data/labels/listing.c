// Which images a folder or a list file stands for, and the ids that they get.
#include "data/image/image.h"
#include "data/labels/dataset.h"
#include "data/labels/paths.h"
#include "data/text/text.h"

enum { MAX_FOLDER_DEPTH = 16 };

// A list names only images, so there an XML file is a PDS4 label.
static bool ends_like_image(const char *text) {
    return yoco_image_has_known_extension(text) || yoco_path_has_extension(text, ".xml") ||
           yoco_path_has_extension(text, ".lblx");
}

char *yoco_list_cut_boxes(char *line) {
    // A path may hold spaces, so it runs to the first word that ends like an image's name.
    bool is_one_path = ends_like_image(line);
    for (char *end = line; !is_one_path && *(end += strcspn(end, " \t")); end++) {
        char space = *end, *word = end;
        while (word > line && word[-1] != ' ' && word[-1] != '\t')
            word--;
        *end = '\0';
        if (ends_like_image(word))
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
