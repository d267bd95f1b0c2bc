// Tells a data set's layout from its path, runs that layout's reader, and finishes the result.
#include "data/labels/dataset.h"

#include <errno.h>
#include <strings.h>

#include "data/layouts/reader.h"
#include "data/text/csv.h"

int yoco_class_find(const YocoStrings *classes, const char *name) {
    YocoPath tidy = yoco_path_format("%s", name);
    yoco_text_tidy(tidy.text);
    for (size_t i = 0; i < classes->count; i++)
        if (strcasecmp(classes->items[i], tidy.text) == 0)
            return (int)i;
    return -1;
}

bool yoco_path_is_dataset(const char *path) {
    return yoco_path_is_folder(path) || yoco_path_is_list(path) || yoco_path_is_yaml(path) ||
           yoco_path_has_extension(path, ".json") || yoco_path_has_extension(path, ".data");
}

// The file that describes a folder, or the folder itself.
static YocoPath find_source(const char *path) {
    YocoPath source = yoco_path_format("%s", path);
    for (size_t end = strlen(source.text); end > 1 && source.text[end - 1] == '/'; end--)
        source.text[end - 1] = '\0';
    YocoPath names = yoco_path_find(source.text, "classes.txt");
    YocoPath inner = yoco_path_find(source.text, "data.yaml|dataset.yaml|obj.data|annotations.json|"
                                                 "_annotations.coco.json|_annotations.txt");
    YocoPath labels = yoco_path_find(source.text, "labels|Annotations");
    return *inner.text && !(*names.text && *labels.text) ? inner : source;
}

static void read_folder(YocoDatasetReader *reader, const char *path) {
    if (yoco_read_cityscapes(reader, path) || yoco_read_voc(reader, path))
        return;
    reader->dataset->layout = "YOLO text";
    yoco_read_classes_near(reader, path);
    yoco_read_yolo_folder(reader, path);
}

static void read_file(YocoDatasetReader *reader, const char *path, const char *folder) {
    if (yoco_path_has_extension(path, ".json"))
        yoco_read_coco(reader, path);
    else if (yoco_path_is_yaml(path))
        yoco_read_yaml(reader, path, false);
    else if (yoco_path_has_extension(path, ".data"))
        yoco_read_darknet_data(reader, path);
    else if (!yoco_path_is_list(path))
        YOCO_STOP(reader,
                  "%s: not a data set; expected a folder, or a .json, .yaml, .data or .txt file",
                  path);
    else if (!yoco_read_voc(reader, path)) {
        yoco_read_classes_near(reader, folder);
        yoco_read_list(reader, path);
    }
}

static void read_source(YocoDatasetReader *reader, const char *path) {
    bool is_folder = yoco_path_is_folder(path);
    YocoPath folder = is_folder ? yoco_path_format("%s", path) : yoco_path_folder(path);
    if (!yoco_path_exists(path))
        YOCO_STOP(reader, "%s: %s", path, strerror(errno));
    if (reader->options.names && !yoco_path_has_extension(path, ".json"))
        yoco_read_class_names(reader, reader->options.names);
    if (reader->ok && is_folder)
        read_folder(reader, path);
    else if (reader->ok)
        read_file(reader, path, folder.text);
    YocoPath scenes = yoco_path_find(folder.text, "scenes.csv");
    if (!*scenes.text && strcmp(yoco_path_name(folder.text), "images") == 0)
        scenes = yoco_path_find(yoco_path_folder(folder.text).text, "scenes.csv");
    if (*scenes.text)
        yoco_read_scenes(reader, scenes.text);
}

static void number_images(YocoDatasetReader *reader) {
    char **paths = yoco_allocate(reader->count, sizeof *paths, reader->error);
    for (size_t i = 0; paths && i < reader->count; i++)
        paths[i] = reader->drafts[i].sample.path;
    int64_t *ids = paths ? yoco_image_ids(paths, reader->count, reader->error) : NULL;
    for (size_t i = 0; ids && i < reader->count; i++)
        reader->drafts[i].sample.id = ids[i];
    reader->ok = ids;
    free(paths);
    free(ids);
}

static void free_sample(YocoSample *sample) {
    free(sample->path);
    free(sample->labels);
}

// Moves the drafts into the data set, those that are left out last, and frees the reader.
static void finish(YocoDatasetReader *reader) {
    YocoDataset *dataset = reader->dataset;
    if (reader->ok && !reader->has_ids)
        number_images(reader);
    if (reader->ok)
        dataset->samples = yoco_allocate(reader->count, sizeof(YocoSample), reader->error);
    reader->ok = dataset->samples;
    for (size_t i = 0; i < reader->count; i++)
        if (!reader->ok)
            free_sample(&reader->drafts[i].sample);
        else if (!reader->drafts[i].left_out)
            dataset->samples[dataset->count++] = reader->drafts[i].sample;
    for (size_t i = 0; reader->ok && i < reader->count; i++)
        if (reader->drafts[i].left_out)
            dataset->samples[dataset->count + dataset->left_out++] = reader->drafts[i].sample;
    free(reader->drafts);
    yoco_index_free(&reader->classes);
    yoco_index_free(&reader->files);
}

static bool no_such_class(const YocoDataset *dataset, const char *name, YocoError *error) {
    YocoPath known = yoco_strings_join(&dataset->classes);
    return YOCO_FAIL(error, "%s: has no class '%s'; it has %s", dataset->source, name, known.text);
}

// `places` gives each class's new index plus one, or 0 to drop its labels.
static void renumber_labels(YocoSample *sample, const int *places) {
    size_t kept = 0;
    for (size_t i = 0; i < sample->label_count; i++) {
        YocoLabel label = sample->labels[i];
        label.class_index = places[label.class_index] - 1;
        if (label.class_index >= 0)
            sample->labels[kept++] = label;
    }
    sample->label_count = kept;
}

// An image that loses all its labels stays, as background.
static bool keep_classes(YocoDataset *dataset, const char *wanted, YocoError *error) {
    YocoStrings kept = {0};
    char *list = yoco_format(error, "%s", wanted), *rest = list;
    int *places = yoco_allocate(dataset->classes.count, sizeof *places, error);
    int64_t *ids = yoco_allocate(dataset->classes.count, sizeof *ids, error);
    bool ok = list && places && ids;
    for (const char *name; ok && (name = yoco_csv_field(&rest, ','));) {
        int found = yoco_class_find(&dataset->classes, name);
        ok = found >= 0 || no_such_class(dataset, name, error);
        if (!ok || places[found])
            continue;
        ids[kept.count] = yoco_class_id(dataset, (size_t)found);
        ok = yoco_strings_add(&kept, dataset->classes.items[found], error);
        places[found] = (int)kept.count;
    }
    for (size_t i = 0; ok && i < dataset->count; i++)
        renumber_labels(&dataset->samples[i], places);
    yoco_strings_free(&dataset->classes);
    free(dataset->class_ids);
    dataset->classes = kept;
    dataset->class_ids = ids;
    free(list);
    free(places);
    return ok;
}

bool yoco_dataset_scan(const char *path, const YocoDatasetOptions *options, YocoDataset *dataset,
                       YocoError *error) {
    YocoPath source = find_source(path);
    *dataset = (YocoDataset){.source = yoco_format(error, "%s", source.text),
                             .ignores_exif = options->ignores_exif};
    YocoDatasetReader reader = {*options, dataset, .ok = dataset->source, .error = error};
    read_source(&reader, source.text);
    if (reader.count == 0 && dataset->faults.count == 0)
        YOCO_STOP(&reader, "%s: holds no images", path);
    finish(&reader);
    if (reader.ok && (!options->classes || keep_classes(dataset, options->classes, error)))
        return true;
    yoco_dataset_free(dataset);
    return false;
}

bool yoco_dataset_read(const char *path, YocoDataset *dataset, YocoError *error) {
    if (!yoco_dataset_scan(path, &(YocoDatasetOptions){0}, dataset, error))
        return false;
    const YocoProblems *worst = dataset->faults.count       ? &dataset->faults
                                : dataset->unreadable.count ? &dataset->unreadable
                                : dataset->count == 0       ? &dataset->notes
                                                            : NULL;
    if (!worst)
        return true;
    yoco_error_set(error, "%s", worst->messages.items[0]);
    yoco_dataset_free(dataset);
    return false;
}

void yoco_dataset_free(YocoDataset *dataset) {
    for (size_t i = 0; i < dataset->count + dataset->left_out; i++)
        free_sample(&dataset->samples[i]);
    free(dataset->samples);
    free(dataset->class_ids);
    free(dataset->source);
    yoco_strings_free(&dataset->classes);
    yoco_strings_free(&dataset->faults.messages);
    yoco_strings_free(&dataset->unreadable.messages);
    yoco_strings_free(&dataset->notes.messages);
    *dataset = (YocoDataset){0};
}
