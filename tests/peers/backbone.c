// Usage: backbone INIT INPUT.npy OUTPUT.npy. Starts a YOLOv3 from INIT as `train --init` does, and
// writes its backbone's last map for an input [1,H,W,3] that runs from 0 to 1.
#include "autograd/plan.h"
#include "data/codecs/npy.h"
#include "models/import/pretrained.h"
#include "tests/check.h"

int main(int word_count, char **words) {
    YocoPretrained file;
    YocoArray input;
    REQUIRE(word_count == 4 && yoco_pretrained_open(words[1], &file, &error) &&
            yoco_npy_read(words[2], &input, &error));
    YocoDescription description = {.classes = {(char *[]){"crater"}, 1, 1}};
    YocoModel *wanted = yoco_model_create("yolov3", &description, &error);
    REQUIRE(wanted);
    YocoBuffer not_loaded = {0};
    YocoModel *model = yoco_pretrained_model(&file, wanted, 0, NULL, &not_loaded, &error);
    REQUIRE(model);

    YocoPlanRequest request = {1, (int)input.shape[1], (int)input.shape[2],
                               .outputs = &model->backbone, .output_count = 1};
    YocoPlan *plan =
        yoco_plan_create(&model->graph, &(YocoCpu){.isa = yoco_isa_best()}, &request, &error);
    REQUIRE(plan);
    YocoNode *image = yoco_plan_node(plan, model->image);
    memcpy(image->value, input.values, yoco_element_count(image->shape) * sizeof(float));
    yoco_normalise(model->description.normalisation, image->value, yoco_pixel_count(image->shape),
                   3);
    yoco_forward(plan);
    YocoNode *map = yoco_plan_node(plan, model->backbone);
    YocoArray output = {
        YOCO_SAMPLE_F32, 3, {map->shape.height, map->shape.width, map->shape.channels}, map->value};
    REQUIRE(yoco_npy_write(words[3], &output, &error));

    yoco_plan_free(plan);
    yoco_model_free(model);
    yoco_model_free(wanted);
    yoco_buffer_free(&not_loaded);
    yoco_array_free(&input);
    yoco_pretrained_close(&file);
}
