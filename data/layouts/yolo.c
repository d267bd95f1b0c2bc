// YOLO text: a file an image, and in it a line a box, "class centre_x centre_y width height", in
// fractions of the image. The class is a line's position in a file of names.
#include <math.h>
#include <strings.h>

#include "data/layouts/reader.h"

void yoco_read_class_names(YocoDatasetReader *reader, const char *path) {
    if (yoco_path_is_yaml(path)) {
        yoco_read_yaml(reader, path, true);
        return;
    }
    YocoLines lines = {0};
    reader->ok = reader->ok && yoco_lines_open(path, &lines, reader->error);
    for (char *line; reader->ok && (line = yoco_lines_next(&lines));)
        if (strncmp(line, "# ", 2) != 0) // a name may start with a bare #
            yoco_reader_next_class(reader, line, (YocoPlace){path, lines.number});
    yoco_lines_close(&lines);
    if (!reader->dataset->classes.count)
        YOCO_STOP(reader, "%s: names no class", path);
}

static bool is_images_folder(const char *name, size_t length) {
    return (length == 6 && strncasecmp(name, "images", length) == 0) ||
           (length == 10 && strncmp(name, "JPEGImages", length) == 0);
}

void yoco_read_classes_near(YocoDatasetReader *reader, const char *folder) {
    if (reader->dataset->classes.count)
        return;
    // From a folder such as images/val, look upwards to the data set's root and no further.
    for (YocoPath here = yoco_path_format("%s", folder);; here = yoco_path_folder(here.text)) {
        YocoPath names = yoco_path_find(here.text, "classes.txt|Classes.txt|_classes.txt|"
                                                   "classes.names|obj.names|labels/classes.txt|"
                                                   "images/classes.txt|data.yaml");
        YocoKey name = yoco_text_key(yoco_path_name(here.text));
        if (*names.text)
            yoco_read_class_names(reader, names.text);
        else if (is_images_folder(name.bytes, name.size) || yoco_split_index(name) >= 0)
            continue;
        else
            YOCO_STOP(reader,
                      "%s: no classes.txt, which names one class a line; add it or give --names "
                      "(for COCO, name the .json file)",
                      folder);
        return;
    }
}

// The same path with its last folder called "images" changed to "labels".
static YocoPath under_labels(const char *path) {
    const char *found = NULL;
    for (const char *part = path; *part;) {
        size_t length = strcspn(part, "/");
        found = is_images_folder(part, length) ? part : found;
        part += length + (part[length] == '/');
    }
    if (!found)
        return yoco_path_format("%s", path);
    return yoco_path_format("%.*s%s%s", (int)(found - path), path,
                            *found == 'I' ? "Labels" : "labels", found + strcspn(found, "/"));
}

static YocoPath with_extension(const char *path, const char *extension) {
    return yoco_path_format("%.*s%s", (int)(yoco_path_extension(path) - path), path, extension);
}

// Under labels/, or else beside the image. If there is none, `path` is the first that was tried.
static bool find_label_file(const char *image, YocoPath *path) {
    YocoPath moved = under_labels(image);
    for (int attempt = 0; attempt < 4; attempt++) {
        *path = with_extension(attempt % 2 ? image : moved.text, attempt < 2 ? ".txt" : ".TXT");
        if (yoco_path_exists(path->text))
            return true;
    }
    *path = with_extension(moved.text, ".txt");
    return false;
}

static void read_box(YocoDatasetReader *reader, YocoDraft *draft, char *line, YocoPlace place) {
    double values[5];
    for (size_t i = 0; i <= YOCO_COUNT(values); i++) {
        const char *word = yoco_text_word(&line);
        if (i < YOCO_COUNT(values) ? yoco_number_parse(word, &values[i]) : !word || *word == '#')
            continue;
        YOCO_FAULT(reader, place,
                   "expected 'class centre_x centre_y width height', five numbers between spaces; "
                   "field %zu is '%.40s'",
                   i + 1, word ? word : "");
        return;
    }
    if (!yoco_reader_has_class(reader, values[0], place))
        return;
    for (size_t i = 1; i < YOCO_COUNT(values); i++)
        if (fabs(values[i]) > 2) {
            YOCO_FAULT(
                reader, place,
                "%g is out of range: expected fractions of the image, from 0 to 1, not pixels",
                values[i]);
            return;
        }
    double width = draft->sample.width, height = draft->sample.height;
    YocoBox box = {(values[1] - values[3] / 2) * width, (values[2] - values[4] / 2) * height,
                   values[3] * width, values[4] * height};
    yoco_reader_label(reader, draft, (YocoLabel){box, (int)values[0], .area = NAN}, place);
}

void yoco_read_yolo_image(YocoDatasetReader *reader, const char *path, YocoPlace place) {
    YocoPath file;
    bool is_labelled = find_label_file(path, &file);
    reader->ok =
        reader->ok && yoco_index_set(&reader->files, yoco_text_key(file.text), 0, reader->error);
    YocoDraft *draft = yoco_reader_image(reader, path, NULL, place);
    if (draft && !is_labelled)
        yoco_reader_unlabelled(reader, draft, file.text);
    if (!draft || !is_labelled)
        return;
    YocoLines lines;
    YocoError cause;
    if (!yoco_lines_open(file.text, &lines, &cause))
        YOCO_FAULT_FROM(reader, cause);
    for (char *line; reader->ok && (line = yoco_lines_next(&lines));)
        if (*line != '#')
            read_box(reader, draft, line, (YocoPlace){file.text, lines.number});
    yoco_lines_close(&lines);
}

static void note_labels_without_image(YocoDatasetReader *reader, const char *images_folder) {
    YocoPath folder = under_labels(images_folder);
    YocoStrings entries = {0};
    if (strcmp(folder.text, images_folder) != 0 && yoco_path_is_folder(folder.text))
        reader->ok = reader->ok && yoco_folder_list(folder.text, &entries, reader->error);
    for (size_t i = 0; i < entries.count; i++) {
        const char *file = entries.items[i];
        if (yoco_path_has_extension(file, ".txt") &&
            strcmp(yoco_path_name(file), "classes.txt") != 0 &&
            yoco_index_get(&reader->files, yoco_text_key(file)) == YOCO_ABSENT)
            YOCO_NOTE(reader, (YocoPlace){file, 0}, "has no image in %s", images_folder);
    }
    yoco_strings_free(&entries);
}

void yoco_read_yolo_folder(YocoDatasetReader *reader, const char *folder) {
    YocoPath inner = yoco_path_find(folder, "images|Images|JPEGImages");
    const char *root = *inner.text ? inner.text : folder;
    YocoStrings splits = {0}, images = {0};
    if (!reader->dataset->split)
        yoco_reader_choose_in(reader, root, "", &splits);
    for (size_t i = 0; i < splits.count; i++)
        yoco_read_yolo_folder(reader, splits.items[i]);
    if (!splits.count)
        reader->ok = reader->ok && yoco_folder_images(root, &images, reader->error);
    for (size_t i = 0; reader->ok && i < images.count; i++)
        yoco_read_yolo_image(reader, images.items[i], (YocoPlace){0});
    note_labels_without_image(reader, root);
    yoco_strings_free(&splits);
    yoco_strings_free(&images);
}
