// Checkpoints. The model's tensors hold the averaged weights, so a checkpoint also works wherever
// a model does. Beside them, under "training.", are the raw weights, the discriminators, Adam's
// moments, the history and the guesses.
#include "models/training/trainer.h"

#include <stdio.h>
#include <string.h>

#include "nn/layers.h"

// Each parameter has up to four tensors.
enum { SHIPPED, RAW, MEAN, SQUARE, KINDS };

static float *tensor_of(const YocoTrainer *trainer, size_t index, int kind, const char **prefix) {
    static const char *const prefixes[] = {"", "training.raw.", "training.mean.",
                                           "training.square."};
    const YocoMoments *moments = &trainer->optimiser->moments[index];
    float *values = trainer->model->graph.parameters[index]->values;
    float *tensors[] = {moments->average ? moments->average : values,
                        moments->average ? values : NULL, moments->mean, moments->square};
    *prefix =
        kind == SHIPPED && index >= trainer->model->parameter_count ? "training." : prefixes[kind];
    return tensors[kind];
}

static YocoShape table_shape(size_t rows, size_t row_bytes) {
    return (YocoShape){1, 1, (int)rows, (int)(row_bytes / sizeof(float))};
}

// Adam's squares can overflow a step before any weight does, and would spoil a checkpoint as much.
static bool check_finite(const YocoTrainer *trainer, YocoError *error) {
    const YocoGraph *graph = &trainer->model->graph;
    for (int kind = 0; kind < KINDS; kind++)
        for (size_t i = 0; i < graph->parameter_count; i++) {
            const char *prefix;
            YocoParameter tensor = *graph->parameters[i];
            tensor.values = tensor_of(trainer, i, kind, &prefix);
            if (tensor.values && !yoco_parameter_is_finite(&tensor))
                return YOCO_FAIL(error, "step %d: %s%s is not a number; try a lower --rate",
                                 trainer->history.step, prefix, graph->parameters[i]->name);
        }
    return true;
}

bool yoco_trainer_save_model(YocoTrainer *trainer, const char *path, YocoError *error) {
    if (!check_finite(trainer, error))
        return false;
    yoco_optimiser_swap_average(trainer->optimiser);
    bool ok = yoco_model_save(trainer->model, path, false, error);
    yoco_optimiser_swap_average(trainer->optimiser);
    return ok;
}

bool yoco_trainer_save_checkpoint(const YocoTrainer *trainer, const char *settings,
                                  const char *path, YocoError *error) {
    if (!check_finite(trainer, error))
        return false;
    const YocoHistory *history = &trainer->history;
    const YocoGraph *graph = &trainer->model->graph;
    YocoTensorWriter writer = {.checksum = true};
    yoco_model_write_notes(trainer->model, &writer);
    char counts[64];
    snprintf(counts, sizeof counts, "%d %d %d %d", history->step, (int)trainer->optimiser->steps,
             (int)history->count, (int)trainer->guesses.count);
    yoco_tensor_writer_note(&writer, "training.counts", counts);
    yoco_tensor_writer_note(&writer, "training.settings", settings);
    for (int kind = 0; kind < KINDS; kind++)
        for (size_t i = 0; i < graph->parameter_count; i++) {
            const char *prefix;
            const float *values = tensor_of(trainer, i, kind, &prefix);
            if (values)
                yoco_tensor_writer_add(&writer, prefix, graph->parameters[i]->name,
                                       graph->parameters[i]->shape, values);
        }
    yoco_tensor_writer_add(&writer, "training.", "sums", table_shape(1, sizeof(YocoLosses)),
                           (const float *)&history->sums);
    if (history->count)
        yoco_tensor_writer_add(&writer, "training.", "periods",
                               table_shape(history->count, sizeof(YocoPeriod)),
                               (const float *)history->periods);
    if (trainer->guesses.count)
        yoco_tensor_writer_add(&writer, "training.", "guesses",
                               table_shape(trainer->guesses.count, sizeof(YocoGuess)),
                               (const float *)trainer->guesses.rows);
    return yoco_tensor_writer_finish(&writer, path, error);
}

static const char *setting_text(const YocoJsonValue *value, char number[32]) {
    if (!yoco_json_is(value, YOCO_JSON_NUMBER))
        return yoco_json_string(value) ? value->string : "not given";
    snprintf(number, 32, "%.15g", value->number);
    return number;
}

// An architecture can be a whole .cfg file, which would push all else out of the message.
static void list_differences(const YocoJsonValue *then, const YocoJsonValue *now,
                             YocoBuffer *list) {
    enum { LONGEST_SHOWN = 120 };
    for (const YocoJsonValue *setting = NULL; (setting = yoco_json_next(now, setting));) {
        char numbers[2][32];
        const char *before = setting_text(yoco_json_get(then, setting->key), numbers[0]);
        const char *after = setting_text(setting, numbers[1]);
        if (strcmp(before, after) == 0)
            continue;
        yoco_buffer_print(list, "%s--%s ", list->size ? "; " : "", setting->key);
        if (strlen(before) > LONGEST_SHOWN || strlen(after) > LONGEST_SHOWN)
            yoco_buffer_print(list, "has changed");
        else
            yoco_buffer_print(list, "was %s and is now %s", before, after);
    }
}

static bool compare_settings(const char *then_text, const char *now_text, YocoError *error) {
    YocoJson then, now;
    YocoBuffer differences = {0};
    if (!yoco_json_parse(then_text, strlen(then_text), &then, error))
        return false;
    bool ok = yoco_json_parse(now_text, strlen(now_text), &now, error);
    if (ok) {
        list_differences(then.root, now.root, &differences);
        yoco_json_free(&now);
    }
    yoco_json_free(&then);
    ok = ok && yoco_buffer_check(&differences, error) &&
         (!differences.size || YOCO_FAIL(error, "cannot resume: %s", (char *)differences.bytes));
    yoco_buffer_free(&differences);
    return ok;
}

static bool read_guesses(YocoTrainer *trainer, const YocoTensorFile *file, size_t count,
                         YocoError *error) {
    YocoGuesses *guesses = &trainer->guesses;
    if (!yoco_reserve(&guesses->rows, &guesses->capacity, count, sizeof(YocoGuess), error))
        return false;
    guesses->count = count;
    return yoco_tensor_file_read(file, "training.", "guesses",
                                 table_shape(count, sizeof(YocoGuess)), (float *)guesses->rows,
                                 error) &&
           yoco_trainer_adopt_guesses(trainer, error);
}

static bool read_history(YocoTrainer *trainer, const YocoTensorFile *file, const char *counts,
                         YocoError *error) {
    YocoHistory *history = &trainer->history;
    int optimiser_steps, periods, guesses;
    if (sscanf(counts, "%8d %8d %8d %9d", &history->step, &optimiser_steps, &periods, &guesses) !=
            4 ||
        guesses < 0 || periods < 0 || optimiser_steps < 0 || periods > history->step ||
        history->step > trainer->total_steps)
        return YOCO_FAIL(error, "damaged: its step counts make no sense");
    trainer->optimiser->steps = (uint64_t)optimiser_steps;
    if (!yoco_reserve(&history->periods, &history->capacity, (size_t)periods, sizeof(YocoPeriod),
                      error))
        return false;
    history->count = (size_t)periods;
    return yoco_tensor_file_read(file, "training.", "sums", table_shape(1, sizeof(YocoLosses)),
                                 (float *)&history->sums, error) &&
           (!periods || yoco_tensor_file_read(file, "training.", "periods",
                                              table_shape(history->count, sizeof(YocoPeriod)),
                                              (float *)history->periods, error)) &&
           (!guesses || read_guesses(trainer, file, (size_t)guesses, error));
}

static bool read_checkpoint(YocoTrainer *trainer, const char *settings, const YocoTensorFile *file,
                            YocoError *error) {
    const char *counts = yoco_tensor_file_note(file, "training.counts");
    const char *old_settings = yoco_tensor_file_note(file, "training.settings");
    if (!counts || !old_settings || !yoco_tensor_file_note(file, "checksum"))
        return YOCO_FAIL(error, "not a checkpoint: to start from a model's weights, use --init");
    if (!compare_settings(old_settings, settings, error) ||
        !read_history(trainer, file, counts, error))
        return false;
    const YocoGraph *graph = &trainer->model->graph;
    for (int kind = 0; kind < KINDS; kind++)
        for (size_t i = 0; i < graph->parameter_count; i++) {
            const char *prefix;
            float *values = tensor_of(trainer, i, kind, &prefix);
            if (values && !yoco_tensor_file_read(file, prefix, graph->parameters[i]->name,
                                                 graph->parameters[i]->shape, values, error))
                return false;
        }
    return true;
}

bool yoco_trainer_resume(YocoTrainer *trainer, const char *settings, const char *path,
                         YocoError *error) {
    YocoTensorFile file;
    if (!yoco_tensor_file_open(path, &file, error))
        return false;
    bool ok = read_checkpoint(trainer, settings, &file, error);
    yoco_tensor_file_close(&file);
    return ok || YOCO_FAIL_IN(error, "%s", path);
}
