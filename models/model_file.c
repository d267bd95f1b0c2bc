// A model as one safetensors file. docs/models.md gives the layout.
#include "models/model.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

void yoco_model_write_notes(const YocoModel *model, YocoTensorWriter *writer) {
    char format[16];
    snprintf(format, sizeof format, "%d", YOCO_MODEL_FORMAT);
    YocoBuffer description = {0};
    yoco_description_write(&model->description, &description);
    yoco_tensor_writer_note(writer, "yoco_format", format);
    yoco_tensor_writer_note(writer, "architecture", model->architecture);
    yoco_tensor_writer_note(writer, "description",
                            description.failed ? NULL : (char *)description.bytes);
    yoco_buffer_free(&description);
}

bool yoco_model_save(const YocoModel *model, const char *path, bool half, YocoError *error) {
    const float largest_half = 65504;
    if (half && !yoco_model_check_values(model, largest_half, error))
        return YOCO_FAIL_IN(error, "%s: the model does not fit in fp16", path);
    YocoTensorWriter writer = {.half = half};
    yoco_model_write_notes(model, &writer);
    for (size_t i = 0; i < model->parameter_count; i++) {
        const YocoParameter *parameter = model->graph.parameters[i];
        yoco_tensor_writer_add(&writer, "", parameter->name, parameter->shape, parameter->values);
    }
    return yoco_tensor_writer_finish(&writer, path, error);
}

static bool read_weights(YocoModel *model, const YocoTensorFile *file, YocoError *error) {
    for (size_t i = 0; i < model->parameter_count; i++) {
        YocoParameter *parameter = model->graph.parameters[i];
        if (!yoco_tensor_file_read(file, "", parameter->name, parameter->shape, parameter->values,
                                   error))
            return false;
    }
    return yoco_model_check_values(model, FLT_MAX, error);
}

YocoModel *yoco_model_from_file(const YocoTensorFile *file, YocoError *error) {
    const char *format = yoco_tensor_file_note(file, "yoco_format");
    const char *architecture = yoco_tensor_file_note(file, "architecture");
    const char *json = yoco_tensor_file_note(file, "description");
    YocoDescription description;
    YocoModel *model = NULL;
    if (!format || !architecture || !json) {
        yoco_error_set(
            error, "not a yoco model: its metadata lacks yoco_format, architecture or description");
    } else if (strtol(format, NULL, 10) != YOCO_MODEL_FORMAT) {
        yoco_error_set(error, "its format is %s, and this yoco reads format %d", format,
                       YOCO_MODEL_FORMAT);
    } else if (yoco_description_parse(json, strlen(json), &description, error)) {
        // Each weight takes at least two bytes, so a file cannot ask for far more memory than its
        // size.
        model = yoco_model_create_within(architecture, &description, file->data_size / 2, error);
        yoco_description_free(&description);
    }
    if (model && read_weights(model, file, error))
        return model;
    yoco_model_free(model);
    return NULL;
}

YocoModel *yoco_model_load(const char *path, YocoError *error) {
    YocoTensorFile file;
    if (!yoco_tensor_file_open(path, &file, error))
        return NULL;
    YocoModel *model = yoco_model_from_file(&file, error);
    yoco_tensor_file_close(&file);
    if (!model)
        yoco_error_prefix(error, "%s", path);
    return model;
}
