// Setting a run up: its model, its data, its length and its memory.
#include "models/training/trainer.h"

#include <math.h>

#include "models/network/yolov3.h"
#include "nn/layers.h"

static const float DISCRIMINATOR_DROPOUT = 0.2f;

YocoModel *yoco_recipe_model(const YocoRecipe *recipe, const YocoDataset *source, YocoPool *pool,
                             YocoError *error) {
    YocoDescription description = {source->classes,
                                   recipe->size,
                                   recipe->size,
                                   .fit = recipe->fit,
                                   .normalisation = recipe->normalisation,
                                   .black = recipe->stretch[0],
                                   .white = recipe->stretch[1],
                                   .sun_on_left = recipe->sun_on_left};
    for (size_t i = 0; i < source->count; i++)
        description.sun_on_left &= !isnan(source->samples[i].sun);
    if (recipe->loss == YOCO_LOSS_IOU &&
        yoco_is_yolov3_text(yoco_yolov3_text(recipe->architecture)))
        yoco_use_square_anchors(&description);
    YocoModel *model = yoco_model_create(recipe->architecture, &description, error);
    if (model)
        yoco_model_initialise(model, (uint64_t)recipe->seed, pool);
    return model;
}

// The paper's baseline holds out a tenth. Otherwise a few dozen images are enough to pick by.
static size_t held_out_count(const YocoRecipe *recipe, size_t count) {
    size_t tenth = count > 1 ? YOCO_MAX(count / 10, 1) : 0;
    return recipe->schedule == YOCO_SCHEDULE_PAPER ? tenth : YOCO_MIN(tenth, 48);
}

static bool divide_data(YocoTrainer *trainer, const YocoTrainingInput *input, YocoError *error) {
    const YocoRecipe *recipe = &trainer->recipe;
    const YocoDataset *source = input->source;
    size_t held_out = input->validation ? 0 : held_out_count(recipe, source->count);
    size_t kept = source->count - held_out, targets = input->targets ? input->targets->count : 0;
    if (kept == 0)
        return YOCO_FAIL(error, "the source has no images");
    YocoSample *samples = trainer->samples =
        yoco_allocate(source->count + targets, sizeof(YocoSample), error);
    if (!samples)
        return false;
    for (size_t i = 0, taken = 0; i < source->count;
         i++) { // evenly spread, as folders are often sorted
        bool take = (uint64_t)(i + 1) * held_out / source->count > taken;
        samples[take ? kept + taken : i - taken] = source->samples[i];
        taken += take;
    }
    for (size_t i = 0; i < targets; i++)
        samples[source->count + i] =
            (YocoSample){.path = input->targets->items[i], .sun = recipe->target_sun};

    trainer->validation = input->validation ? *input->validation : *source;
    if (held_out) {
        trainer->validation.samples = samples + kept;
        trainer->validation.count = held_out;
    }
    const YocoDescription *description = &trainer->model->description;
    int sand = yoco_class_find(&description->classes, "sand");
    YocoAugmenter augmenter = {recipe->augmentation, recipe->size,
                               description->fit != YOCO_FIT_NATIVE, description->sun_on_left};
    trainer->source = (YocoLoader){samples,
                                   kept,
                                   (uint64_t)recipe->seed,
                                   augmenter,
                                   yoco_reading(description, source->ignores_exif),
                                   description->normalisation,
                                   .has_sand = sand >= 0,
                                   .sand_class = sand};
    trainer->target = trainer->source;
    trainer->target.samples = samples + source->count;
    trainer->target.count = targets;
    trainer->target.seed = ~trainer->source.seed;
    return true;
}

static bool count_steps(YocoTrainer *trainer, bool pretrained, YocoError *error) {
    enum { PERIODS_OF_A_STEP_BUDGET = 10 };
    const YocoRecipe *recipe = &trainer->recipe;
    if (recipe->batch % recipe->accumulate || recipe->accumulate % trainer->workers.count)
        return YOCO_FAIL(error, "a batch of %d does not divide into %d parts for %d workers",
                         recipe->batch, recipe->accumulate, trainer->workers.count);
    trainer->steps_an_epoch = (int)YOCO_DIVIDE_UP(trainer->source.count, (size_t)recipe->batch);
    if (recipe->epochs > (1 << 24) / trainer->steps_an_epoch || recipe->steps > 1 << 24)
        return YOCO_FAIL(error, "a run is limited to %d steps", 1 << 24);
    trainer->total_steps =
        recipe->epochs ? recipe->epochs * trainer->steps_an_epoch : recipe->steps;
    trainer->steps_a_period =
        recipe->epochs ? trainer->steps_an_epoch
                       : YOCO_MAX(YOCO_DIVIDE_UP(recipe->steps, PERIODS_OF_A_STEP_BUDGET), 10);
    if (pretrained && recipe->schedule == YOCO_SCHEDULE_PAPER)
        trainer->frozen_steps =
            recipe->epochs ? recipe->epochs / 2 * trainer->steps_an_epoch : recipe->steps / 2;
    return true;
}

// Validation and guessing run while the training plan is held. A model that sees images at their
// own resolution has a plan for each level of its pyramid, in tiles of up to 1024 px.
static bool add_validation_bytes(const YocoTrainer *trainer, double *bytes, YocoError *error) {
    const YocoModel *model = trainer->model;
    bool native = model->description.fit == YOCO_FIT_NATIVE;
    bool guesses = trainer->target.count && trainer->recipe.self_training > 0;
    int side = native && guesses ? 1024 : trainer->recipe.size;
    for (size_t i = 0; native && i < trainer->validation.count; i++) {
        const YocoSample *sample = &trainer->validation.samples[i];
        side = YOCO_MAX(side, YOCO_MIN(YOCO_MAX(sample->width, sample->height), 1024));
    }
    side = YOCO_ROUND_UP(side, YOCO_SIZE_STEP);
    YocoPlanRequest request = {1, side, side, .outputs = model->outputs,
                               .output_count = model->description.head_count};
    double plan;
    if (!yoco_plan_measure(&model->graph, &trainer->cpu, &request, &plan, error))
        return false;
    *bytes += (native ? 3 : 1) * plan;
    return true;
}

// Weights, gradient, two moments and an average, and as much again while a checkpoint is written.
static bool bytes_needed(const YocoTrainer *trainer, int parts, double *bytes, YocoError *error) {
    YocoNode *outputs[1 + 2 * YOCO_DISCRIMINATORS];
    int images = trainer->recipe.batch / parts * (trainer->target.count ? 2 : 1);
    YocoPlanRequest request = yoco_trainer_request(trainer, images, outputs);
    if (!yoco_plan_measure(&trainer->model->graph, &trainer->cpu, &request, bytes, error))
        return false;
    *bytes += 9.0 * sizeof(float) * (double)trainer->model->graph.value_count;
    *bytes += 64e6; // the program, the labels and the images being decoded
    return add_validation_bytes(trainer, bytes, error);
}

static bool check_memory(const YocoTrainer *trainer, YocoError *error) {
    const YocoRecipe *recipe = &trainer->recipe;
    double available = (double)yoco_memory_size(yoco_pool_threads(trainer->cpu.pool)), bytes;
    bool measured = bytes_needed(trainer, recipe->accumulate, &bytes, error);
    if (measured && bytes <= available)
        return true;
    if (measured)
        yoco_error_set(error, "it needs %.2f GB of memory and there are %.2f", bytes / 1e9,
                       available / 1e9);
    YocoError cause = *error;
    for (int parts = 2 * recipe->accumulate; parts <= recipe->batch; parts += recipe->accumulate)
        if (recipe->batch % parts == 0 && bytes_needed(trainer, parts, &bytes, error) &&
            bytes <= available)
            return YOCO_FAIL(
                error, "--batch %d is too large: %s; --accumulate %d or --batch %d would fit",
                recipe->batch, cause.message, parts, recipe->batch / parts * recipe->accumulate);
    return YOCO_FAIL(error, "not even one image at a time fits: %s; try a smaller --size or --arch",
                     cause.message);
}

static bool set_up(YocoTrainer *trainer, const YocoTrainingInput *input, YocoError *error) {
    const YocoRecipe *recipe = &trainer->recipe;
    YocoGraph *graph = &trainer->model->graph;
    if (!divide_data(trainer, input, error) || !count_steps(trainer, input->pretrained, error))
        return false;
    int part = recipe->batch / recipe->accumulate;
    trainer->examples = yoco_allocate(2 * (size_t)part, sizeof(YocoExample), error);

    if (!trainer->examples)
        return false;
    trainer->truth =
        (YocoTruth){recipe->loss, &trainer->model->description,          trainer->examples,
                    part,         .guess_weight = recipe->self_training, .quality = 1};
    trainer->objective =
        yoco_objective(trainer->model, &trainer->truth,
                       trainer->target.count ? recipe->lambdas : NULL, DISCRIMINATOR_DROPOUT);
    if (!yoco_graph_check(graph, error) || !check_memory(trainer, error))
        return false;
    yoco_initialise(graph, trainer->model->parameter_count, (uint64_t)recipe->seed,
                    trainer->cpu.pool);

    // The baseline adds 5e-4 w^2 to its loss.
    YocoAdamSettings adam = {.l2 = 2 * 5e-4, .epsilon = 1e-7};
    if (recipe->schedule == YOCO_SCHEDULE_COSINE)
        adam = (YocoAdamSettings){
            .beta2 = 0.99, .weight_decay = 0.05, .average_steps = 1 + trainer->total_steps / 20.0};
    trainer->optimiser = yoco_optimiser_create(graph, adam, error);
    return trainer->optimiser != NULL;
}

YocoTrainer *yoco_trainer_create(YocoModel *model, const YocoRecipe *recipe,
                                 const YocoTrainingInput *input, const YocoCpu *cpu,
                                 YocoError *error) {
    YocoTrainer *trainer = yoco_allocate(1, sizeof *trainer, error);
    if (!trainer)
        return NULL;
    *trainer =
        (YocoTrainer){*recipe, *cpu, input->workers ? *input->workers : (YocoWorkers){.count = 1},
                      .model = model};
    if (set_up(trainer, input, error))
        return trainer;
    yoco_trainer_free(trainer);
    return NULL;
}

void yoco_trainer_free(YocoTrainer *trainer) {
    if (!trainer)
        return;
    for (int i = 0;
         trainer->examples && i < 2 * (trainer->recipe.batch / trainer->recipe.accumulate); i++)
        free(trainer->examples[i].labels);
    free(trainer->examples);
    free(trainer->samples);

    free(trainer->history.periods);
    free(trainer->guesses.rows);
    free(trainer->guesses.labels);
    yoco_plan_free(trainer->plan);
    yoco_optimiser_free(trainer->optimiser);
    free(trainer);
}
