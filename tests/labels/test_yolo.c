// YOLO text folders, and the lists and description files that lead to them.
#include <stdio.h>

#include "tests/labels/fixtures.h"

static const YocoBox middle = {40, 20, 20, 10};
#define MIDDLE " 0.5 0.5 0.2 0.2\n"

static void files_from_any_editor_read_alike(void) {
    put("a/classes.txt", "\xef\xbb\xbf"
                         "crater \r\nsand\xc2\xa0 dune\r\n\r\n");
    put_image("a/images/x.jpg.d/one.jpg.PNG");
    put("a/labels/x.jpg.d/one.jpg.txt", "\xef\xbb\xbf"
                                        "1\t.5  0.5 2e-1 0.2 \r\n\r\n0.0" MIDDLE);
    REQUIRE(scan("a/"));
    CHECK(dataset.count == 1 && !dataset.faults.count && !dataset.notes.count);
    CHECK(has_label(0, 0, "sand dune", middle) && has_label(0, 1, "crater", middle));
    CHECK(dataset.samples[0].labels[0].area == 200 && isnan(dataset.samples[0].sun));
    CHECK(scan("a/images") && has_label(0, 1, "crater", middle));
}

static void each_fault_has_its_file_and_line(void) {
    put("b/classes.txt", "crater\n");
    put_image("b/images/1.png");
    put("b/labels/1.txt",
        "0,0.5,0.5,0.2,0.2\ncrater" MIDDLE "\n1" MIDDLE "0 40 20 20 10\n"
        "0 0.5 0.5 0.2\n0 0.5 0.5 0.2 0.2 0.9\n0 0.5 0.5 -0.2 0.2\n0 nan 0 0 0\n");
    REQUIRE(scan("b"));
    const char *expected[] = {"1.txt:1: expected 'class", "1.txt:2: expected",
                              "1.txt:4: class 1",         "1.txt:5: 40 is out of range",
                              "1.txt:6: expected",        "1.txt:7: expected",
                              "1.txt:8: a box cannot",    "1.txt:9: expected"};
    CHECK(dataset.faults.count == YOCO_COUNT(expected));
    for (size_t i = 0; i < YOCO_COUNT(expected); i++)
        CHECK(lists(&dataset.faults, expected[i]));
    YocoDataset strict;
    CHECK_FAILS(yoco_dataset_read("b", &strict, &error), "b/labels/1.txt:1");
    put("b/labels/1.txt", "\xff\xfe");
    CHECK(scan("b") && lists(&dataset.faults, "1.txt: the text is UTF-16"));
}

static void boxes_are_clipped_and_drops_are_listed(void) {
    put("c/classes.txt", "crater\n");
    put_image("c/1.png");
    put("c/1.txt", "0 0.095 0.5 0.2 0.2\n0 1 0.5 0.2 0.2\n0 0.5 0.5 0 0.2\n0 1.5 0.5 0.2 0.2\n");
    REQUIRE(scan("c"));
    CHECK(has_label(0, 0, "crater", (YocoBox){0, 20, 19.5, 10}));
    CHECK(has_label(0, 1, "crater", (YocoBox){90, 20, 10, 10}));
    CHECK(dataset.samples[0].label_count == 2 && dataset.notes.count == 3);
    CHECK(lists(&dataset.notes, "1.txt:2: clipped") && lists(&dataset.notes, "1.txt:3: dropped") &&
          lists(&dataset.notes, "1.txt:4: dropped"));
    CHECK(scan_with("c", (YocoDatasetOptions){.unclipped = true}) &&
          has_label(0, 1, "crater", (YocoBox){90, 20, 20, 10}));
}

static void every_image_is_accounted_for(void) {
    put("d/classes.txt", "crater\n");
    put("d/images/1.png", "damaged");
    put("d/labels/1.txt", "0" MIDDLE);
    put_image("d/images/2.png");
    put_image("d/images/30.png");
    put("d/labels/30.txt", "");
    put("d/labels/4.txt", "0" MIDDLE);
    REQUIRE(scan("d"));
    CHECK(dataset.count == 1 && dataset.samples[0].id == 30 && dataset.left_out == 2);
    CHECK(dataset.unreadable.count == 1 && lists(&dataset.unreadable, "d/images/1.png"));
    CHECK(lists(&dataset.notes, "no d/labels/2.txt") &&
          lists(&dataset.notes, "4.txt: has no image"));
}

static void dense_images_keep_every_box(void) {
    YocoBuffer text = {0};
    for (int i = 0; i < 5000; i++)
        yoco_buffer_print(&text, "0" MIDDLE);
    put("e/classes.txt", "crater\n");
    put_image("e/1.png");
    put("e/1.txt", (char *)text.bytes);
    CHECK(scan("e") && has_label(0, 4999, "crater", middle));
    yoco_buffer_free(&text);
}

static void put_two_splits(void) {
    put_image("f/images/train/a b.png");
    put("f/labels/train/a b.txt", "0" MIDDLE "1" MIDDLE);
    put_image("f/images/val/c.png");
    put("f/labels/val/c.txt", "1" MIDDLE);
    put("f/classes.txt", "crater\nsand\n");
}

static bool scan_split(const char *path, const char *split) {
    return scan_with(path, (YocoDatasetOptions){.split = split}) && !dataset.faults.count;
}

static void splits_are_kept_apart(void) {
    CHECK(scan("f") && dataset.count == 2 && strcmp(dataset.split, "all") == 0);
    CHECK(scan_split("f", "val") && dataset.count == 1 && has_label(0, 0, "sand", middle));
    CHECK_FAILS(scan_split("f", "test"), "no test split");
}

static void kept_classes_are_renumbered_and_images_stay(void) {
    REQUIRE(scan_with("f", (YocoDatasetOptions){.classes = "Crater"}));
    CHECK(dataset.count == 2 && dataset.samples[0].label_count == 1 &&
          !dataset.samples[1].label_count);
    REQUIRE(scan_with("f", (YocoDatasetOptions){.classes = "sand, crater"}));
    CHECK(has_label(1, 0, "sand", middle) && dataset.samples[1].labels[0].class_index == 0);
    CHECK_FAILS(scan_with("f", (YocoDatasetOptions){.classes = "car"}), "it has crater, sand");
}

static void yaml_in_each_style(void) {
    const char *styles[] = {
        "path: .\ntrain: images/train # 1\nval: images/val\ntest:\nnames:\n  1: sand\n  0: crater\n"
        "download: |\n  names: [x\n",
        "---\ntrain: ../images/train\nval: \"../images/val\"\nnc: 2\nnames: "
        "['crater',\n\"s\\x61nd\"]\n",
        "path: /elsewhere\nnames:\n- crater\n- sand # dunes\nval:\n\t- images/val\ntrain: "
        "[images/train]",
        "names: {0: crater, '1': sand}\r\nval: images\\val\r\n"};
    for (size_t i = 0; i < YOCO_COUNT(styles); i++) {
        put("f/set.yaml", styles[i]);
        CHECK(scan_split("f/set.yaml", "val") && dataset.count == 1 && dataset.classes.count == 2 &&
              has_label(0, 0, "sand", middle));
    }
    put("f/set.yaml", "val: images/val\nnc: 3\nnames: [crater, sand]\n");
    CHECK_FAILS(scan("f/set.yaml"), "nc is 3");
    put("f/set.yaml", "val: images/val\nnames:\n 0: crater\n 2: sand\n");
    CHECK_FAILS(scan("f/set.yaml"), "class 1 has no name");
}

static void darknet_paths_start_from_its_own_folder(void) {
    put("f/obj.data", "classes= 2\r\ntrain  = f/train.txt \r\nvalid = f/val.txt\r\nnames = "
                      "f/classes.txt\r\nbackup = backup/\r\n");
    put("f/train.txt", "f/images/train/a b.png \r\nf/images/gone.png\r\n");
    put("f/val.txt", "images/val/c.png\n");
    CHECK(scan_split("f/obj.data", "train") && has_label(0, 1, "sand", middle));
    CHECK(lists(&dataset.unreadable, "f/train.txt:2: f/images/gone.png"));
    CHECK(scan_split("f/obj.data", "val") && has_label(0, 0, "sand", middle));
    put("f/obj.data", "classes=80\ntrain=train.txt\nnames=classes.txt\n");
    CHECK_FAILS(scan("f/obj.data"), "classes is 80, but there are 2");
}

static void keras_lists(void) {
    put("f/keras.txt", "images/train/a b.png 40,20,60,30,1 1,2,3,4,0\nimages/val/c.png\n");
    CHECK(scan("f/keras.txt") && dataset.count == 2 && has_label(0, 0, "sand", middle));
    CHECK(has_label(0, 1, "crater", (YocoBox){1, 2, 2, 2}) && !dataset.samples[1].label_count);
    put("f/keras.txt", "images/val/c.png 40 20 60 30 1\n");
    CHECK(scan("f/keras.txt") && lists(&dataset.faults, "keras.txt:1: expected boxes as"));
}

static void images_come_from_files_folders_and_lists(void) {
    YocoStrings images = {0};
    put("f/list.txt", "\xef\xbb\xbf\"images/val/c.png\"\r\n\r\nimages/train/a b.png 1,2,3,4,0\r\n");
    CHECK(yoco_list_images("f", &images, &error) &&
          yoco_list_images("f/list.txt", &images, &error));
    CHECK(yoco_list_images("x.png", &images, &error));
    REQUIRE(images.count == 5);
    CHECK(!strcmp(images.items[0], "f/images/train/a b.png") &&
          !strcmp(images.items[0], images.items[3]));
    CHECK(!strcmp(images.items[1], images.items[2]));
    CHECK_FAILS(yoco_list_images("f/labels", &images, &error), "holds no images");
    yoco_strings_free(&images);
}

static void a_product_with_a_detached_label_counts_once(void) {
    put("g/classes.txt", "crater\n");
    put("g/p.img", "abcd");
    put("g/p.lbl", "PDS_VERSION_ID = PDS3\nRECORD_BYTES = 2\n^IMAGE = \"p.img\"\nOBJECT = "
                   "IMAGE\nLINES = 2\nLINE_SAMPLES = 2\nSAMPLE_BITS = 8\nSAMPLE_TYPE = "
                   "UNSIGNED_INTEGER\nEND_OBJECT = IMAGE\nEND\n");
    put("g/p.txt", "0 0.5 0.5 1 1\n");
    put("g/notes.xml", "<notes/>");
    CHECK(scan("g") && dataset.count == 1 && !dataset.left_out &&
          has_label(0, 0, "crater", (YocoBox){0, 0, 2, 2}));
}

static void scenes_give_the_sun(void) {
    put("f/scenes.csv", "altitude;Sun;file\r\n9;270.5;c.png\r\n9;;a b.png\r\n");
    CHECK(scan("f") && isnan(dataset.samples[0].sun) && dataset.samples[1].sun == 270.5);
    put("f/scenes.csv", "file,sun\nc.png,west\n");
    CHECK(scan("f") && lists(&dataset.faults, "scenes.csv:2"));
}

static void scenes_are_found_from_the_images_folder(void) {
    put("g/classes.txt", "crater\n");
    put_image("g/images/1.png");
    put("g/labels/1.txt", "");
    put("g/scenes.csv", "file,sun\n1.png,90\n");
    CHECK(scan("g/images") && dataset.samples[0].sun == 90);
}

static void scenes_tell_equal_names_apart(void) {
    put("h/classes.txt", "crater\n");
    put_image("h/noon/1.png");
    put_image("h/sunset/1.png");
    put("h/noon/1.txt", "");
    put("h/sunset/1.txt", "");
    put("h/scenes.csv", "file,sun\nnoon/1.png,180\n");
    CHECK(scan("h") && dataset.samples[0].sun == 180 && isnan(dataset.samples[1].sun));
    put("h/scenes.csv", "file,sun\n1.png,180\n");
    CHECK(scan("h") && lists(&dataset.faults, "scenes.csv:2: several images"));
    REQUIRE(rename("h/noon", "h/train") == 0 && rename("h/sunset", "h/val") == 0);
    put("h/scenes.csv", "file,sun\ntrain/1.png,180\nval/1.png,270\n");
    CHECK(scan_split("h", "val") && dataset.samples[0].sun == 270);
}

int main(void) {
    RUN(files_from_any_editor_read_alike);
    RUN(each_fault_has_its_file_and_line);
    RUN(boxes_are_clipped_and_drops_are_listed);
    RUN(every_image_is_accounted_for);
    RUN(dense_images_keep_every_box);
    put_two_splits();
    RUN(splits_are_kept_apart);
    RUN(kept_classes_are_renumbered_and_images_stay);
    RUN(yaml_in_each_style);
    RUN(darknet_paths_start_from_its_own_folder);
    RUN(keras_lists);
    RUN(images_come_from_files_folders_and_lists);
    RUN(a_product_with_a_detached_label_counts_once);
    RUN(scenes_give_the_sun);
    RUN(scenes_are_found_from_the_images_folder);
    RUN(scenes_tell_equal_names_apart);
    yoco_dataset_free(&dataset);
}
