// The second half of scoring. Walk down a class's detections from all images, best first, counting
// hits and false alarms. Average precision is the mean, over 101 levels of recall, of the best
// precision at that recall or beyond. Average recall is the share of objects that were hit.
#include "data/metrics/score.h"

#include <math.h>
#include <string.h>

#include "data/metrics/match.h"

typedef struct {
    int64_t id;
    size_t sample, first_outcome;
    bool capped;
} Image;

typedef struct {
    size_t objects[YOCO_RANGES];
    size_t first_outcome, outcome_count;
    size_t last_image, objects_there; // for finding the most objects in one image
} Class;

typedef struct {
    const YocoDataset *dataset;
    const YocoDetections *detections;
    YocoScores *scores;
    Image *images; // by id
    Class *classes;
    YocoOutcome *by_image, *by_class;
    size_t outcome_count, most_labels;
    YocoObject *objects; // [threads, most_labels]
} Scoring;

// One range of area at one IoU threshold.
typedef struct {
    double precision[YOCO_RECALL_POINTS];
    size_t hits, false_alarms, hits_of_1, hits_of_10;
    int level; // the highest level of recall so far
} Curve;

const char *yoco_figure_name(YocoFigure figure) {
    static const char *const names[] = {"AP",  "AP50", "AP75", "APs", "APm", "APl",
                                        "AR1", "AR10", "AR",   "ARs", "ARm", "ARl"};
    return names[figure];
}

// Precision peaks at hits, so only they need recording.
static void add_hit(Curve *curve, int rank, size_t objects) {
    curve->hits++;
    curve->hits_of_1 += rank < 1;
    curve->hits_of_10 += rank < 10;
    double recall = (double)curve->hits / (double)objects;
    double precision = (double)curve->hits / (double)(curve->hits + curve->false_alarms);
    while (curve->level < YOCO_RECALL_POINTS - 1 && (curve->level + 1) * 0.01 <= recall)
        curve->level++;
    curve->precision[curve->level] = YOCO_MAX(curve->precision[curve->level], precision);
}

static double average_precision(Curve *curve) {
    double best = 0, sum = 0;
    for (int level = YOCO_RECALL_POINTS - 1; level >= 0; level--) {
        best = curve->precision[level] = YOCO_MAX(curve->precision[level], best);
        sum += best;
    }
    return sum / YOCO_RECALL_POINTS;
}

static void score_range(const YocoOutcome *outcomes, size_t count, int range, size_t objects,
                        YocoClassScores *scores) {
    Curve curves[YOCO_THRESHOLDS] = {0};
    for (const YocoOutcome *outcome = outcomes; objects && outcome < outcomes + count; outcome++)
        for (int threshold = 0; threshold < YOCO_THRESHOLDS; threshold++) {
            int bit = range * YOCO_THRESHOLDS + threshold;
            curves[threshold].false_alarms += outcome->false_alarms >> bit & 1;
            if (outcome->hits >> bit & 1)
                add_hit(&curves[threshold], outcome->rank, objects);
        }
    double *figures = scores->figures;
    double unit = objects ? 1 : NAN; // with nothing to find, each figure is NaN
    double chances = objects ? (double)objects * YOCO_THRESHOLDS : NAN;
    double precision = 0, hits = 0, hits_of_1 = 0, hits_of_10 = 0;
    for (Curve *curve = curves; curve < curves + YOCO_THRESHOLDS; curve++) {
        precision += average_precision(curve);
        hits += (double)curve->hits;
        hits_of_1 += (double)curve->hits_of_1;
        hits_of_10 += (double)curve->hits_of_10;
    }
    figures[range ? YOCO_AP_SMALL + range - 1 : YOCO_AP] = unit * precision / YOCO_THRESHOLDS;
    figures[YOCO_AR + range] = hits / chances;
    if (range > 0)
        return;
    figures[YOCO_AP50] = unit * average_precision(&curves[0]);
    figures[YOCO_AP75] = unit * average_precision(&curves[5]);
    figures[YOCO_AR1] = hits_of_1 / chances;
    figures[YOCO_AR10] = hits_of_10 / chances;
    for (int level = 0; level < YOCO_RECALL_POINTS; level++)
        scores->precision[level] = unit * curves[0].precision[level];
    scores->objects = objects;
}

static void score_class(void *context, size_t index, int worker) {
    (void)worker;
    const Scoring *scoring = context;
    const Class *class = &scoring->classes[index];
    YocoOutcome *outcomes = scoring->by_class + class->first_outcome;
    qsort(outcomes, class->outcome_count, sizeof *outcomes, yoco_outcome_compare);
    for (int range = 0; range < YOCO_RANGES; range++)
        score_range(outcomes, class->outcome_count, range, class->objects[range],
                    &scoring->scores->classes[index]);
}

static void match_image(void *context, size_t index, int worker) {
    const Scoring *scoring = context;
    Image *image = &scoring->images[index];
    image->capped = yoco_match_image(
        &scoring->dataset->samples[image->sample], &scoring->detections[image->sample],
        (int)scoring->dataset->classes.count, scoring->scores->protocol, image->first_outcome,
        scoring->objects + worker * scoring->most_labels, scoring->by_image + image->first_outcome);
}

static int compare_images(const void *first, const void *second) {
    const Image *a = first, *b = second;
    return a->id != b->id ? YOCO_COMPARE(a->id, b->id) : YOCO_COMPARE(a->sample, b->sample);
}

static void order_images(Scoring *scoring) {
    const YocoDataset *dataset = scoring->dataset;
    for (size_t i = 0; i < dataset->count; i++)
        scoring->images[i] = (Image){dataset->samples[i].id, .sample = i};
    qsort(scoring->images, dataset->count, sizeof(Image), compare_images);
    for (size_t i = 0, first = 0; i < dataset->count; i++) {
        scoring->images[i].first_outcome = first;
        first += scoring->detections[scoring->images[i].sample].count;
    }
}

static void count_objects(Scoring *scoring, size_t image) {
    const YocoSample *sample = &scoring->dataset->samples[image];
    YocoScores *scores = scoring->scores;
    for (size_t i = 0; i < sample->label_count; i++) {
        const YocoLabel *label = &sample->labels[i];
        Class *class = &scoring->classes[label->class_index];
        unsigned ranges =
            label->is_crowd ? 0 : yoco_area_ranges(label->area, scores->protocol.min_size);
        for (int range = 0; range < YOCO_RANGES; range++)
            class->objects[range] += ranges >> range & 1;
        class->objects_there =
            (class->last_image == image ? class->objects_there : 0) + (ranges & 1);
        class->last_image = image;
        scores->most_objects = YOCO_MAX(scores->most_objects, class->objects_there);
    }
}

// A counting sort.
static void group_by_class(Scoring *scoring) {
    const YocoOutcome *outcomes = scoring->by_image;
    for (size_t i = 0; i < scoring->outcome_count; i++)
        if (outcomes[i].class_index >= 0)
            scoring->classes[outcomes[i].class_index].outcome_count++;
    for (size_t i = 0, first = 0; i < scoring->dataset->classes.count; i++) {
        scoring->classes[i].first_outcome = first;
        first += scoring->classes[i].outcome_count;
        scoring->classes[i].outcome_count = 0;
    }
    for (size_t i = 0; i < scoring->outcome_count; i++)
        if (outcomes[i].class_index >= 0) {
            Class *class = &scoring->classes[outcomes[i].class_index];
            scoring->by_class[class->first_outcome + class->outcome_count++] = outcomes[i];
        }
}

static void average_classes(YocoScores *scores, size_t class_count) {
    YocoClassScores *all = &scores->all;
    double counts[YOCO_FIGURE_COUNT] = {0};
    for (const YocoClassScores *one = scores->classes; one < scores->classes + class_count; one++) {
        for (int figure = 0; figure < YOCO_FIGURE_COUNT; figure++)
            if (!isnan(one->figures[figure])) {
                all->figures[figure] += one->figures[figure];
                counts[figure]++;
            }
        for (int level = 0; one->objects && level < YOCO_RECALL_POINTS; level++)
            all->precision[level] += one->precision[level];
        all->objects += one->objects;
    }
    for (int figure = 0; figure < YOCO_FIGURE_COUNT; figure++)
        all->figures[figure] = counts[figure] > 0 ? all->figures[figure] / counts[figure] : NAN;
    for (int level = 0; level < YOCO_RECALL_POINTS; level++)
        all->precision[level] = all->objects ? all->precision[level] / counts[YOCO_AP] : NAN;
}

static void run(Scoring *scoring, YocoPool *pool) {
    const YocoDataset *dataset = scoring->dataset;
    order_images(scoring);
    yoco_parallel_for(pool, dataset->count, match_image, scoring);
    for (size_t i = 0; i < dataset->count; i++) {
        count_objects(scoring, i);
        scoring->scores->capped_images += scoring->images[i].capped;
    }
    group_by_class(scoring);
    yoco_parallel_for(pool, dataset->classes.count, score_class, scoring);
    average_classes(scoring->scores, dataset->classes.count);
}

bool yoco_score(const YocoDataset *dataset, const YocoDetections *detections, YocoProtocol protocol,
                YocoPool *pool, YocoScores *scores, YocoError *error) {
    if (protocol.max_detections <= 0)
        protocol.max_detections = YOCO_DEFAULT_MAX_DETECTIONS;
    *scores = (YocoScores){.protocol = protocol};
    Scoring scoring = {dataset, detections, .scores = scores};
    for (size_t i = 0; i < dataset->count; i++) {
        scoring.outcome_count += detections[i].count;
        scoring.most_labels = YOCO_MAX(scoring.most_labels, dataset->samples[i].label_count);
    }
    size_t threads = (size_t)yoco_pool_threads(pool);
    scores->classes = yoco_allocate(dataset->classes.count, sizeof(YocoClassScores), error);
    scoring.classes = yoco_allocate(dataset->classes.count, sizeof(Class), error);
    scoring.images = yoco_allocate(dataset->count, sizeof(Image), error);
    scoring.by_image = yoco_allocate(scoring.outcome_count, sizeof(YocoOutcome), error);
    scoring.by_class = yoco_allocate(scoring.outcome_count, sizeof(YocoOutcome), error);
    scoring.objects = yoco_allocate(scoring.most_labels, threads * sizeof(YocoObject), error);
    bool ok = scores->classes && scoring.classes && scoring.images && scoring.by_image &&
              scoring.by_class && scoring.objects;
    if (ok)
        run(&scoring, pool);
    else
        yoco_scores_free(scores);
    free(scoring.classes);
    free(scoring.images);
    free(scoring.by_image);
    free(scoring.by_class);
    free(scoring.objects);
    return ok;
}

void yoco_scores_free(YocoScores *scores) {
    free(scores->classes);
    scores->classes = NULL;
}
