#include "apps/training/loop.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "apps/command.h"
#include "apps/report/training.h"
#include "apps/terminal/profile.h"
#include "apps/terminal/progress.h"
#include "ops/numbers/random.h"

static volatile sig_atomic_t interrupted;

static void note_interruption(int number) {
    (void)number;
    interrupted = 1;
}

// Signals that follow the first are ignored too: `timeout` and job schedulers often send two.
static void catch_interruptions(void) {
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESTART}, hang_up;
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) // as by nohup
        sigaction(SIGHUP, &action, NULL);
}

static bool anyone_votes(const YocoWorkers *workers, bool vote) {
    YocoError error;
    float votes = vote;
    require(workers->count == 1 || workers->sum(workers->context, &votes, 1, &error), &error);
    return votes > 0;
}

// Each worker reads the data and the checkpoint for itself. One that saw other files would add
// gradients of other weights, and nothing else would show it.
static void require_agreement(const TrainingLoop *loop) {
    YocoError error;
    const YocoWorkers *workers = &loop->trainer->workers;
    if (workers->count == 1)
        return;
    uint64_t digest = yoco_hash(0, loop->settings, strlen(loop->settings));
    float own[] = {(float)(digest >> 40), (float)loop->trainer->history.step}; // 24 bits are exact
    float leader[] = {workers->rank ? 0 : own[0], workers->rank ? 0 : own[1]};
    require(workers->sum(workers->context, leader, YOCO_COUNT(leader), &error), &error);
    if (anyone_votes(workers, own[0] != leader[0]))
        fail("the ranks differ in their data or settings: all must see the same files");
    if (anyone_votes(workers, own[1] != leader[1]))
        fail("the ranks differ in what they read from %s: --out must be a folder that all share",
             loop->folder->checkpoint);
}

// Such as "loss 2.1, domains 0.69 (50%) 0.61 (66%)": each discriminator's loss and accuracy.
static void describe_losses(const YocoTrainer *trainer, const YocoLosses *losses, char *text,
                            size_t size) {
    int length = snprintf(text, size, "loss %.3g", losses->detection);
    for (int d = 0; d < trainer->objective.discriminator_count; d++)
        length += snprintf(text + length, size - (size_t)length, "%s %.2g (%.0f%%)",
                           d ? "" : ", domains", losses->domain[d], 100 * losses->accuracy[d]);
}

// Exits unless `ok`, and says where that leaves the user.
static void require_in_run(const TrainingLoop *loop, bool ok, const YocoError *error) {
    if (ok)
        return;
    if (!yoco_path_exists(loop->folder->checkpoint))
        fail("%s", error->message);
    say("%s", error->message);
    fail("the last good checkpoint is kept in %s", loop->folder->checkpoint);
}

static void save_checkpoint(const TrainingLoop *loop) {
    YocoError error;
    require_in_run(loop,
                   yoco_trainer_save_checkpoint(loop->trainer, loop->settings,
                                                loop->folder->checkpoint, &error),
                   &error);
}

// A step checks the loss before it moves the weights, so only validation sees the last move.
static bool end_period(YocoTrainer *trainer, YocoError *error) {
    const YocoHistory *history = &trainer->history;
    return yoco_trainer_end_period(trainer, error) &&
           (isfinite(history->periods[history->count - 1].validation_loss) ||
            YOCO_FAIL(error, "step %d: the validation loss is not a number; try a lower --rate",
                      history->step));
}

// These files come before the checkpoint that records the period. If the run dies in between, the
// resumed run repeats the period and writes the same bytes again.
static void publish_period(const TrainingLoop *loop) {
    YocoError error;
    YocoTrainer *trainer = loop->trainer;
    const YocoPeriod *period = &trainer->history.periods[trainer->history.count - 1];
    if (period == yoco_best_period(&trainer->history))
        require_in_run(loop, yoco_trainer_save_model(trainer, loop->folder->best, &error), &error);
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
    require_agreement(loop);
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
        require_in_run(loop, ok && (!period_is_over || end_period(trainer, &error)), &error);
        stops = anyone_votes(&trainer->workers, interrupted); // all must stop after the same step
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
    if (leads) // also when resuming a finished run, which may have been killed just here
        write_training_report(loop->folder->report, trainer);
    if (leads && loop->profiles)
        print_profile(trainer, &profile, yoco_seconds() - progress.started);
    free(profile.rows);
    return yoco_trainer_is_done(trainer);
}
