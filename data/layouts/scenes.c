// scenes.csv: a header row, then a row an image. Its `file` and `sun` columns give each sample's
// sun; other columns are ignored.
#include <math.h>
#include <strings.h>

#include "data/layouts/reader.h"
#include "data/text/csv.h"

typedef struct {
    char separator;
    int count, file, sun;
} Columns;

static Columns read_header(char *line) {
    Columns columns = {yoco_csv_separator(line), 0, -1, -1};
    for (const char *name; (name = yoco_csv_field(&line, columns.separator)); columns.count++) {
        columns.file = strcasecmp(name, "file") == 0 ? columns.count : columns.file;
        columns.sun = strcasecmp(name, "sun") == 0 ? columns.count : columns.sun;
    }
    return columns;
}

static void read_row(YocoDatasetReader *reader, const YocoIndex *by_name, Columns columns,
                     char *line, YocoPlace place) {
    const char *file = NULL, *sun = NULL, *field;
    for (int column = 0; (field = yoco_csv_field(&line, columns.separator)); column++) {
        file = column == columns.file ? field : file;
        sun = column == columns.sun ? field : sun;
        if (column >= columns.count && *field) {
            YOCO_FAULT(reader, place, "more fields than the header's %d", columns.count);
            return;
        }
    }
    if (!file || !sun || !*sun)
        return;
    size_t index = yoco_names_find(by_name, file);
    if (index == YOCO_ABSENT && *file == '\'') // see yoco_csv_write_field
        index = yoco_names_find(by_name, file + 1);
    if (reader->dataset->split && index < reader->count &&
        yoco_splits_differ(file, reader->drafts[index].sample.path))
        return;
    double degrees;
    if (!yoco_number_parse(sun, &degrees) || fabs(degrees) > 360)
        YOCO_FAULT(reader, place, "the sun is '%.40s'; expected degrees up to 360, such as 270.5",
                   sun);
    else if (index == YOCO_AMBIGUOUS)
        YOCO_FAULT(reader, place, "several images are called %s; give its folder too", file);
    else if (index != YOCO_ABSENT && fabs(reader->drafts[index].sample.sun - degrees) > 0)
        YOCO_FAULT(reader, place, "an earlier row gives %s another sun", file);
    else if (index != YOCO_ABSENT)
        reader->drafts[index].sample.sun = degrees;
    else if (!reader->dataset->split)
        YOCO_NOTE(reader, place, "no image is called '%s'", file);
}

void yoco_read_scenes(YocoDatasetReader *reader, const char *path) {
    YocoIndex by_name = {0};
    for (size_t i = 0; reader->ok && i < reader->count; i++)
        reader->ok = yoco_names_add(&by_name, reader->drafts[i].sample.path, i, reader->error);
    YocoLines lines = {0};
    Columns columns = {.file = -1};
    reader->ok = reader->ok && yoco_lines_open(path, &lines, reader->error);
    for (char *line; reader->ok && (line = yoco_lines_next(&lines));)
        if (columns.file < 0 || columns.sun < 0) // a title may stand above the header
            columns = read_header(line);
        else if (*line != '#')
            read_row(reader, &by_name, columns, line, (YocoPlace){path, lines.number});
    if (columns.file < 0 || columns.sun < 0)
        YOCO_FAULT(reader, (YocoPlace){path, 0}, "no header row with the columns file and sun");
    yoco_lines_close(&lines);
    yoco_index_free(&by_name);
}
