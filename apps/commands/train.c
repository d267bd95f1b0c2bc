// yoco train: its flags, its inputs and the start of a run. training/loop.c has the loop.
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "apps/files/datasets.h"
#include "apps/training/loop.h"
#include "apps/training/start.h"
#include "nn/layers.h"

// What is not given is NULL, 0 or NaN, and is left to the recipe.
typedef struct {
    const char *source, *validation, *out, *recipe, *architecture, *init;
    YocoStrings targets;
    YocoDatasetOptions dataset;
    int size, batch, accumulate, epochs, steps, seed;
    double rate, self_training, sun, checkpoint_seconds;
    const char *lambda, *schedule, *loss, *augment, *fit, *normalise, *stretch, *lighting;
    bool resume, profile;
} Flags;

static Invocation parse_flags(Flags *f, int count, char **words) {
    *f = (Flags){.recipe = "default", .self_training = NAN, .sun = NAN, .checkpoint_seconds = 60};
    const Option options[] = {
        {"--source", "DATA", "labelled images, usually simulated", .text = &f->source,
         .required = true},
        {"--target", "IMAGES", "unlabelled images to adapt to; may be repeated",
         .list = &f->targets},
        {"--val", "DATA", "picks the best model (default: a slice of the source)",
         .text = &f->validation},
        {"--out", "RUN", "the folder for the run", .text = &f->out, .required = true},
        {"--recipe", "default|paper", "the defaults of the flags below", .text = &f->recipe},
        {"--arch", "nano|small|yolov3|FILE.cfg", "the network", .text = &f->architecture},
        {"--init", "FILE", "weights to start from", .text = &f->init},
        {"--size", "PX", "side of the input, a multiple of 32", .integer = &f->size,
         .minimum = YOCO_SIZE_STEP, .maximum = YOCO_MAX_SIZE},
        {"--batch", "N", "source images a step", .integer = &f->batch, .minimum = 1,
         .maximum = 65536},
        {"--accumulate", "N", "run each batch in N parts, to save memory",
         .integer = &f->accumulate, .minimum = 1, .maximum = 65536},
        {"--epochs", "N", "length of the run, in passes over the source", .integer = &f->epochs,
         .minimum = 1, .maximum = 1e6},
        {"--steps", "N", "or in steps", .integer = &f->steps, .minimum = 1, .maximum = 1 << 24},
        {"--seed", "S", "decides everything random (default 0)", .integer = &f->seed,
         .maximum = INT32_MAX},
        {"--rate", "R", "the highest learning rate", .number = &f->rate, .minimum = 1e-12,
         .maximum = 1e30},
        {"--lambda", "A,B,C,D", "weights of the image and the three instance discriminators",
         .text = &f->lambda},
        {"--self-train", "W", "weight of the model's own labels for the target; 0 for none",
         .number = &f->self_training, .maximum = 100},
        {"--sun", "DEG", "towards the sun in the target images, clockwise from the top",
         .number = &f->sun, .minimum = -360, .maximum = 360},
        {"--schedule", "cosine|paper", "AdamW with cosine decay, or two stages of Adam",
         .text = &f->schedule},
        {"--loss", "iou|paper", "overlap and cross-entropy, or Eq. 4", .text = &f->loss},
        {"--augment", "terrain|plain|paper|none", "how images are varied", .text = &f->augment},
        {"--fit", "native|letterbox", "crop images at their own resolution, or shrink them",
         .text = &f->fit},
        {"--normalise", "image|none|imagenet", "how pixels are scaled", .text = &f->normalise},
        {"--stretch", "BLACK,WHITE", "of images deeper than 8 bits (default: each image's own)",
         .text = &f->stretch},
        {"--lighting", "left|any", "turn images so that the sun is on the left, or not",
         .text = &f->lighting},
        DATASET_FLAGS(f->dataset),
        {"--resume", NULL, "go on from RUN's checkpoint, if it has one", .flag = &f->resume},
        {"--checkpoint", "SECONDS", "time between checkpoints (default 60)",
         .number = &f->checkpoint_seconds, .maximum = 1e9},
        {"--profile", NULL, "print where the time went", .flag = &f->profile},
        {0}};
    return command_begin(&train_command, options, count, words);
}

// Reads exactly `count` finite numbers, with commas between them.
static bool parse_numbers(const char *text, double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? ',' : '\0') || !(fabs(numbers[i]) < 1e30))
            return false;
        text = end + 1;
    }
    return true;
}

static void parse_lambdas(const char *text, double lambdas[YOCO_DISCRIMINATORS]) {
    bool ok = parse_numbers(text, lambdas, YOCO_DISCRIMINATORS);
    for (int i = 0; ok && i < YOCO_DISCRIMINATORS; i++)
        ok = lambdas[i] >= 0 && lambdas[i] < 1e6;
    if (!ok)
        fail_usage("--lambda takes four numbers of 0 or more, such as 1,1,1,1, not '%s'", text);
}

static int chosen(const char *word, const char *const *names, int otherwise) {
    return word ? yoco_find_name(names, word) : otherwise;
}

static YocoRecipe recipe_from(const Flags *f, int workers) {
    if (f->epochs && f->steps)
        fail_usage("give --epochs or --steps, not both");
    if (f->size % YOCO_SIZE_STEP)
        fail_usage("--size must be a multiple of %d, such as %d", YOCO_SIZE_STEP,
                   YOCO_ROUND_UP(f->size, YOCO_SIZE_STEP));
    YocoRecipe r = strcmp(f->recipe, "paper") == 0 ? yoco_paper_recipe() : yoco_default_recipe();
    r.size = f->size ? f->size : r.size;
    r.batch = f->batch ? f->batch : r.batch;
    r.accumulate = f->accumulate ? f->accumulate : workers;
    if (r.batch % r.accumulate)
        fail_usage("--batch %d does not divide into %d parts", r.batch, r.accumulate);
    if (f->epochs || f->steps) {
        r.epochs = f->epochs;
        r.steps = f->steps;
    }
    r.seed = f->seed;
    r.rate = f->rate ? f->rate : r.rate;
    if (f->lambda)
        parse_lambdas(f->lambda, r.lambdas);
    if (f->stretch && !(parse_numbers(f->stretch, r.stretch, 2) && r.stretch[0] < r.stretch[1]))
        fail_usage("--stretch takes two rising numbers, such as 0,4095, not '%s'", f->stretch);
    r.self_training = isnan(f->self_training) ? r.self_training : f->self_training;
    r.target_sun = f->sun;
    r.schedule = (YocoSchedule)chosen(f->schedule, yoco_schedule_names, (int)r.schedule);
    r.loss = (YocoLossKind)chosen(f->loss, yoco_loss_names, (int)r.loss);
    r.augmentation =
        (YocoAugmentation)chosen(f->augment, yoco_augmentation_names, (int)r.augmentation);
    r.fit = (YocoFit)chosen(f->fit, yoco_fit_names, (int)r.fit);
    r.normalisation =
        (YocoNormalisation)chosen(f->normalise, yoco_normalisation_names, (int)r.normalisation);
    r.sun_on_left = f->lighting ? strcmp(f->lighting, "left") == 0 : r.sun_on_left;
    return r;
}

// Leaves out the images that cannot be read, after saying so, and counts them.
static YocoStrings list_targets(const YocoStrings *paths, size_t *unreadable) {
    YocoError error;
    YocoStrings images = {0};
    for (size_t i = 0; i < paths->count; i++)
        require(yoco_list_images(paths->items[i], &images, &error), &error);
    size_t kept = 0;
    for (size_t i = 0; i < images.count; i++) {
        int width, height;
        if (yoco_image_read_size(images.items[i], &width, &height, &error)) {
            images.items[kept++] = images.items[i];
        } else {
            say("%s", error.message);
            free(images.items[i]);
        }
    }
    *unreadable = images.count - kept;
    images.count = kept;
    if (paths->count && !kept)
        fail("%s: no readable image to adapt to", paths->items[0]);
    return images;
}

static void announce(const YocoTrainer *trainer, const Flags *flags) {
    const YocoRecipe *recipe = &trainer->recipe;
    say("%zu source and %zu target images; %d steps of %d at %d px", trainer->source.count,
        trainer->target.count, trainer->total_steps, recipe->batch, recipe->size);
    if (recipe->schedule == YOCO_SCHEDULE_PAPER && !flags->init)
        say("training from scratch: without --init there is no frozen stage, and all layers train "
            "from the start");
    if (trainer->history.step)
        say("resuming after step %d", trainer->history.step);
}

// Returns whether the run reached its end.
static bool train(const Flags *flags, YocoRecipe recipe, const YocoTrainingInput *input,
                  const YocoCpu *cpu) {
    YocoError error;
    YocoModel *model =
        starting_model(&recipe, flags->architecture, flags->init, input->source, cpu->pool);
    YocoTrainer *trainer = yoco_trainer_create(model, &recipe, input, cpu, &error);
    require(trainer, &error);
    bool leads = trainer->workers.rank == 0;
    RunFolder folder =
        leads ? run_folder_claim(flags->out, flags->resume) : run_folder_at(flags->out);
    YocoBuffer settings = run_settings(&recipe, input, flags->init, cpu->pool);
    yoco_buffer_print(&settings, ",\n  \"exif\": \"%s\",\n  \"precision\": \"%s\"\n}\n",
                      ignores_exif() ? "ignore" : "apply",
                      cpu->precision == YOCO_BF16 ? "bf16" : "fp32");
    require(yoco_buffer_check(&settings, &error), &error);
    if (flags->resume && yoco_path_exists(folder.checkpoint))
        require(yoco_trainer_resume(trainer, (char *)settings.bytes, folder.checkpoint, &error),
                &error);
    if (leads) {
        require(yoco_file_write(folder.settings, &settings, &error), &error);
        announce(trainer, flags);
    }

    bool finished = run_training_loop(&(TrainingLoop){trainer, &folder, (char *)settings.bytes,
                                                      flags->checkpoint_seconds, flags->profile});
    const YocoPeriod *best = yoco_best_period(&trainer->history);
    if (leads && finished)
        printf("%s: step %.0f, validation AP50 %.1f, AP %.1f\n", folder.best, best->step,
               100 * best->ap50, 100 * best->ap);
    else if (leads)
        say("stopped after step %d and saved %s; the same command with --resume goes on",
            trainer->history.step, folder.checkpoint);
    yoco_buffer_free(&settings);
    run_folder_close(&folder);
    yoco_trainer_free(trainer);
    yoco_model_free(model);
    return finished;
}

int train_with_workers(int count, char **words, const YocoWorkers *workers) {
    Flags flags;
    Invocation invocation = parse_flags(&flags, count, words);
    // A run outlives its log: Ctrl-C ends `| tee log` before we have saved.
    signal(SIGPIPE, SIG_IGN);
    YocoRecipe recipe = recipe_from(&flags, workers ? workers->count : 1);
    YocoDataset source = open_dataset(flags.source, FOR_TRAINING, flags.dataset), validation = {0};
    if (flags.validation)
        validation = open_dataset(flags.validation, FOR_SCORING, flags.dataset);
    size_t unreadable;
    YocoStrings targets = list_targets(&flags.targets, &unreadable);

    YocoTrainingInput input = {&source, flags.validation ? &validation : NULL, &targets, workers,
                               flags.init != NULL};
    bool ok = train(&flags, recipe, &input, &invocation.cpu) && !unreadable &&
              !dataset_status(&source) && !dataset_status(&validation);
    yoco_strings_free(&targets);
    yoco_strings_free(&flags.targets);
    yoco_dataset_free(&source);
    yoco_dataset_free(&validation);
    command_end(&invocation);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int count, char **words) {
    return train_with_workers(count, words, NULL);
}

const Command train_command = {
    "train",
    "Train a detector, and adapt it to unlabelled images.",
    "--source DATA [--target IMAGES]... --out RUN [FLAGS]",
    "yoco train --source simulated --target photos --out run --steps 2000",
    0,
    0,
    run};
