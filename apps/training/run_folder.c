#include "apps/training/run_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "apps/command.h"
#include "apps/files/output_names.h"
#include "apps/page/page.h"

RunFolder run_folder_at(const char *path) {
    return (RunFolder){path_in(path, "last.safetensors"), path_in(path, "best.safetensors"),
                       path_in(path, "settings.json"),    path_in(path, "results.csv"),
                       path_in(path, "report.html"),      -1};
}

// The system drops the lock when the process ends, however it ends, so none is ever left stale.
RunFolder run_folder_claim(const char *path, bool resume) {
    YocoError error;
    free(page_path(path, "train")); // refuses another command's report, even with --resume
    RunFolder folder = run_folder_at(path);
    require(yoco_folder_create(path, &error), &error);
    char *lock_path = path_in(path, ".lock");
    folder.lock = open(lock_path, O_RDWR | O_CREAT, 0666);
    if (folder.lock < 0)
        fail("%s: cannot write there: %s", path, strerror(errno));
    free(lock_path);
    if (fcntl(folder.lock, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET}) != 0)
        fail("%s: cannot lock it: %s", path,
             errno == EACCES || errno == EAGAIN ? "another run is using this folder"
                                                : strerror(errno));
    const char *const files[] = {folder.checkpoint, folder.best, folder.settings, folder.results,
                                 folder.report};
    for (size_t i = 0; !resume && i < YOCO_COUNT(files); i++)
        if (yoco_path_exists(files[i]))
            fail("%s already holds a run (%s): add --resume to go on with it, or choose another "
                 "--out",
                 path, yoco_path_name(files[i]));
    if (resume && !yoco_path_exists(folder.checkpoint) && yoco_path_exists(folder.best))
        fail("%s is missing, and starting again would overwrite %s", folder.checkpoint,
             folder.best);
    if (holds_other_file(folder.results, "step,epoch,"))
        fail("%s is not from yoco train, and would be lost: choose another --out", folder.results);
    return folder;
}

void run_folder_close(RunFolder *folder) {
    if (folder->lock >= 0)
        close(folder->lock);
    free(folder->checkpoint);
    free(folder->best);
    free(folder->settings);
    free(folder->results);
    free(folder->report);
}

// ---- Settings ----

// Of all of a file up to 64 MB, and of evenly spaced blocks of a larger one, such as a mosaic. One
// that cannot be read fails later, by name.
static uint64_t file_digest(const char *path) {
    enum { BLOCK = 1 << 15, MOST_BLOCKS = 1 << 11 };
    uint8_t block[BLOCK];
    int file = open(path, O_RDONLY);
    if (file < 0)
        return 0;
    off_t size = lseek(file, 0, SEEK_END), stride = YOCO_MAX(BLOCK, size / MOST_BLOCKS);
    uint64_t digest = (uint64_t)size;
    for (off_t offset = 0; offset < size; offset += stride) {
        ssize_t got = pread(file, block, sizeof block, offset);
        if (got <= 0)
            break;
        digest = yoco_hash(digest, block, (size_t)got);
    }
    close(file);
    return digest;
}

static uint64_t with_number(uint64_t digest, double number) {
    uint64_t bits = 0;
    if (!isnan(number))
        memcpy(&bits, &number, sizeof bits);
    return yoco_mix(digest + bits + 1);
}

typedef struct {
    const YocoDataset *dataset;
    const YocoStrings *paths; // if there is no data set
    uint64_t *digests;
} Fingerprinting;

static void digest_image(void *context, size_t index, int worker) {
    (void)worker;
    const Fingerprinting *job = context;
    job->digests[index] =
        file_digest(job->dataset ? job->dataset->samples[index].path : job->paths->items[index]);
}

static void write_fingerprint(YocoBuffer *json, const char *flag, Fingerprinting job,
                              YocoPool *pool) {
    YocoError error;
    size_t count = job.dataset ? job.dataset->count : job.paths ? job.paths->count : 0, boxes = 0;
    job.digests = yoco_allocate(count, sizeof(uint64_t), &error);
    require(job.digests, &error);
    yoco_parallel_for(pool, count, digest_image, &job);
    uint64_t images = 0, labels = 0;
    for (size_t i = 0; i < count; i++)
        images = yoco_mix(images + job.digests[i]);
    free(job.digests);
    yoco_buffer_print(json, count ? ",\n  \"%s\": \"" : ",\n  \"%s\": null", flag);
    if (!count)
        return;
    yoco_buffer_print(json, "%zu images (digest %08" PRIx32 ")", count, (uint32_t)images);
    for (size_t i = 0; job.dataset && i < job.dataset->classes.count; i++)
        labels =
            yoco_hash(labels, job.dataset->classes.items[i], strlen(job.dataset->classes.items[i]));
    for (size_t i = 0; job.dataset && i < count; i++) {
        const YocoSample *sample = &job.dataset->samples[i];
        labels = with_number(labels, sample->sun);
        boxes += sample->label_count;
        for (size_t k = 0; k < sample->label_count; k++) {
            const YocoLabel *label = &sample->labels[k];
            const double numbers[] = {label->box.x,      label->box.y,       label->box.width,
                                      label->box.height, label->class_index, label->is_crowd};
            for (size_t j = 0; j < YOCO_COUNT(numbers); j++)
                labels = with_number(labels, numbers[j]);
        }
    }
    if (job.dataset)
        yoco_buffer_print(json, " with %zu boxes (digest %08" PRIx32 ")", boxes, (uint32_t)labels);
    yoco_buffer_print(json, "\"");
}

YocoBuffer run_settings(const YocoRecipe *recipe, const YocoTrainingInput *input, const char *init,
                        YocoPool *pool) {
    YocoBuffer json = {0};
    yoco_buffer_print(&json, "{\n");
    yoco_recipe_write(recipe, &json);
    write_fingerprint(&json, "source", (Fingerprinting){.dataset = input->source}, pool);
    write_fingerprint(&json, "val", (Fingerprinting){.dataset = input->validation}, pool);
    write_fingerprint(&json, "target", (Fingerprinting){.paths = input->targets}, pool);
    if (init)
        yoco_buffer_print(&json, ",\n  \"init\": \"a file (digest %08" PRIx32 ")\"",
                          (uint32_t)file_digest(init));
    else
        yoco_buffer_print(&json, ",\n  \"init\": null");
    return json;
}

// ---- Results ----

void run_folder_write_results(const RunFolder *folder, const YocoTrainer *trainer) {
    YocoBuffer csv = {0};
    yoco_buffer_print(
        &csv,
        "step,epoch,rate,detection_loss,image_loss,instance1_loss,instance2_loss,instance3_loss,"
        "image_accuracy,instance1_accuracy,instance2_accuracy,instance3_accuracy,val_loss,val_AP50,"
        "val_AP\n");
    for (size_t i = 0; i < trainer->history.count; i++) {
        const YocoPeriod *period = &trainer->history.periods[i];
        yoco_buffer_print(&csv, "%.0f,%.5g,%.4g,%.6g", period->step,
                          (double)period->step / trainer->steps_an_epoch, period->rate,
                          period->losses.detection);
        for (int column = 0; column < 2 * YOCO_DISCRIMINATORS; column++) {
            int d = column % YOCO_DISCRIMINATORS;
            yoco_buffer_print(&csv, d < trainer->objective.discriminator_count ? ",%.4f" : ",",
                              column == d ? period->losses.domain[d] : period->losses.accuracy[d]);
        }
        yoco_buffer_print(&csv, ",%.6g,%.4f,%.4f\n", period->validation_loss, period->ap50,
                          period->ap);
    }
    write_result(folder->results, &csv);
}
