#include "models/shipped/shipped.h"

// Made from terrain.safetensors by shipped.mk.
extern const char yoco_shipped_bytes[][4000];
extern const size_t yoco_shipped_size;

YocoModel *yoco_shipped_model(YocoError *error) {
    YocoTensorFile file;
    if (!yoco_tensor_file_parse((const uint8_t *)yoco_shipped_bytes, yoco_shipped_size, &file,
                                error))
        return NULL;
    YocoModel *model = yoco_model_from_file(&file, error);
    yoco_tensor_file_close(&file);
    return model;
}
