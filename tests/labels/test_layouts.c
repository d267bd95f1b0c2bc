// COCO JSON, Pascal VOC and Cityscapes, the last two as miniatures of the paper's experiment.
#include "tests/labels/fixtures.h"

static const YocoBox middle = {40, 20, 20, 10};

static void put_coco(const char *images, const char *annotations) {
    YocoPath text = yoco_path_format("{'annotations': [%s],\n'images': [%s],\n'categories': "
                                     "[{'id': 7, 'name': 'car'}, {'id': 3, 'name': 'bus'}]}",
                                     annotations, images);
    put_json("coco/annotations/instances_val2017.json", text.text);
}

#define COCO "coco/annotations/instances_val2017.json"
#define IMAGE "{'id': 5, 'file_name': 'a.jpg', 'width': 100, 'height': 50}"
#define BUS "'image_id': 5, 'category_id': 3, 'bbox': [40, 20, 20, 10]"

static void coco_with_crowds_masks_and_background(void) {
    put_image("coco/val2017/a.jpg");
    put_image("coco/val2017/b.jpg");
    put_coco(IMAGE ", {'id': '2', 'file_name': 'b.jpg'}",
             "{" BUS ", 'area': 90, 'segmentation': [[1, 2]]}, {" BUS
             ", 'iscrowd': true, 'id': 0}");
    REQUIRE(scan(COCO) && dataset.count == 2 && has_label(0, 1, "bus", middle));
    const YocoSample *samples = dataset.samples;
    CHECK(samples[0].id == 5 && samples[1].id == 2 && samples[1].width == 100);
    CHECK(samples[0].labels[0].area == 90 && !samples[0].labels[0].is_crowd);
    CHECK(samples[0].labels[1].area == 200 && samples[0].labels[1].is_crowd);
    CHECK(yoco_class_id(&dataset, 1) == 3 && lists(&dataset.notes, "id 0"));
}

static void coco_faults_are_named(void) {
    put_coco(
        IMAGE "," IMAGE,
        "{'image_id': 9, 'category_id': 4},\n{'image_id': 5, 'category_id': 3, 'bbox': [1, 2, 3]}");
    REQUIRE(scan(COCO));
    CHECK(lists(&dataset.faults, "unknown image_id 9") &&
          lists(&dataset.faults, "unknown category_id 4"));
    CHECK(lists(&dataset.faults, "json:2: an annotation of image 5") &&
          lists(&dataset.faults, "of its own"));
    put("list.json", "[]");
    CHECK_FAILS(scan("list.json"), "not COCO annotations");
}

static void a_transposed_size_leaves_the_image_out(void) {
    put_coco("{'id': 5, 'file_name': 'a.jpg', 'width': 50, 'height': 100}", "{" BUS "}");
    CHECK(scan(COCO) && dataset.count == 0 && lists(&dataset.notes, "transposed"));
}

static void coco_needs_no_images_for_scoring(void) {
    put_coco("{'id': 5, 'file_name': 'gone.jpg', 'width': 100, 'height': 50}", "{" BUS "}");
    CHECK(scan(COCO) && dataset.count == 0 && lists(&dataset.unreadable, "gone.jpg"));
    CHECK(scan_with(COCO, (YocoDatasetOptions){.without_images = true}) &&
          has_label(0, 0, "bus", middle));
}

#define BOX(left, top, right, bottom)                                                              \
    "<bndbox><xmin>" #left "</xmin><ymin>" #top "</ymin><xmax>" #right "</xmax><ymax>" #bottom     \
    "</ymax></bndbox>"

static void sim10k_miniature(void) {
    put_image("sim/VOC2012/JPEGImages/3384645.jpg");
    put_image("sim/VOC2012/JPEGImages/3384646.jpg");
    put_image("sim/VOC2012/JPEGImages/3384647.jpg");
    put("sim/VOC2012/ImageSets/Main/trainval10k.txt", "3384646\r\n");
    put("sim/VOC2012/Annotations/3384645.xml",
        "<annotation "
        "verified='yes'><filename>stale.jpg</filename><source><annotation>x</annotation></source>"
        "<size><width>0</width><height>0</height></size>"
        "<object><part><name>wheel</name>" BOX(1, 1, 2, 2) "</part><name>car</name>" BOX(
            41, 21.0, 60.0, 30) "</object>"
                                "<object><name> Car </name><difficult>1</difficult>" BOX(
                                    0, 1, 10.5, 50) "</object></annotation>");
    put("sim/VOC2012/Annotations/3384646.xml",
        "<annotation><object><name>person</name>" BOX(41, 21, 60, 30) "</object></annotation>");
    REQUIRE(scan_with("sim", (YocoDatasetOptions){.split = "train", .classes = "car"}) &&
            dataset.count == 2);
    CHECK(has_label(0, 0, "car", middle) && has_label(0, 1, "car", (YocoBox){0, 0, 10.5, 50}));
    CHECK(dataset.samples[0].labels[1].is_crowd && dataset.samples[1].label_count == 0);
    CHECK(dataset.left_out == 1 && dataset.notes.count == 1 && !dataset.faults.count);
    CHECK(scan("sim/VOC2012/ImageSets/Main/trainval10k.txt") && dataset.count == 1 &&
          has_label(0, 0, "person", middle));
    put("sim/VOC2012/Annotations/3384647.xml",
        "<annotation>\n<object><name>car</name>\n" BOX(1, 2, x, 4) "</object></annotation>");
    CHECK(scan("sim") && lists(&dataset.faults, "3384647.xml:3: expected a number"));
}

static void put_city(void) {
    static uint16_t mask[50][100];
    for (int y = 20; y < 30; y++)
        for (int x = 0; x < 60; x++) // a group of cars, a person, and a car behind that person
            mask[y][x] = x < 30 ? 26 : x < 40 ? 24000 : 26001;
    mask[20][40] = 7;
    put_image("city/leftImg8bit/val/ulm/ulm_000000_000019_leftImg8bit.png");
    put_image("city/leftImg8bit/train/jena/jena_000000_000019_leftImg8bit.png");
    put_json("city/gtFine/val/ulm/ulm_000000_000019_gtFine_polygons.json",
             "{'objects': [{'label': 'cargroup', 'polygon': [[0, 20], [30, 30]]}, {'label': 'car', "
             "'deleted': 1, 'polygon': [[0, 0], [9, 9]]},"
             "{'label': 'car', 'polygon': [[35, 20], [60, 20], [60, 30]]}]}");
    REQUIRE(yoco_png_write("city/gtFine/val/ulm/ulm_000000_000019_gtFine_instanceIds.png",
                           &(YocoImage){100, 50, 1, YOCO_SAMPLE_U16, mask}, &error));
}

static void cityscapes_miniature(void) {
    put_city();
    REQUIRE(scan_with("city", (YocoDatasetOptions){.split = "val"}) && dataset.count == 1 &&
            !dataset.left_out);
    REQUIRE(dataset.samples[0].label_count == 2);
    CHECK(has_label(0, 0, "person", (YocoBox){30, 20, 10, 10}) && has_label(0, 1, "car", middle));
    CHECK(dataset.samples[0].labels[1].area == 199 && strstr(dataset.layout, "masks"));
    REQUIRE(scan_with("city/leftImg8bit/val", (YocoDatasetOptions){.polygons = true}));
    CHECK(has_label(0, 0, "car", (YocoBox){35, 20, 25, 10}) && dataset.samples[0].label_count == 1);
    CHECK(scan("city") && dataset.left_out == 1 &&
          lists(&dataset.notes, "jena_000000_000019_gtFine_instanceIds.png"));
}

int main(void) {
    RUN(coco_with_crowds_masks_and_background);
    RUN(coco_faults_are_named);
    RUN(a_transposed_size_leaves_the_image_out);
    RUN(coco_needs_no_images_for_scoring);
    RUN(sim10k_miniature);
    RUN(cityscapes_miniature);
    yoco_dataset_free(&dataset);
}
