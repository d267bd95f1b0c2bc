#include "apps/training/loop.h"

#include <signal.h>
#include <stdio.h>

#include "apps/command.h"
#include "apps/profile.h"
#include "apps/progress.h"

static volatile sig_atomic_t interrupted;

static void note_interruption(int number) {
    (void)number;
    interrupted = 1;
}

// Signals that follow the first are ignored too: `timeout` and job schedulers often send two.
static void catch_interruptions(void) {
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

// Workers must all stop after the same step.
static bool anyone_interrupted(const YocoWorkers *workers) {
    YocoError error;
    float votes = (float)interrupted;
    require(workers->count == 1 || workers->sum(workers->context, &votes, 1, &error), &error);
    return votes > 0;
}

static void describe_losses(const YocoTrainer *trainer, const YocoLosses *losses, char *text,
                            size_t size) {
    int length = snprintf(text, size, "loss %.3g", losses->detection);
    for (int d = 0; d < trainer->objective.discriminator_count; d++)
        length += snprintf(text + length, size - (size_t)length, "%s %.2g (%.0f%%)",
                           d ? "" : ", domains", losses->domain[d], 100 * losses->accuracy[d]);
}

static void save_checkpoint(const TrainingLoop *loop) {
    YocoError error;
    require(yoco_trainer_save_checkpoint(loop->trainer, loop->settings, loop->folder->checkpoint,
                                         &error),
            &error);
}

// These files come before the checkpoint that records the period. If the run dies in between, the
// resumed run repeats the period and writes the same bytes again.
static void publish_period(const TrainingLoop *loop) {
    YocoError error;
    YocoTrainer *trainer = loop->trainer;
    const YocoPeriod *period = &trainer->history.periods[trainer->history.count - 1];
    if (period == yoco_best_period(&trainer->history))
        require(yoco_trainer_save_model(trainer, loop->folder->best, &error), &error);
    run_folder_write_results(loop->folder, trainer);
    char losses[160];
    describe_losses(trainer, &period->losses, losses, sizeof losses);
    say("step %.0f of %d: %s; validation loss %.3g, AP50 %.1f, AP %.1f", period->step,
        trainer->total_steps, losses, period->validation_loss, 100 * period->ap50,
        100 * period->ap);
}

static void print_profile(const YocoTrainer *trainer, Profile *profile, double seconds) {
    profile_add(profile, "loading and augmentation", trainer->loading_seconds);
    profile_add(profile, "optimiser", trainer->optimiser_seconds);
    if (trainer->plan)
        profile_add_plan(profile, trainer->plan);
    profile_print(profile, seconds);
}

bool run_training_loop(const TrainingLoop *loop) {
    const double least_seconds_between_epoch_checkpoints = 5;
    YocoError error;
    YocoTrainer *trainer = loop->trainer;
    const YocoHistory *history = &trainer->history;
    bool leads = trainer->workers.rank == 0, stops = false;
    catch_interruptions();
    if (leads && history->step == 0)
        save_checkpoint(loop); // a full disk shows now, and --resume has the settings to compare
    Progress progress =
        progress_begin("steps", (size_t)history->step, (size_t)trainer->total_steps);
    Profile profile = {0};

    for (double saved = yoco_seconds(); !stops && !yoco_trainer_is_done(trainer);) {
        if (history->step == trainer->frozen_steps && trainer->plan) // that plan is about to go
            profile_add_plan(&profile, trainer->plan);
        bool ok = yoco_trainer_step(trainer, &error),
             period_is_over = yoco_trainer_period_is_over(trainer);
        double stepped = yoco_seconds();
        if (!ok || period_is_over)
            progress_clear(&progress);
        require(ok && (!period_is_over || yoco_trainer_end_period(trainer, &error)), &error);
        stops = anyone_interrupted(&trainer->workers);
        if (!leads)
            continue;
        if (period_is_over)
            publish_period(loop);
        double wait =
            history->step % trainer->steps_an_epoch
                ? loop->checkpoint_seconds
                : YOCO_MIN(loop->checkpoint_seconds, least_seconds_between_epoch_checkpoints);
        if (stops || period_is_over || yoco_seconds() - saved >= wait) {
            save_checkpoint(loop);
            saved = yoco_seconds();
        }
        profile_add(&profile, "validation and checkpoints", yoco_seconds() - stepped);
        char losses[160];
        describe_losses(trainer, &trainer->latest, losses, sizeof losses);
        progress_update(&progress, (size_t)history->step, losses);
    }
    progress_clear(&progress);
    if (leads && loop->profiles)
        print_profile(trainer, &profile, yoco_seconds() - progress.started);
    free(profile.rows);
    return yoco_trainer_is_done(trainer);
}
