// Pascal VOC, which is also SIM10k's layout: JPEGImages/, an XML file an image in Annotations/,
// and lists of names in ImageSets/Main/. Or, as labelImg saves it, XML files beside the images.
#include <math.h>
#include <strings.h>

#include "data/layouts/reader.h"
#include "data/text/xml.h"

static void read_object(YocoDatasetReader *reader, YocoDraft *draft, const YocoXmlElement *object,
                        YocoPlace place) {
    static const char *const corners[] = {"xmin", "ymin", "xmax", "ymax"};
    const char *name = yoco_xml_text(object, "name");
    const char *difficult = yoco_xml_text(object, "difficult");
    const YocoXmlElement *bounds = yoco_xml_child(object, "bndbox");
    double values[4];
    for (size_t i = 0; i < YOCO_COUNT(corners); i++) {
        const YocoXmlElement *corner = yoco_xml_child(bounds, corners[i]);
        if (!corner || !yoco_number_parse(corner->text, &values[i])) {
            place.line = corner ? corner->line : place.line;
            YOCO_FAULT(reader, place, "expected a number such as 12.5 in the <bndbox>'s <%s>",
                       corners[i]);
            return;
        }
    }
    if (!name || !*name) {
        YOCO_FAULT(reader, place, "an <object> has no <name>");
        return;
    }
    // Corners count from 1 and include both ends. Some writers put 0 for the edge.
    double left = values[0] < 0 ? values[0] : YOCO_MAX(values[0] - 1, 0);
    double top = values[1] < 0 ? values[1] : YOCO_MAX(values[1] - 1, 0);
    YocoLabel label = {{left, top, values[2] - left, values[3] - top},
                       yoco_reader_class(reader, name, place),
                       .is_crowd = difficult && *difficult &&
                                   strchr("1tT", *difficult), // VOC ignores these
                       .area = NAN};
    yoco_reader_label(reader, draft, label, place);
}

typedef struct {
    const char *folder;
    YocoStrings paths;
    YocoIndex by_stem;
} Images;

// <filename> goes stale when files are renamed. It counts only if no image has the XML file's own
// name, and no other XML file has that one.
static YocoPath find_image(const Images *images, const char *path, const char *stated_name) {
    YocoKey stem = yoco_path_stem(path), stated = yoco_path_stem(stated_name);
    YocoPath other = yoco_path_format("%.*s%.*s.xml", (int)(yoco_path_name(path) - path), path,
                                      (int)stated.size, (const char *)stated.bytes);
    size_t index = yoco_index_get(&images->by_stem, stem);
    if (index == YOCO_ABSENT && !yoco_path_exists(other.text))
        index = yoco_index_get(&images->by_stem, stated);
    if (index != YOCO_ABSENT)
        return yoco_path_format("%s", images->paths.items[index]);
    const char *extension = yoco_path_extension(stated_name);
    return yoco_path_format("%s/%.*s%s", images->folder, (int)stem.size, (const char *)stem.bytes,
                            *extension ? extension : ".jpg");
}

static void read_annotation(YocoDatasetReader *reader, const char *path, const Images *images) {
    YocoXml xml;
    YocoError cause;
    if (!yoco_xml_read(path, &xml, &cause)) {
        YOCO_FAULT_FROM(reader, cause);
        return;
    }
    const char *stated_name = yoco_xml_text(xml.root, "filename");
    YocoPath image = find_image(images, path, stated_name ? stated_name : "");
    double size[2] = {0};
    yoco_number_parse(yoco_xml_text(yoco_xml_child(xml.root, "size"), "width"), &size[0]);
    yoco_number_parse(yoco_xml_text(yoco_xml_child(xml.root, "size"), "height"), &size[1]);
    YocoDraft *draft = NULL;
    if (strcasecmp(xml.root->name, "annotation") == 0)
        draft = yoco_reader_image(reader, image.text, size, (YocoPlace){path, 0});
    else
        YOCO_FAULT(reader, (YocoPlace){path, xml.root->line},
                   "not Pascal VOC: expected <annotation>");
    for (const YocoXmlElement *object = NULL;
         draft && (object = yoco_xml_next(xml.root, object, "object"));)
        read_object(reader, draft, object, (YocoPlace){path, object->line});
    yoco_xml_free(&xml);
}

static void add_set(YocoDatasetReader *reader, const char *set, const char *annotations,
                    YocoStrings *files) {
    YocoLines lines = {0};
    reader->ok = reader->ok && yoco_lines_open(set, &lines, reader->error);
    for (char *line; reader->ok && (line = yoco_lines_next(&lines));) {
        YocoPath file = yoco_path_format("%s/%s.xml", annotations, line);
        reader->ok = *line == '#' || yoco_strings_add(files, file.text, reader->error);
    }
    yoco_lines_close(&lines);
}

// Reads the images that `sets` name, or all if there are no sets.
static void read_folder(YocoDatasetReader *reader, const char *root, const char *annotations,
                        const YocoStrings *sets) {
    YocoPath folder = yoco_path_find(root, "JPEGImages|images|Images");
    Images images = {.folder = *folder.text ? folder.text : root};
    YocoStrings files = {0};
    reader->ok = reader->ok && yoco_folder_images(images.folder, &images.paths, reader->error);
    for (size_t i = 0; reader->ok && i < images.paths.count; i++)
        reader->ok = yoco_index_set(&images.by_stem, yoco_path_stem(images.paths.items[i]), i,
                                    reader->error);
    for (size_t i = 0; i < sets->count; i++)
        add_set(reader, sets->items[i], annotations, &files);
    if (!sets->count)
        reader->ok = reader->ok && yoco_folder_list(annotations, &files, reader->error);
    for (size_t i = 0; reader->ok && i < files.count; i++)
        if (yoco_path_has_extension(files.items[i], ".xml"))
            read_annotation(reader, files.items[i], &images);
    for (size_t i = 0; !sets->count && i < images.paths.count; i++) {
        if (yoco_index_get(&reader->files, yoco_text_key(images.paths.items[i])) != YOCO_ABSENT)
            continue;
        YocoDraft *draft = yoco_reader_image(reader, images.paths.items[i], NULL, (YocoPlace){0});
        if (draft)
            yoco_reader_unlabelled(reader, draft, "XML file of its name");
    }
    yoco_index_free(&images.by_stem);
    yoco_strings_free(&images.paths);
    yoco_strings_free(&files);
}

// A PDS4 image's label is XML too. A damaged file counts, so that it is reported.
static bool may_be_annotation(const char *path) {
    YocoXml xml;
    YocoError ignored;
    if (!yoco_path_has_extension(path, ".xml"))
        return false;
    bool may_be =
        !yoco_xml_read(path, &xml, &ignored) || strcasecmp(xml.root->name, "annotation") == 0;
    yoco_xml_free(&xml);
    return may_be;
}

static bool holds_annotations(YocoDatasetReader *reader, const char *folder) {
    YocoStrings entries = {0};
    bool found = false;
    if (yoco_path_is_folder(folder))
        reader->ok = reader->ok && yoco_folder_list(folder, &entries, reader->error);
    for (size_t i = 0; !found && i < entries.count; i++)
        found = may_be_annotation(entries.items[i]);
    yoco_strings_free(&entries);
    return found;
}

bool yoco_read_voc(YocoDatasetReader *reader, const char *path) {
    bool is_set = yoco_path_has_extension(path, ".txt") && strstr(path, "ImageSets/");
    YocoPath root = is_set
                        ? yoco_path_format("%.*s", (int)(strstr(path, "ImageSets/") - path), path)
                        : yoco_path_find(path, "VOC2012|VOC2007");
    if (!*root.text)
        root = yoco_path_format("%s", is_set ? "." : path);
    YocoPath annotations = yoco_path_find(root.text, "Annotations|annotations|labels");
    annotations = *annotations.text ? annotations : root;
    if (!holds_annotations(reader, annotations.text))
        return false;
    reader->dataset->layout = "Pascal VOC";
    if (!is_set && yoco_path_exists(yoco_path_join(path, "VOC2007").text) &&
        strstr(yoco_path_name(root.text), "VOC2012"))
        YOCO_STOP(reader, "%s: holds both VOC2007 and VOC2012; name one", path);
    YocoStrings sets = {0};
    YocoPath folder = yoco_path_find(root.text, "ImageSets/Main");
    YocoPath names = yoco_path_find(root.text, "classes.txt");
    if (*names.text && !reader->options.names) // it only fixes the order
        yoco_read_class_names(reader, names.text);
    if (is_set)
        reader->ok = reader->ok && yoco_strings_add(&sets, path, reader->error);
    else if (*folder.text)
        yoco_reader_choose_in(reader, folder.text, ".txt", &sets);
    read_folder(reader, root.text, annotations.text, &sets);
    yoco_strings_free(&sets);
    return true;
}
