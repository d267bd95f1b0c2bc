// Training, validation and test splits: what they may be called, and which of them are read.
#include <strings.h>

#include "data/image/image.h"
#include "data/layouts/reader.h"

int yoco_split_index(YocoKey name) {
    static const struct {
        const char *name;
        int split;
    } spellings[] = {{"train", 0},      {"training", 0}, {"val", 1},    {"valid", 1},
                     {"validation", 1}, {"test", 2},     {"testing", 2}};
    const char *text = name.bytes;
    while (name.size && text[name.size - 1] >= '0' && text[name.size - 1] <= '9')
        name.size--;
    for (size_t i = 0; i < YOCO_COUNT(spellings); i++)
        if (strlen(spellings[i].name) == name.size &&
            strncasecmp(text, spellings[i].name, name.size) == 0)
            return spellings[i].split;
    return -1;
}

// The split that the last such folder in `path` is named after, or -1.
static int split_of(const char *path) {
    int split = -1;
    for (const char *slash; (slash = strpbrk(path, "/\\")); path = slash + 1) {
        int here = yoco_split_index((YocoKey){path, (size_t)(slash - path)});
        split = here >= 0 ? here : split;
    }
    return split;
}

bool yoco_splits_differ(const char *first, const char *second) {
    int one = split_of(first), other = split_of(second);
    return one >= 0 && other >= 0 && one != other;
}

void yoco_reader_choose(YocoDatasetReader *reader, const char *source,
                        YocoStrings splits[YOCO_SPLIT_COUNT], YocoStrings *chosen) {
    static const char *const names[] = {"train", "val", "test"};
    const char *wanted = reader->options.split;
    int present = !!splits[0].count + !!splits[1].count + !!splits[2].count;
    for (int split = 0; split < YOCO_SPLIT_COUNT; split++) {
        bool is_wanted = !wanted || strcmp(wanted, names[split]) == 0;
        if (present == 1 && splits[split].count && !is_wanted)
            YOCO_NOTE(reader, (YocoPlace){source, 0}, "has no %s split, only %s, which is used",
                      wanted, names[split]);
        for (size_t i = 0; (is_wanted || present == 1) && i < splits[split].count; i++) {
            if (yoco_strings_find(chosen, splits[split].items[i]) >= 0)
                continue;
            bool is_first = !reader->dataset->split || reader->dataset->split == names[split];
            reader->dataset->split = is_first ? names[split] : "all";
            reader->ok =
                reader->ok && yoco_strings_add(chosen, splits[split].items[i], reader->error);
        }
        yoco_strings_free(&splits[split]);
    }
    if (present && !chosen->count)
        YOCO_STOP(reader, "%s: has no %s split; choose another with --split", source, wanted);
}

void yoco_reader_choose_in(YocoDatasetReader *reader, const char *folder, const char *extension,
                           YocoStrings *chosen) {
    YocoStrings entries = {0}, splits[YOCO_SPLIT_COUNT] = {{0}};
    reader->ok = reader->ok && yoco_folder_list(folder, &entries, reader->error);
    for (size_t i = 0; reader->ok && i < entries.count; i++) {
        int split = yoco_split_index(yoco_path_stem(entries.items[i]));
        if (split >= 0 && yoco_path_has_extension(entries.items[i], extension))
            reader->ok = yoco_strings_add(&splits[split], entries.items[i], reader->error);
    }
    yoco_reader_choose(reader, folder, splits, chosen);
    for (size_t i = 0; chosen->count && i < entries.count; i++) {
        const char *entry = entries.items[i];
        if (yoco_split_index(yoco_path_stem(entry)) < 0 &&
            (yoco_image_has_known_extension(entry) || yoco_path_is_folder(entry)))
            YOCO_NOTE(reader, (YocoPlace){entry, 0}, "left out, as it lies beside the splits");
    }
    yoco_strings_free(&entries);
}
