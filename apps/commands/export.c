// yoco export: a model as an int8 .tflite, for the Edge TPU's compiler and for our own runner.
#include <math.h>
#include <stdio.h>

#include "apps/files/networks.h"
#include "apps/files/output_names.h"
#include "apps/inspect/tflite.h"
#include "apps/terminal/progress.h"
#include "tpu/quantiser.h"

typedef struct {
    const char *model, *out;
    YocoStrings calibrate;
    int size, samples;
    double sun;
} Flags;

static YocoStrings list_images(const Flags *flags) {
    YocoError error;
    YocoStrings images = {0};
    for (size_t i = 0; i < flags->calibrate.count; i++) {
        refuse_to_overwrite(flags->calibrate.items[i], flags->out);
        require(yoco_list_images(flags->calibrate.items[i], &images, &error), &error);
    }
    return images;
}

// Of many images it takes some, evenly spread; of few large ones, several tiles each.
static void calibrate(YocoQuantiser *quantiser, const YocoStrings *images, const Flags *flags) {
    size_t samples = (size_t)flags->samples, count = YOCO_MIN(images->count, samples);
    Progress progress = progress_begin("images", 0, count);
    for (size_t i = 0; i < count; i++) {
        YocoError error;
        const char *path = images->items[yoco_share(images->count, count, i).first];
        int tiles = (int)yoco_share(samples, count, i).count;
        if (!yoco_quantiser_observe_file(quantiser, path, ignores_exif(), flags->sun, tiles,
                                         &error)) {
            progress_clear(&progress);
            fail("%s", error.message);
        }
        progress_update(&progress, i + 1, "");
    }
    progress_clear(&progress);
}

static void write_if_mapped(const YocoTflite *model, const char *path) {
    YocoError error;
    YocoTpuReport report;
    require(yoco_tpu_check(model, &report, &error), &error);
    for (size_t i = 0; i < model->op_count; i++)
        if (!report.ops[i].is_mapped)
            fail("op %zu, %s, would not run on the Edge TPU: %s", i,
                 yoco_tflite_op_name(&model->ops[i]), report.ops[i].reason);
    YocoBuffer file;
    require(yoco_tflite_write(model, &file, &error), &error);
    write_result(path, &file);
    printf("%s\n", path);
    print_tflite_summary(model, &report);
    free(report.ops);
}

static int run(int count, char **words) {
    Flags flags = {.size = 416, .samples = 64, .sun = NAN};
    const Option options[] = {
        {"--model", "FILE", "a float model (default: the shipped one)", .text = &flags.model},
        {"--calibrate", "IMAGES", "images like those it will see; no labels; may be repeated",
         .list = &flags.calibrate, .required = true},
        {"--out", "FILE.tflite", "the int8 model", .text = &flags.out, .required = true},
        {"--size", "PX", "the side of its input, a multiple of 32 (default 416)",
         .integer = &flags.size, .minimum = YOCO_SIZE_STEP, .maximum = YOCO_MAX_SIZE},
        {"--samples", "N", "the most images or tiles to calibrate on (default 64)",
         .integer = &flags.samples, .minimum = 1, .maximum = 1e6},
        {"--sun", "DEG", "towards the sun in those images (default: each side in turn)",
         .number = &flags.sun, .minimum = -360, .maximum = 360},
        {0}};
    Invocation invocation = command_begin(&export_command, options, count, words);
    if (flags.size % YOCO_SIZE_STEP)
        fail_usage("--size must be a multiple of %d", YOCO_SIZE_STEP);
    if (!is_tflite(flags.out))
        fail_usage("--out must end in .tflite");
    refuse_to_overwrite(flags.model, flags.out);
    require_place_for(flags.out);
    YocoStrings images = list_images(&flags);

    YocoError error;
    YocoModel *model = open_model(flags.model);
    YocoQuantiser *quantiser =
        yoco_quantiser_create(model, &invocation.cpu, flags.size, flags.size, &error);
    require(quantiser, &error);
    calibrate(quantiser, &images, &flags);
    YocoTflite quantised;
    require(yoco_quantiser_emit(quantiser, &quantised, &error), &error);
    yoco_quantiser_free(quantiser);
    yoco_model_free(model);
    write_if_mapped(&quantised, flags.out);

    yoco_tflite_free(&quantised);
    yoco_strings_free(&images);
    yoco_strings_free(&flags.calibrate);
    command_end(&invocation);
    return EXIT_SUCCESS;
}

const Command export_command = {"export",
                                "Quantise a model to an int8 .tflite for the Edge TPU.",
                                "[--model FILE] --calibrate IMAGES --out FILE.tflite [FLAGS]",
                                "yoco export --calibrate photos --out craters.tflite --size 320",
                                0,
                                0,
                                run};
