// Lists of images. In Darknet's, a line is a path and the boxes are in YOLO text files. In
// keras-yolo3's, the path is followed by boxes, "left,top,right,bottom,class" in pixels. Darknet's
// .data file names a list for each split, and the file of class names.
#include <math.h>
#include <strings.h>

#include "data/layouts/reader.h"

static void read_keras_box(YocoDatasetReader *reader, YocoDraft *draft, const char *word,
                           YocoPlace place) {
    double values[5];
    const char *next = word;
    for (int i = 0; i < 5; i++, next++) {
        next = yoco_number_scan(next, &values[i]);
        if (!next || *next != (i < 4 ? ',' : '\0')) {
            YOCO_FAULT(
                reader, place,
                "expected boxes as 'left,top,right,bottom,class' with no spaces, found '%.60s'",
                word);
            return;
        }
    }
    YocoBox box = {values[0], values[1], values[2] - values[0], values[3] - values[1]};
    if (yoco_reader_has_class(reader, values[4], place))
        yoco_reader_label(reader, draft, (YocoLabel){box, (int)values[4], .area = NAN}, place);
}

// A line with no boxes is a background image in one kind of list and not in the other.
static bool has_boxes(YocoDatasetReader *reader, const char *path) {
    YocoLines lines = {0};
    bool found = false;
    reader->ok = reader->ok && yoco_lines_open(path, &lines, reader->error);
    for (char *line; !found && (line = yoco_lines_next(&lines));)
        found = *line != '#' && *yoco_list_cut_boxes(line);
    yoco_lines_close(&lines);
    return found;
}

void yoco_read_list(YocoDatasetReader *reader, const char *path) {
    bool is_keras = has_boxes(reader, path);
    if (!reader->dataset->layout)
        reader->dataset->layout = is_keras ? "keras-yolo3 list" : "Darknet list";
    YocoBase base = yoco_base_of(path);
    YocoLines lines = {0};
    reader->ok = reader->ok && yoco_lines_open(path, &lines, reader->error);
    for (char *line; reader->ok && (line = yoco_lines_next(&lines));) {
        if (*line == '#')
            continue;
        YocoPlace place = {path, lines.number};
        char *boxes = yoco_list_cut_boxes(line);
        YocoPath image = yoco_base_resolve(&base, line);
        if (!is_keras) {
            yoco_read_yolo_image(reader, image.text, place);
            continue;
        }
        if (yoco_index_get(&reader->files, yoco_text_key(image.text)) != YOCO_ABSENT)
            YOCO_FAULT(reader, place, "%s is listed again; put all its boxes on one line", line);
        YocoDraft *draft = yoco_reader_image(reader, image.text, NULL, place);
        for (const char *word; draft && (word = yoco_text_word(&boxes));)
            read_keras_box(reader, draft, word, place);
    }
    yoco_lines_close(&lines);
}

typedef struct {
    YocoBase base;
    YocoStrings splits[YOCO_SPLIT_COUNT];
    double class_count;
} DataFile;

static void read_setting(YocoDatasetReader *reader, DataFile *data, char *line, YocoPlace place) {
    char *equals = strchr(line, '=');
    if (!equals) {
        YOCO_STOP(reader, "%s:%d: expected 'key = value'", place.file, place.line);
        return;
    }
    *equals = '\0';
    char *comment = strstr(equals + 1, " #");
    if (comment)
        *comment = '\0';
    const char *key = yoco_text_trim(line), *value = yoco_text_trim(equals + 1);
    int split = yoco_split_index(yoco_text_key(key));
    bool is_names = strcasecmp(key, "names") == 0 && !reader->options.names;
    if (strcasecmp(key, "classes") == 0 && !yoco_number_parse(value, &data->class_count))
        YOCO_STOP(reader, "%s:%d: classes must be a number", place.file, place.line);
    if (split < 0 && !is_names)
        return;
    YocoPath path = yoco_base_resolve(&data->base, value);
    if (is_names)
        yoco_read_class_names(reader, path.text);
    else if (data->splits[split].count)
        YOCO_STOP(reader, "%s:%d: %s is given twice", place.file, place.line, key);
    else
        reader->ok = yoco_strings_add(&data->splits[split], path.text, reader->error);
}

void yoco_read_darknet_data(YocoDatasetReader *reader, const char *path) {
    reader->dataset->layout = "Darknet .data";
    DataFile data = {yoco_base_of(path), .class_count = NAN};
    YocoLines lines = {0};
    reader->ok = reader->ok && yoco_lines_open(path, &lines, reader->error);
    for (char *line; reader->ok && (line = yoco_lines_next(&lines));)
        if (*line != '#' && *line != ';')
            read_setting(reader, &data, line, (YocoPlace){path, lines.number});
    yoco_lines_close(&lines);

    YocoStrings lists = {0};
    size_t named = reader->dataset->classes.count;
    yoco_reader_choose(reader, path, data.splits, &lists);
    if (!named || !lists.count)
        YOCO_STOP(reader, "%s: expected 'names = FILE', and 'train = LIST' or 'valid = LIST'",
                  path);
    if (!isnan(data.class_count) && data.class_count != (double)named)
        YOCO_STOP(reader, "%s: classes is %g, but there are %zu names", path, data.class_count,
                  named);
    for (size_t i = 0; i < lists.count; i++)
        yoco_read_list(reader, lists.items[i]);
    yoco_strings_free(&lists);
}
