// The layouts that are a folder: a copy of each image, and a label file of the same name.
#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "data/image/source.h"
#include "data/labels/export.h"
#include "data/labels/paths.h"
#include "data/results/results.h"
#include "data/text/csv.h"
#include "data/text/xml.h"

typedef struct {
    const char *images, *labels, *extension;
    void (*write)(YocoBuffer *out, const YocoDataset *dataset, const YocoSample *sample,
                  const char *name);
} Layout;

static void write_yolo(YocoBuffer *out, const YocoDataset *dataset, const YocoSample *sample,
                       const char *name) {
    (void)dataset;
    (void)name;
    for (size_t i = 0; i < sample->label_count; i++) {
        YocoLabel label = sample->labels[i];
        if (!label.is_crowd)
            yoco_yolo_write_box(out, label.class_index, label.box, sample->width, sample->height);
    }
}

static void write_voc(YocoBuffer *out, const YocoDataset *dataset, const YocoSample *sample,
                      const char *name) {
    yoco_buffer_print(out, "<annotation>\n  <filename>");
    yoco_xml_write_text(out, name);
    yoco_buffer_print(out, "</filename>\n  <size><width>%d</width><height>%d</height></size>\n",
                      sample->width, sample->height);
    for (size_t i = 0; i < sample->label_count; i++) {
        YocoLabel label = sample->labels[i];
        YocoBox box = yoco_box_clip(label.box, sample->width, sample->height);
        yoco_buffer_print(out, "  <object>\n    <name>");
        yoco_xml_write_text(out, dataset->classes.items[label.class_index]);
        yoco_buffer_print(
            out,
            "</name>\n    <difficult>%d</difficult>\n    <bndbox><xmin>%.8g</xmin><ymin>%.8g</ymin>"
            "<xmax>%.8g</xmax><ymax>%.8g</ymax></bndbox>\n  </object>\n",
            label.is_crowd, box.x + 1, box.y + 1, box.x + box.width, box.y + box.height);
    }
    yoco_buffer_print(out, "</annotation>\n");
}

static bool copy_file(const char *from, const char *to, YocoError *error) {
    FILE *source = fopen(from, "rb"), *target = source ? fopen(to, "wb") : NULL;
    char block[1 << 15];
    bool ok = target;
    for (size_t size; ok && (size = fread(block, 1, sizeof block, source));)
        ok = fwrite(block, 1, size, target) == size;
    ok = (ok && !ferror(source) && fflush(target) == 0) ||
         YOCO_FAIL(error, "copying %s to %s: %s", from, to, strerror(errno));
    if (source)
        fclose(source);
    if (target)
        fclose(target);
    return ok;
}

// A planetary product can be two files. The label names the other, so that one keeps its name.
static bool copy_image(const char *from, const char *to, YocoError *error) {
    YocoSource source;
    if (!yoco_source_open(&source, from, error))
        return false;
    bool ok = copy_file(from, to, error);
    if (ok && source.partner) {
        YocoPath partner = yoco_path_format("%.*s%s", (int)(yoco_path_name(to) - to), to,
                                            yoco_path_name(source.partner));
        ok = (!yoco_path_exists(partner.text) ||
              YOCO_FAIL(error, "%s: another image has a file of this name; rename one",
                        source.partner)) &&
             copy_file(source.partner, partner.text, error) &&
             yoco_image_read_size(to, &(int){0}, &(int){0}, error);
    }
    yoco_source_close(&source);
    return ok;
}

// Images keep their own names unless two are alike. Then "a/b.png" becomes "a_b.png".
static bool name_images(const YocoDataset *dataset, bool with_folders, YocoStrings *names,
                        YocoError *error) {
    size_t shared = yoco_shared_folder(dataset), twin = YOCO_ABSENT, i = 0;
    YocoIndex stems = {0};
    bool ok = true;
    for (; ok && twin == YOCO_ABSENT && i < dataset->count; i++) {
        const char *path = dataset->samples[i].path;
        YocoPath name = yoco_path_format("%s", with_folders ? path + shared : yoco_path_name(path));
        for (char *letter = name.text; *letter; letter++)
            if (*letter == '/' || (*letter == '.' && letter == name.text)) // a dot would hide it
                *letter = '_';
        twin = yoco_index_get(&stems, yoco_path_stem(name.text));
        ok = yoco_index_set(&stems, yoco_path_stem(name.text), i, error) &&
             yoco_strings_add(names, name.text, error);
    }
    yoco_index_free(&stems);
    if (!ok || twin == YOCO_ABSENT)
        return ok;
    yoco_strings_free(names);
    return with_folders ? YOCO_FAIL(error, "%s and %s would share one label file; rename one",
                                    dataset->samples[twin].path, dataset->samples[i - 1].path)
                        : name_images(dataset, true, names, error);
}

static bool write_sample(const YocoDataset *dataset, const YocoSample *sample, const Layout *layout,
                         const char *folder, const char *name, YocoError *error) {
    if (sample->width < 1)
        return YOCO_FAIL(error, "%s: neither the image nor its labels give its size", sample->path);
    YocoPath image = yoco_path_format("%s/%s/%s", folder, layout->images, name);
    YocoPath labels = yoco_path_format("%s/%s/%.*s%s", folder, layout->labels,
                                       (int)yoco_path_stem(name).size, name, layout->extension);
    YocoBuffer text = {0};
    layout->write(&text, dataset, sample, name);
    bool ok = yoco_file_write(labels.text, &text, error) &&
              (!yoco_path_exists(sample->path) || copy_image(sample->path, image.text, error));
    yoco_buffer_free(&text);
    return ok;
}

static bool write_scenes(const YocoDataset *dataset, const YocoStrings *names, const char *folder,
                         YocoError *error) {
    YocoBuffer table = {0};
    for (size_t i = 0; i < dataset->count; i++) {
        if (isnan(dataset->samples[i].sun))
            continue;
        yoco_buffer_print(&table, "%s", table.size ? "" : "file,sun\n");
        yoco_csv_write_field(&table, names->items[i]);
        yoco_buffer_print(&table, ",%.10g\n", dataset->samples[i].sun);
    }
    YocoPath path = yoco_path_join(folder, "scenes.csv");
    bool ok = yoco_buffer_check(&table, error) &&
              (!table.size || yoco_file_write(path.text, &table, error));
    yoco_buffer_free(&table);
    return ok;
}

bool yoco_export_folder(const YocoDataset *dataset, YocoFolderLayout kind, const char *folder,
                        YocoExportProgress *progress, void *context, YocoError *error) {
    static const Layout layouts[] = {{"images", "labels", ".txt", write_yolo},
                                     {"JPEGImages", "Annotations", ".xml", write_voc}};
    const Layout *layout = &layouts[kind];
    YocoPath taken =
        yoco_path_find(folder, "images|labels|JPEGImages|Annotations|images.txt|scenes.csv");
    if (*taken.text)
        return YOCO_FAIL(error, "%s: exists already; write to a new folder", taken.text);
    YocoPath images = yoco_path_join(folder, layout->images);
    YocoPath labels = yoco_path_join(folder, layout->labels);
    YocoStrings names = {0};
    bool ok = name_images(dataset, false, &names, error) && yoco_folder_create(folder, error) &&
              yoco_export_classes(dataset, folder, error) &&
              yoco_folder_create(images.text, error) && yoco_folder_create(labels.text, error) &&
              write_scenes(dataset, &names, folder, error);
    for (size_t i = 0; ok && i < dataset->count; i++) {
        ok = write_sample(dataset, &dataset->samples[i], layout, folder, names.items[i], error);
        progress(context, i + 1);
    }
    yoco_strings_free(&names);
    return ok;
}
