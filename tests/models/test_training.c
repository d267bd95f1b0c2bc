// The trainer on a toy network and painted squares: learning, the two stages and the plateau.
#include <stdio.h>

#include "models/training/trainer.h"
#include "tests/loader/painted.h"

enum { IMAGES = 8, SIZE = 32, STEPS_AN_EPOCH = 2, MOST_PARAMETERS = 300 };
static const char TOY[] =
    "yolov3 widths 4 8 8 8 8 8 blocks 1 1 1 1 1 heads 4 4 8 pairs 2 slope 0.1";

static char paths[IMAGES][16];
static YocoLabel labels[IMAGES];
static YocoSample samples[IMAGES];
static char *names[] = {"square", "other"};
static const YocoDataset source = {samples, IMAGES, .classes = {names, 2, 2}};

static YocoTrainer *begin(YocoRecipe recipe, int epochs, bool pretrained,
                          const YocoDataset *validation) {
    recipe.architecture = TOY;
    recipe.size = SIZE;
    recipe.batch = IMAGES / STEPS_AN_EPOCH;
    recipe.epochs = epochs;
    recipe.steps = 0;
    recipe.augmentation = YOCO_AUGMENT_NONE;
    static char *target_paths[] = {paths[0], paths[1]};
    static const YocoStrings targets = {target_paths, 2, 2};
    YocoTrainingInput input = {&source, validation, &targets, .pretrained = pretrained};
    YocoModel *model = yoco_recipe_model(&recipe, &source, NULL, &error);
    REQUIRE(model);
    YocoTrainer *trainer =
        yoco_trainer_create(model, &recipe, &input, &(YocoCpu){.isa = yoco_isa_best()}, &error);
    REQUIRE(trainer && model->graph.parameter_count <= MOST_PARAMETERS);
    return trainer;
}

static void end(YocoTrainer *trainer) {
    YocoModel *model = trainer->model;
    yoco_trainer_free(trainer);
    yoco_model_free(model);
}

static YocoPeriod *train_epoch(YocoTrainer *trainer) {
    for (int step = 0; step < STEPS_AN_EPOCH; step++) {
        CHECK(!yoco_trainer_period_is_over(trainer));
        REQUIRE(yoco_trainer_step(trainer, &error));
    }
    REQUIRE(yoco_trainer_period_is_over(trainer) && yoco_trainer_end_period(trainer, &error));
    return &trainer->history.periods[trainer->history.count - 1];
}

static void the_default_recipe_learns_to_find_squares(void) {
    YocoRecipe recipe = yoco_default_recipe();
    recipe.rate = 0.03;
    YocoTrainer *trainer = begin(recipe, 60, false, &source);
    while (!yoco_trainer_is_done(trainer))
        REQUIRE(yoco_trainer_step(trainer, &error));
    REQUIRE(yoco_trainer_end_period(trainer, &error));
    CHECK_NEAR(trainer->history.periods[0].ap50, 1, 0.2);
    CHECK(trainer->history.step == 120 && trainer->history.rate < 1e-4);
    end(trainer);
}

// The targets are two of the source's pictures, whose labels the trainer is not told.
static void guesses_come_halfway_and_survive_a_checkpoint(void) {
    YocoRecipe recipe = yoco_default_recipe();
    recipe.rate = 0.03;
    YocoTrainer *trainer = begin(recipe, 120, false, &source),
                *resumed = begin(recipe, 120, false, &source);
    while (!trainer->guesses.count)
        REQUIRE(yoco_trainer_step(trainer, &error));
    CHECK(trainer->history.step == trainer->total_steps / 2 + 1);
    for (int i = 0; i < 2; i++) {
        const YocoLabel *guess = &trainer->target.samples[i].labels[0];
        CHECK(guess->class_index == 0 && guess->doubt == 0);
        CHECK(yoco_box_iou(guess->box, labels[i].box) > 0.5);
    }
    REQUIRE(yoco_trainer_save_checkpoint(trainer, "{}", "checkpoint", &error) &&
            yoco_trainer_resume(resumed, "{}", "checkpoint", &error));
    REQUIRE(yoco_trainer_step(trainer, &error) && yoco_trainer_step(resumed, &error));
    CHECK_NEAR(resumed->latest.detection, trainer->latest.detection, 0);
    end(trainer);
    end(resumed);
}

static void a_network_that_sees_nothing_does_not_call_the_target_empty(void) {
    YocoTrainer *trainer = begin(yoco_default_recipe(), 1, false, &source);
    train_epoch(trainer);
    const YocoSample *target = &trainer->target.samples[1];
    REQUIRE(target->label_count == 1);
    CHECK(target->labels[0].is_crowd && target->labels[0].box.width == SIZE);
    end(trainer);
}

// Whether the parameter belongs to a discriminator, or to a head's last two convolutions.
static bool trains_first(const char *name) {
    static const char *const layers[] = {"discriminator", "conv19.", "conv20.", "conv25.",
                                         "conv26.",       "conv31.", "conv32."};
    for (size_t i = 0; i < YOCO_COUNT(layers); i++)
        if (strstr(name, layers[i]) == name)
            return true;
    return false;
}

static uint64_t digest_of(const YocoParameter *parameter) {
    return yoco_hash(0, parameter->values, yoco_element_count(parameter->shape) * sizeof(float));
}

// Trains an epoch. In the frozen stage, the running statistics must stay as they are too.
static void check_epoch(YocoTrainer *trainer, bool frozen, double rate) {
    const YocoGraph *graph = &trainer->model->graph;
    uint64_t before[MOST_PARAMETERS] = {0};
    for (size_t i = 0; i < graph->parameter_count; i++)
        before[i] = digest_of(graph->parameters[i]);
    CHECK_NEAR(train_epoch(trainer)->rate / rate, 1, 1e-6);
    for (size_t i = 0; i < graph->parameter_count; i++)
        CHECK((digest_of(graph->parameters[i]) != before[i]) ==
              (!frozen || trains_first(graph->parameters[i]->name)));
}

static void given_weights_the_heads_train_first_and_then_everything(void) {
    for (int pretrained = 0; pretrained < 2; pretrained++) {
        YocoTrainer *trainer = begin(yoco_paper_recipe(), 4, pretrained, &source);
        for (int epoch = 0; epoch < 4; epoch++)
            check_epoch(trainer, pretrained && epoch < 2, epoch < 2 ? 1e-3 : 1e-4);
        CHECK(yoco_trainer_is_done(trainer));
        end(trainer);
    }
}

// The validation loss is made up: flat throughout the frozen stage, which must not count, and after
// that it falls twice.
static void a_plateau_lowers_the_rate_and_then_stops_the_run(void) {
    enum { FROZEN = 15, LAST_BEST = FROZEN + 2 };
    YocoTrainer *trainer = begin(yoco_paper_recipe(), 2 * FROZEN, true, &source);
    int epoch = 0;
    for (; !yoco_trainer_is_done(trainer); epoch++) {
        YocoPeriod *period = train_epoch(trainer);
        int decays = YOCO_MAX(epoch - LAST_BEST - 1, 0) / 3;
        CHECK_NEAR(period->rate / pow(0.1, 3 + (epoch >= FROZEN) + decays), 1, 1e-6);
        period->validation_loss = epoch < FROZEN ? 1 : 100 - (float)YOCO_MIN(epoch, LAST_BEST);
    }
    CHECK(epoch == LAST_BEST + 1 + 10);
    end(trainer);
}

static void held_out_images_are_never_trained_on(void) {
    YocoTrainer *trainer = begin(yoco_paper_recipe(), 1, false, NULL);
    CHECK(trainer->validation.count == 1 && trainer->source.count == IMAGES - 1);
    for (size_t i = 0; i < trainer->source.count; i++)
        CHECK(trainer->source.samples[i].path != trainer->validation.samples[0].path);
    end(trainer);
}

static void validation_classes_match_by_name(void) {
    YocoLabel renumbered[IMAGES];
    YocoSample others[IMAGES];
    for (int i = 0; i < IMAGES; i++) {
        renumbered[i] = labels[i];
        renumbered[i].class_index = 1;
        others[i] = samples[i];
        others[i].labels = &renumbered[i];
    }
    YocoDataset swapped = {others, IMAGES, .classes = {(char *[]){"other", "square"}, 2, 2}};
    YocoPeriod periods[2];
    for (int i = 0; i < 2; i++) {
        YocoTrainer *trainer = begin(yoco_default_recipe(), 1, false, i ? &swapped : &source);
        periods[i] = *train_epoch(trainer);
        end(trainer);
    }
    CHECK_NEAR(periods[1].validation_loss, periods[0].validation_loss, 0);
    CHECK_NEAR(periods[1].ap, periods[0].ap, 0);
}

int main(void) {
    for (int i = 0; i < IMAGES; i++) {
        snprintf(paths[i], sizeof paths[i], "%d.png", i);
        labels[i] = (YocoLabel){{1 + i * 5 % 17, 2 + i * 7 % 16, 12, 12}, .area = 144};
        samples[i] = (YocoSample){paths[i], i, SIZE, SIZE, NAN, &labels[i], 1};
        paint_sample(&samples[i]);
    }
    RUN(the_default_recipe_learns_to_find_squares);
    RUN(guesses_come_halfway_and_survive_a_checkpoint);
    RUN(a_network_that_sees_nothing_does_not_call_the_target_empty);
    RUN(given_weights_the_heads_train_first_and_then_everything);
    RUN(a_plateau_lowers_the_rate_and_then_stops_the_run);
    RUN(held_out_images_are_never_trained_on);
    RUN(validation_classes_match_by_name);
}
