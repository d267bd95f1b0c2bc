// Writes detections as COCO results, CSV and YOLO text.
#include "data/results/results.h"

#include "data/layouts/coco.h"
#include "data/text/csv.h"

void yoco_results_json_add(YocoBuffer *out, const YocoResult *result) {
    for (size_t i = 0; i < result->detections->count; i++) {
        const YocoDetection *found = &result->detections->items[i];
        yoco_buffer_print(out, "%s\n{\"image_id\": %lld, \"file_name\": ", out->size ? "," : "[",
                          (long long)result->id);
        yoco_json_write_string(out, result->file_name);
        yoco_buffer_print(out, ", \"category_id\": %d, \"category_name\": ", found->class_index);
        yoco_json_write_string(out, result->classes->items[found->class_index]);
        yoco_buffer_print(out, ", ");
        yoco_coco_write_box(out, found->box);
        yoco_buffer_print(out, ", \"score\": ");
        yoco_json_write_number(out, found->score);
        yoco_buffer_print(out, "}");
    }
}

void yoco_results_json_end(YocoBuffer *out) {
    yoco_buffer_print(out, "%s]\n", out->size ? "\n" : "[");
}

void yoco_results_csv_add(YocoBuffer *out, const YocoResult *result) {
    if (out->size == 0)
        yoco_buffer_print(out, "file,class,score,x,y,width,height\n");
    for (size_t i = 0; i < result->detections->count; i++) {
        const YocoDetection *found = &result->detections->items[i];
        yoco_csv_write_field(out, result->file_name);
        yoco_buffer_print(out, ",");
        yoco_csv_write_field(out, result->classes->items[found->class_index]);
        yoco_buffer_print(out, ",%.6f,%.3f,%.3f,%.3f,%.3f\n", found->score, found->box.x,
                          found->box.y, found->box.width, found->box.height);
    }
}

void yoco_results_yolo_text(YocoBuffer *out, const YocoResult *result) {
    for (size_t i = 0; i < result->detections->count; i++) {
        const YocoDetection *found = &result->detections->items[i];
        yoco_yolo_write_box(out, found->class_index, found->box, result->width, result->height);
    }
}

// Eight decimals are a thousandth of a pixel in an image of 100,000.
void yoco_yolo_write_box(YocoBuffer *out, int class_index, YocoBox box, int width, int height) {
    yoco_buffer_print(out, "%d %.8f %.8f %.8f %.8f\n", class_index, (box.x + box.width / 2) / width,
                      (box.y + box.height / 2) / height, box.width / width, box.height / height);
}
