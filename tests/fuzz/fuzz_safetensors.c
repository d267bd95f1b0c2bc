// Opens any bytes as a model or as timm's backbone, runs the model, and starts others from it.
#include "models/import/pretrained.h"
#include "tests/fuzz/models.h"

static YocoModel *narrow_model(void) {
    YocoDescription description = small_description(2);
    YocoModel *model =
        yoco_model_create("yolov3 widths 1 2 2 2 2 2 blocks 1 0 0 0 0 heads 1 1 1 pairs 1 slope 0",
                          &description, &error);
    REQUIRE(model);
    return model;
}

static void save_seed(const char *path, YocoModel *model, bool half) {
    yoco_model_initialise(model, 0, NULL);
    REQUIRE(yoco_model_save(model, path, half, &error));
    yoco_model_free(model);
}

int LLVMFuzzerInitialize(const int *count, char ***words) {
    (void)count;
    (void)words;
    save_seed("seeds/cfg", small_model(2), false);
    save_seed("seeds/half", small_model(1), true);
    save_seed("seeds/yolov3", narrow_model(), true);
    const float zeros[27] = {0};
    YocoTensorWriter writer = {.checksum = true};
    yoco_tensor_writer_add(&writer, "stem.conv1.", "conv.weight", (YocoShape){1, 3, 3, 3}, zeros);
    yoco_tensor_writer_add(&writer, "stem.conv1.", "bn.weight", (YocoShape){1, 1, 1, 1}, zeros);
    REQUIRE(yoco_tensor_writer_finish(&writer, "seeds/timm", &error));
    return 0;
}

static void start_from(const YocoPretrained *file, YocoModel *wanted) {
    YocoBuffer not_loaded = {0};
    yoco_model_free(yoco_pretrained_model(file, wanted, 0, NULL, &not_loaded, &error));
    yoco_buffer_free(&not_loaded);
    yoco_model_free(wanted);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    YocoBuffer contents = {0};
    yoco_buffer_append(&contents, bytes, size);
    write_and_free("x.safetensors", contents);
    YocoPretrained file;
    if (yoco_pretrained_open("x.safetensors", &file, &error)) {
        if (file.model)
            run_model(file.model, NULL);
        start_from(&file, small_model(3));
        start_from(&file, narrow_model());
    }
    yoco_pretrained_close(&file);
    return 0;
}
