// Fails each allocation of the library's main jobs in turn. The job must say "out of memory" and
// return; AddressSanitizer and LeakSanitizer judge the rest. allocations.sh makes the input files.
#include <stdio.h>

#include "data/labels/export.h"
#include "data/metrics/score.h"
#include "data/results/results.h"
#include "data/simulator/simulator.h"
#include "models/detection/detector.h"
#include "models/import/pretrained.h"
#include "models/training/trainer.h"
#include "tests/check.h"
#include "tests/full/failing.h"
#include "tpu/network.h"
#include "tpu/quantiser.h"
#include "yoco.h"

static const char *const TINY =
    "yolov3 widths 4 4 4 4 4 4 blocks 0 0 0 0 0 heads 4 4 4 pairs 1 slope 0";

// What the jobs start from, made while nothing fails.
static YocoCpu cpu;
static YocoDataset source;
static YocoStrings targets;
static YocoModel *model;
static YocoTrainer *trainer;

static bool may_recover; // the job checks its own result, and may succeed all the same

static void fail_each_allocation(bool (*job)(void)) {
    for (long number = 1;; number++) {
        error.message[0] = '\0';
        fail_allocation(number);
        bool ok = job(), was_hit = allocation_has_failed();
        fail_allocation(0);
        if (!was_hit) {
            CHECK(ok && number > 1);
            return;
        }
        if (ok ? !may_recover : !strstr(error.message, "out of memory"))
            check_failed(__FILE__, __LINE__, "allocation %ld %s", number,
                         ok ? "failed unnoticed" : "gave the wrong message");
    }
}

// Defines the test `name` for the job whose body follows.
#define JOB(name)                                                                                  \
    static bool name##_job(void);                                                                  \
    static void name(void) {                                                                       \
        fail_each_allocation(name##_job);                                                          \
    }                                                                                              \
    static bool name##_job(void)

JOB(starting_threads) {
    YocoPool *pool = yoco_pool_create(3, &error);
    bool ok = pool != NULL;
    yoco_pool_free(pool);
    return ok;
}

JOB(simulating) {
    YocoScene scene;
    YocoSimulator *simulator =
        yoco_simulator_create(&(YocoSimulation){.size = 64}, cpu.isa, &error);
    bool ok = simulator != NULL;
    for (size_t i = 0; ok && i < 4; i++)
        ok = yoco_simulator_render(simulator, i, &scene, &error) &&
             yoco_png_write("scene.png", &scene.image, &error);
    yoco_simulator_free(simulator);
    return ok;
}

JOB(reading_each_layout) {
    static const char *const paths[] = {"source", "coco.json", "voc", "keras/list.txt",
                                        "yaml/data.yaml"};
    for (size_t i = 0; i < YOCO_COUNT(paths); i++) {
        YocoDataset dataset;
        if (!yoco_dataset_read(paths[i], &dataset, &error))
            return false;
        CHECK(dataset.count == source.count);
        yoco_dataset_free(&dataset);
    }
    return true;
}

JOB(reading_each_image_format) {
    YocoStrings paths = {0};
    bool ok = yoco_list_images("formats", &paths, &error);
    for (size_t i = 0; ok && i < paths.count; i++) {
        YocoPicture picture;
        if ((ok =
                 yoco_picture_read(paths.items[i], (YocoReading){.channels = 3}, &picture, &error)))
            yoco_picture_free(&picture);
    }
    yoco_strings_free(&paths);
    return ok;
}

JOB(exporting_labels) {
    YocoBuffer file = {0};
    bool ok = yoco_export_coco(&source, "again.json", &file, &error) &&
              yoco_export_yaml(&source, "source/again.yaml", &file, &error) &&
              yoco_buffer_check(&file, &error);
    yoco_buffer_free(&file);
    return ok;
}

JOB(scoring_a_file) {
    YocoStrings others = {0};
    YocoScores scores;
    YocoDetections *all = yoco_results_read("found.json", &source, &others, &error);
    bool ok = all && yoco_score(&source, all, (YocoProtocol){0}, NULL, &scores, &error);
    if (ok)
        yoco_scores_free(&scores);
    if (all)
        yoco_detections_free_all(all, source.count);
    yoco_strings_free(&others);
    return ok;
}

static bool begin_training(YocoModel **new_model, YocoTrainer **new_trainer) {
    YocoRecipe recipe = yoco_default_recipe();
    recipe.architecture = TINY;
    recipe.size = 32;
    recipe.batch = 2;
    YocoTrainingInput input = {.source = &source, .targets = &targets};
    *new_model = yoco_recipe_model(&recipe, &source, NULL, &error);
    *new_trainer =
        *new_model ? yoco_trainer_create(*new_model, &recipe, &input, &cpu, &error) : NULL;
    return *new_trainer != NULL;
}

JOB(starting_to_train) {
    YocoModel *own_model;
    YocoTrainer *own_trainer;
    bool ok = begin_training(&own_model, &own_trainer) && yoco_trainer_step(own_trainer, &error);
    yoco_trainer_free(own_trainer);
    yoco_model_free(own_model);
    return ok;
}

JOB(validating) {
    return yoco_trainer_end_period(trainer, &error);
}

JOB(saving_and_resuming) {
    return yoco_trainer_save_model(trainer, "model.safetensors", &error) &&
           yoco_trainer_save_checkpoint(trainer, "{\"seed\": 0}", "last.safetensors", &error) &&
           yoco_trainer_resume(trainer, "{\"seed\": 0}", "last.safetensors", &error);
}

// Frees the network, which is NULL if making it has failed.
static bool detect_with(YocoNetwork *network) {
    if (!network)
        return false;
    YocoDetector detector = {.network = network};
    bool ok = yoco_detect_file(&detector, targets.items[0], NAN, &error);
    yoco_detector_free(&detector);
    network->free(network);
    return ok;
}

JOB(loading_and_detecting) {
    YocoModel *loaded = yoco_model_load("model.safetensors", &error);
    bool ok = loaded && detect_with(yoco_model_network(loaded, &cpu, &error));
    yoco_model_free(loaded);
    return ok;
}

JOB(embedding) {
    static const uint8_t frame[64 * 64];
    YocoFrameDetector *detector = yoco_open(
        &(YocoOptions){.width = 64, .height = 64, .model = "model.safetensors"}, error.message);
    bool ok = detector && !yoco_detect_frame(detector, frame, 64, 0).problem;
    yoco_close(detector);
    return ok;
}

JOB(starting_from_weights) {
    YocoPretrained file;
    YocoBuffer not_loaded = {0};
    YocoModel *started = yoco_pretrained_open("model.safetensors", &file, &error)
                             ? yoco_pretrained_model(&file, model, 0, NULL, &not_loaded, &error)
                             : NULL;
    bool ok = started != NULL;
    yoco_model_free(started);
    yoco_buffer_free(&not_loaded);
    yoco_pretrained_close(&file);
    return ok;
}

JOB(quantising) {
    YocoTflite quantised = {0};
    YocoBuffer file = {0};
    YocoQuantiser *quantiser = yoco_quantiser_create(model, &cpu, 32, 32, &error);
    bool ok = quantiser &&
              yoco_quantiser_observe_file(quantiser, targets.items[0], false, 0, 1, &error) &&
              yoco_quantiser_emit(quantiser, &quantised, &error) &&
              yoco_tflite_write(&quantised, &file, &error) &&
              yoco_file_write("model.tflite", &file, &error);
    yoco_buffer_free(&file);
    yoco_tflite_free(&quantised);
    yoco_quantiser_free(quantiser);
    return ok;
}

JOB(detecting_in_int8) {
    return detect_with(yoco_tflite_network_open("model.tflite", &cpu, &error));
}

int main(void) {
    cpu.isa = yoco_isa_best();
    fail_allocation(0);
    REQUIRE(yoco_dataset_read("source", &source, &error));
    REQUIRE(yoco_list_images("target/images", &targets, &error));
    REQUIRE(begin_training(&model, &trainer) && yoco_trainer_step(trainer, &error));
    RUN(starting_threads);
    RUN(simulating);
    may_recover = true; // from a failed look at a file to tell the layout
    RUN(reading_each_layout);
    may_recover = false;
    RUN(reading_each_image_format);
    RUN(exporting_labels);
    RUN(scoring_a_file);
    RUN(starting_to_train);
    RUN(validating);
    RUN(saving_and_resuming);
    RUN(loading_and_detecting);
    RUN(embedding);
    RUN(starting_from_weights);
    RUN(quantising);
    RUN(detecting_in_int8);
    yoco_trainer_free(trainer);
    yoco_model_free(model);
    yoco_strings_free(&targets);
    yoco_dataset_free(&source);
}
