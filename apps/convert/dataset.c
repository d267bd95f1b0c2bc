#include "apps/convert/dataset.h"

#include "apps/terminal/progress.h"
#include "data/labels/export.h"
#include "data/labels/paths.h"

// A layout is a folder, a file, or a file that describes a folder.
typedef struct {
    const char *name;
    bool has_crowds, has_folder;
    YocoFolderLayout folder;
    bool (*describe)(const YocoDataset *, const char *path, YocoBuffer *, YocoError *);
    const char *file_name; // in the folder, unless --out names the file
} Layout;

static const Layout layouts[] = {
    {"yolo", .has_folder = true},
    {"yaml", .has_folder = true, .describe = yoco_export_yaml, .file_name = "data.yaml"},
    {"darknet", .has_folder = true, .describe = yoco_export_darknet, .file_name = "obj.data"},
    {"voc", .has_crowds = true, .has_folder = true, .folder = YOCO_FOLDER_VOC},
    {"coco", .has_crowds = true, .describe = yoco_export_coco, .file_name = "annotations.json"},
    {"keras", .describe = yoco_export_keras, .file_name = "_annotations.txt"},
};

static void show_progress(void *progress, size_t done) {
    progress_update(progress, done, "");
}

static void say_lost_crowds(const YocoDataset *dataset, const char *format) {
    size_t crowds = 0;
    for (size_t i = 0; i < dataset->count; i++)
        for (size_t j = 0; j < dataset->samples[i].label_count; j++)
            crowds += dataset->samples[i].labels[j].is_crowd;
    if (crowds)
        say("left out %zu crowd or difficult box%s, which %s cannot mark; coco and voc can", crowds,
            crowds == 1 ? "" : "es", format);
}

// Any text or YAML file might be part of the input, but the only JSON file that can be is known.
static void refuse_to_replace(const char *file, const Layout *layout, const YocoDataset *dataset) {
    if (yoco_path_same(file, dataset->source))
        fail("%s: is the input; give --out another name", file);
    if (yoco_path_exists(file) &&
        !(layout->describe == yoco_export_coco && yoco_path_has_extension(file, ".json")))
        fail("%s: exists already; remove it or give --out another name", file);
}

int convert_dataset(const char *input, const char *output, const char *format,
                    YocoDatasetOptions options) {
    const Layout *layout = layouts;
    while (strcmp(layout->name, format) != 0)
        layout++;
    bool is_stream = strcmp(output, "-") == 0;
    if (is_stream && layout->describe != yoco_export_coco)
        fail_usage("%s is several files, so it cannot go to standard output; coco can", format);
    bool names_file = layout->describe && !yoco_path_is_folder(output) &&
                      (is_stream || *yoco_path_extension(output));
    YocoPath folder = names_file ? yoco_path_folder(output) : yoco_path_format("%s", output);
    YocoPath file = names_file || !layout->describe ? yoco_path_format("%s", output)
                                                    : yoco_path_join(output, layout->file_name);

    YocoDataset dataset = open_dataset(input, FOR_CONVERTING, options);
    if (!options.split && dataset.split && strcmp(dataset.split, "all") == 0)
        fail_usage("%s has several splits; choose with --split train, val, test or all", input);
    if (layout->describe && !is_stream)
        refuse_to_replace(file.text, layout, &dataset);
    YocoError error;
    Progress progress = progress_begin("images", 0, dataset.count);
    bool ok = layout->has_folder ? yoco_export_folder(&dataset, layout->folder, folder.text,
                                                      show_progress, &progress, &error)
                                 : yoco_folder_create(folder.text, &error);
    progress_clear(&progress);
    require(ok, &error);
    if (layout->describe) {
        YocoBuffer text = {0};
        require(layout->describe(&dataset, file.text, &text, &error), &error);
        write_result(file.text, &text);
    }
    if (!layout->has_crowds)
        say_lost_crowds(&dataset, format);
    if (!is_stream)
        say("wrote %s as %s", file.text, format);
    int status = dataset_status(&dataset);
    yoco_dataset_free(&dataset);
    return status;
}
