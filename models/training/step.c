// One step of training, and the schedule that it follows.
#include "models/training/trainer.h"

#include <math.h>
#include <string.h>

// In periods without a new best validation loss, as in the paper's baseline.
enum { DECAY_PATIENCE = 3, STOP_PATIENCE = 10 };
static const double WARM_UP = 0.03;

// ---- The schedule ----

// Only the periods after the frozen stage count.
static YocoPlateau plateau(const YocoTrainer *trainer) {
    YocoPlateau state = {0};
    for (size_t i = 0; i < trainer->history.count; i++)
        if (trainer->history.periods[i].step > trainer->frozen_steps)
            yoco_plateau_update(&state, trainer->history.periods[i].validation_loss,
                                DECAY_PATIENCE);
    return state;
}

static double progress(const YocoTrainer *trainer) {
    return (trainer->history.step + 0.5) / trainer->total_steps;
}

// The paper's second stage has a tenth of the rate. From scratch there is no first stage, and the
// rate drops halfway all the same.
double yoco_trainer_rate(const YocoTrainer *trainer) {
    const YocoRecipe *recipe = &trainer->recipe;
    if (recipe->schedule == YOCO_SCHEDULE_COSINE)
        return recipe->rate * yoco_cosine_schedule(progress(trainer), WARM_UP);
    bool second_stage =
        trainer->history.step >=
        (trainer->frozen_steps ? trainer->frozen_steps : (trainer->total_steps + 1) / 2);
    YocoPlateau state = plateau(trainer);
    return recipe->rate * (second_stage ? 0.1 : 1) * yoco_plateau_factor(&state);
}

bool yoco_trainer_is_done(const YocoTrainer *trainer) {
    return trainer->history.step >= trainer->total_steps ||
           (trainer->recipe.schedule == YOCO_SCHEDULE_PAPER &&
            plateau(trainer).since_best >= STOP_PATIENCE);
}

// ---- The two stages ----

// Thaws the parameters from `node` back to and including the `convolutions`-th convolution.
static void thaw_back_from(const YocoNode *node, int convolutions) {
    for (; convolutions > 0 && node->input_count > 0; node = node->inputs[0])
        for (int i = 1; i < node->input_count; i++) {
            YocoParameter *parameter = node->inputs[i]->parameter;
            if (parameter) {
                parameter->frozen = false;
                convolutions -= parameter->decays;
            }
        }
}

YocoPlanRequest yoco_trainer_request(const YocoTrainer *trainer, int images,
                                     YocoNode *outputs[1 + 2 * YOCO_DISCRIMINATORS]) {
    const YocoObjective *objective = &trainer->objective;
    int count = 0;
    outputs[count++] = objective->detection;
    for (int i = 0; i < objective->discriminator_count; i++) {
        outputs[count++] = objective->losses[i];
        outputs[count++] = objective->logits[i];
    }
    return (YocoPlanRequest){images,  trainer->recipe.size, trainer->recipe.size, objective->total,
                             outputs, .output_count = count};
}

// The frozen stage trains each head's last two convolutions, and the discriminators.
static bool plan_stage(YocoTrainer *trainer, YocoError *error) {
    YocoModel *model = trainer->model;
    bool frozen = trainer->history.step < trainer->frozen_steps;
    if (trainer->plan && trainer->plan_is_frozen == frozen)
        return true;
    for (size_t i = 0; i < model->parameter_count; i++)
        model->graph.parameters[i]->frozen = frozen;
    for (int head = 0; head < model->description.head_count; head++)
        thaw_back_from(model->outputs[head], 2);

    YocoNode *outputs[1 + 2 * YOCO_DISCRIMINATORS];
    YocoPlanRequest request = yoco_trainer_request(
        trainer, trainer->truth.count * (trainer->target.count ? 2 : 1), outputs);
    yoco_plan_free(trainer->plan);
    trainer->plan = yoco_plan_create(&model->graph, &trainer->cpu, &request, error);
    trainer->plan_is_frozen = frozen;
    return trainer->plan != NULL;
}

// ---- One part of a batch ----

static float *value_of(const YocoTrainer *trainer, const YocoNode *node) {
    return yoco_plan_node(trainer->plan, node)->value;
}

// Source images first, then as many target images.
static bool load_part(YocoTrainer *trainer, uint64_t first_draw, YocoError *error) {
    int count = trainer->truth.count;
    YocoNode *image = yoco_plan_node(trainer->plan, trainer->model->image);
    if (!yoco_load_batch(&trainer->source, trainer->cpu.pool, first_draw, count, image->value,
                         trainer->examples, error))
        return false;
    if (!trainer->target.count)
        return true;
    for (int i = 0; i < 2 * count; i++)
        value_of(trainer, trainer->objective.domains)[i] = i >= count;
    *value_of(trainer, trainer->objective.reversal) =
        (float)yoco_reversal_schedule(progress(trainer));
    return yoco_load_batch(&trainer->target, trainer->cpu.pool, first_draw, count,
                           image->value + yoco_offset(image->shape, count, 0, 0),
                           trainer->examples + count, error);
}

static void add_losses(const YocoTrainer *trainer, YocoLosses *losses) {
    const YocoObjective *objective = &trainer->objective;
    float share = 1.0f / trainer->recipe.accumulate;
    int count = trainer->truth.count;
    losses->detection += share * *value_of(trainer, objective->detection);
    for (int d = 0; d < objective->discriminator_count; d++) {
        int right = 0;
        for (int i = 0; i < 2 * count; i++)
            right += (value_of(trainer, objective->logits[d])[i] > 0) == (i >= count);
        losses->domain[d] += share * *value_of(trainer, objective->losses[d]);
        losses->accuracy[d] += share * ((float)right / (2 * count));
    }
}

// One bad image can do it, so the message names as many as fit.
static bool fail_at_loss(const YocoTrainer *trainer, YocoError *error) {
    yoco_error_set(error, "step %d: the loss is not a number; try a lower --rate. The batch had %s",
                   trainer->history.step + 1, trainer->examples[0].sample->path);
    for (int i = 1; i < trainer->truth.count; i++) {
        YocoError so_far = *error;
        yoco_error_set(error, "%s, %s", so_far.message,
                       yoco_path_name(trainer->examples[i].sample->path));
    }
    return false;
}

static bool run_part(YocoTrainer *trainer, int part, YocoError *error) {
    uint64_t first_draw = (uint64_t)trainer->history.step * trainer->recipe.batch +
                          (uint64_t)part * trainer->truth.count;
    double start = yoco_seconds();
    if (!load_part(trainer, first_draw, error))
        return false;
    trainer->loading_seconds += yoco_seconds() - start;

    YocoPlan *plan = trainer->plan;
    plan->run.key = yoco_random((uint64_t)trainer->recipe.seed, first_draw, 2).state;
    plan->run.keeps_statistics = part > 0; // so that it does not matter which worker has a part
    yoco_forward(plan);
    if (!isfinite(plan->loss->value[0]))
        return fail_at_loss(trainer, error);
    yoco_backward(plan);
    add_losses(trainer, &trainer->latest);
    return true;
}

// ---- The step ----

// Worker 0 has the first part, and so the running statistics: the others add zeros to them.
static bool sum_over_workers(YocoTrainer *trainer, YocoError *error) {
    const YocoWorkers *workers = &trainer->workers;
    const YocoGraph *graph = &trainer->model->graph;
    for (size_t i = 0; i < graph->parameter_count; i++) {
        YocoParameter *parameter = graph->parameters[i];
        size_t count = yoco_element_count(parameter->shape);
        if (parameter->is_statistic && workers->rank > 0)
            memset(parameter->values, 0, count * sizeof(float));
        float *shared = parameter->is_statistic ? parameter->values : parameter->gradient;
        if (shared && !workers->sum(workers->context, shared, count, error))
            return false;
    }
    return workers->sum(workers->context, (float *)&trainer->latest,
                        sizeof(YocoLosses) / sizeof(float), error);
}

bool yoco_trainer_step(YocoTrainer *trainer, YocoError *error) {
    YocoHistory *history = &trainer->history;
    if (!plan_stage(trainer, error))
        return false;
    if (!trainer->guesses.count && yoco_trainer_guesses_are_due(trainer) &&
        !yoco_trainer_guess(trainer, error))
        return false;
    trainer->latest = (YocoLosses){0};
    for (int part = trainer->workers.rank; part < trainer->recipe.accumulate;
         part += trainer->workers.count)
        if (!run_part(trainer, part, error))
            return false;
    if (trainer->workers.count > 1 && !sum_over_workers(trainer, error))
        return false;

    double start = yoco_seconds();
    if (history->step > 0 && history->step == trainer->frozen_steps)
        yoco_optimiser_restart(trainer->optimiser);
    yoco_optimiser_step(trainer->optimiser, &trainer->cpu, yoco_trainer_rate(trainer),
                        trainer->recipe.accumulate);
    trainer->optimiser_seconds += yoco_seconds() - start;

    history->rate = (float)yoco_trainer_rate(trainer);
    history->sums.detection += trainer->latest.detection;
    for (int d = 0; d < YOCO_DISCRIMINATORS; d++) {
        history->sums.domain[d] += trainer->latest.domain[d];
        history->sums.accuracy[d] += trainer->latest.accuracy[d];
    }
    history->step++;
    return true;
}
