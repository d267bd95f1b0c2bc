#include "models/import/pretrained.h"

bool yoco_load_pretrained(YocoModel *model, const char *path, YocoStrings *not_loaded,
                          YocoError *error) {
    YocoTensorFile file;
    if (!yoco_tensor_file_open(path, &file, error))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < model->parameter_count; i++) {
        YocoParameter *parameter = model->graph.parameters[i];
        if (!yoco_tensor_file_read(&file, "", parameter->name, parameter->shape, parameter->values,
                                   error))
            ok = yoco_strings_add(not_loaded, parameter->name, error);
    }
    yoco_tensor_file_close(&file);
    return ok && (not_loaded->count < model->parameter_count ||
                  YOCO_FAIL(error, "%s: none of its layers fits this architecture", path));
}
