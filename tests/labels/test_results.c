// Detections in files.
#include "data/results/results.h"
#include "tests/labels/fixtures.h"

static YocoDetections *found;
static YocoStrings others;

static bool read_file(void) {
    yoco_detections_free_all(found, dataset.count);
    yoco_strings_free(&others);
    found = yoco_results_read("results.json", &dataset, &others, &error);
    return found;
}

static bool read_results(const char *text) {
    put_json("results.json", text);
    return read_file();
}

#define REST "'bbox': [1, 2, 3, 4], 'score': 0.5}"

static void names_come_before_ids(void) {
    REQUIRE(read_results("[{'file_name': 'C:\\\\x\\\\b.png', 'image_id': 1, 'category_name': "
                         "' SAND ', 'category_id': 0, " REST
                         ", {'image_id': 1, 'category_id': 1, " REST
                         ", {'image_id': 'a', 'category_id': 0, " REST
                         ", {'file_name': 'a.png', 'category_name': 'rock', " REST
                         ", {'file_name': 'unlabelled.png', 'category_id': 0, " REST "]"));
    REQUIRE(found[0].count == 2 && found[1].count == 1);
    CHECK(found[1].items[0].class_index == 1 && found[0].items[0].class_index == 1 &&
          found[0].items[1].class_index == 0);
    CHECK(others.count == 1 && strcmp(others.items[0], "rock") == 0);
}

static void unknown_ids_are_listed(void) {
    CHECK(read_results("[]") && found[0].count == 0);
    CHECK_FAILS(read_results("[{'image_id': 77, 'category_id': 0, " REST
                             ", {'file_name': 'z.png', 'category_id': 0, " REST "]"),
                "lacks: id 77, z.png");
    CHECK_FAILS(read_results("[{'image_id': 1, 'category_id': 2, " REST "]"), "category_id 2");
    CHECK_FAILS(read_results("[\n{'image_id': 1, 'category_id': 0, 'bbox': [1, 2, 3, 4]}]"),
                "results.json:2");
}

static void written_detections_read_back(void) {
    YocoDetection detection = {{0.1, 1.0 / 3, 20, 10}, 1, 0.7f};
    YocoResult result = {
        "b.png", 2, 100, 50, &dataset.classes, &(YocoDetections){&detection, 1, 1}};
    YocoBuffer json = {0};
    yoco_results_json_add(&json, &result);
    yoco_results_json_add(&json, &result);
    yoco_results_json_end(&json);
    REQUIRE(yoco_file_write("results.json", &json, &error) && read_file() && found[1].count == 2);
    CHECK(found[1].items[1].box.y == 1.0 / 3 && found[1].items[1].score == 0.7f);
    yoco_buffer_free(&json);
}

static void csv_and_yolo_text(void) {
    YocoDetection detection = {{40, 20, 20, 10}, 1, 0.5};
    YocoResult result = {
        "=a,b.png", 2, 100, 50, &dataset.classes, &(YocoDetections){&detection, 1, 1}};
    YocoBuffer out = {0};
    yoco_results_csv_add(&out, &result);
    yoco_results_yolo_text(&out, &result);
    CHECK(strcmp((char *)out.bytes, "file,class,score,x,y,width,height\n"
                                    "\"'=a,b.png\",sand,0.500000,40.000,20.000,20.000,10.000\n"
                                    "1 0.50000000 0.50000000 0.20000000 0.20000000\n") == 0);
    yoco_buffer_free(&out);
}

int main(void) {
    put("set/classes.txt", "crater\nsand\n");
    put_image("set/a.png");
    put_image("set/b.png");
    put_image("set/unlabelled.png");
    put("set/a.txt", "");
    put("set/b.txt", "");
    REQUIRE(scan("set"));
    RUN(names_come_before_ids);
    RUN(unknown_ids_are_listed);
    RUN(written_detections_read_back);
    RUN(csv_and_yolo_text);
    yoco_detections_free_all(found, dataset.count);
    yoco_dataset_free(&dataset);
}
