#include "models/detection/detector.h"

#include <string.h>

#include "data/results/results.h"
#include "models/detection/suppress.h"
#include "ops/numbers/maths.h"

static const double DEFAULT_OVERLAP = 0.45;
// Detections below this say nothing about the sun; with this much evidence, the search is over.
static const double EVIDENCE_CONFIDENCE = 0.2, ENOUGH_EVIDENCE = 2;
// A box near the limit between two levels, or two tiles, is taken from both and then suppressed.
static const double SLACK = 0.2;
enum { DEFAULT_TILE = 1024 };

// One sweep over a window, with the light from one side.
typedef struct {
    YocoDetector *detector;
    YocoWindow window;
    int turns;
    double confidence;
    double largest; // the longest side, in a level's own pixels, that is left to that level
} Search;

// ---- One tile ----

static YocoView view_of(const Search *search, const YocoTile *tile) {
    const YocoNetwork *network = search->detector->network;
    const YocoDescription *description = network->description;
    YocoBox region = tile->region, placed = {0, 0, region.width, region.height};
    if (search->turns % 2)
        placed = (YocoBox){0, 0, region.height, region.width};
    bool native = description->fit == YOCO_FIT_NATIVE;
    int width = native ? YOCO_ROUND_UP((int)placed.width, YOCO_SIZE_STEP) : description->width;
    int height = native ? YOCO_ROUND_UP((int)placed.height, YOCO_SIZE_STEP) : description->height;
    if (network->fixed_width) {
        width = network->fixed_width;
        height = network->fixed_height;
    }
    if (description->fit == YOCO_FIT_LETTERBOX)
        return yoco_letterbox((int)region.width, (int)region.height, search->turns, width, height);
    return (YocoView){region,        native ? placed : (YocoBox){0, 0, width, height},
                      search->turns, false,
                      width,         height};
}

// Judged at nine points, so that a stray missing pixel does not hide a crater.
static bool lies_on_data(const YocoPicture *band, YocoBox box) {
    int missing = 0;
    for (int row = 1; row <= 5; row += 2)
        for (int column = 1; column <= 5; column += 2) {
            size_t x = (size_t)fmin(box.x + box.width * column / 6, band->width - 1);
            size_t y = (size_t)fmin(box.y + box.height * row / 6, band->height - 1);
            missing += isnan(band->pixels[(y * band->width + x) * band->channels]) != 0;
        }
    return missing <= 3;
}

// A box that reaches an edge shared with another tile may be only a piece of something larger. Any
// box that is this level's to find lies well inside the tile whose core holds its centre.
static bool reaches_seam(const YocoTile *tile, YocoBox box, double margin) {
    YocoBox core = tile->core, region = tile->region;
    double right = region.x + region.width, bottom = region.y + region.height;
    return (core.x > region.x && box.x < region.x + margin) ||
           (core.y > region.y && box.y < region.y + margin) ||
           (core.x + core.width < right && box.x + box.width > right - margin) ||
           (core.y + core.height < bottom && box.y + box.height > bottom - margin);
}

// Whether this tile is the one to report a box, given in the band's pixels.
static bool belongs_to(const Search *search, const YocoTile *tile, YocoBox box) {
    double side = fmax(box.width, box.height), x = box.x + box.width / 2,
           y = box.y + box.height / 2;
    if (search->largest && ((!tile->is_coarsest && side > search->largest * (1 + SLACK)) ||
                            (tile->level > 0 && side < search->largest / 2 * (1 - SLACK))))
        return false;
    if (reaches_seam(tile, box, search->largest * SLACK / 4))
        return false;
    YocoBox core = tile->core;
    double slack = side * SLACK;
    return box.width >= 1 && box.height >= 1 && x > core.x - slack &&
           x < core.x + core.width + slack && y > core.y - slack &&
           y < core.y + core.height + slack && lies_on_data(&tile->band, box);
}

// Adds a detection for each class that is likely enough.
static bool add_prediction(const Search *search, const YocoTile *tile, YocoBox box,
                           const float *raw, YocoError *error) {
    if (!isfinite(box.x + box.y + box.width + box.height))
        return true;
    box = yoco_box_clip(box, tile->band.width, tile->band.height);
    if (!belongs_to(search, tile, box))
        return true;
    double scale = ldexp(1, tile->level), objectness = yoco_sigmoid(raw[YOCO_OBJECTNESS]);
    box = (YocoBox){box.x * scale, (box.y + tile->top) * scale, box.width * scale,
                    box.height * scale};
    box = yoco_box_clip(box, search->window.width, search->window.height);
    YocoDetections *found = &search->detector->found;
    for (size_t c = 0; c < search->detector->network->description->classes.count; c++) {
        double score = objectness * yoco_sigmoid(raw[YOCO_FIRST_CLASS + c]);
        if (score >= search->confidence &&
            !yoco_detections_add(found, (YocoDetection){box, (int)c, score}, error))
            return false;
    }
    return true;
}

static bool suppress_from(YocoDetector *detector, size_t first, YocoError *error) {
    size_t count = detector->found.count - first;
    if (!yoco_reserve(&detector->workspace, &detector->workspace_capacity, 2 * count,
                      sizeof(size_t), error))
        return false;
    double overlap = detector->overlap ? detector->overlap : DEFAULT_OVERLAP;
    if (count)
        detector->found.count = first + yoco_suppress(detector->found.items + first, count, overlap,
                                                      detector->workspace);
    return true;
}

static bool visit_tile(void *context, const YocoTile *tile, YocoError *error) {
    const Search *search = context;
    YocoNetwork *network = search->detector->network;
    const YocoDescription *description = network->description;
    YocoView view = view_of(search, tile);
    float *input = network->prepare(network, view.height, view.width, error);
    if (!input)
        return false;
    yoco_view_render(&view, &tile->band, input);
    yoco_normalise(description->normalisation, input, (size_t)view.width * view.height,
                   description->channels);
    const float *outputs[YOCO_MAX_HEADS];
    network->run(network, outputs);

    size_t first = search->detector->found.count,
           fields = YOCO_FIRST_CLASS + description->classes.count;
    double least_logit = yoco_log(search->confidence / (1 - search->confidence));
    for (int h = 0; h < description->head_count; h++) {
        const YocoHead *head = &description->heads[h];
        const float *raw = outputs[h];
        for (int row = 0; row < view.height / head->stride; row++)
            for (int column = 0; column < view.width / head->stride; column++)
                for (int anchor = 0; anchor < head->anchor_count; anchor++, raw += fields)
                    if (raw[YOCO_OBJECTNESS] >= least_logit &&
                        !add_prediction(search, tile,
                                        yoco_box_from_view(
                                            &view, yoco_decode_box(head, anchor, row, column, raw)),
                                        raw, error))
                        return false;
    }
    return suppress_from(search->detector, first, error);
}

// ---- One window ----

static int tile_side(const YocoDetector *detector) {
    const YocoNetwork *network = detector->network;
    if (network->fixed_width)
        return YOCO_MIN(network->fixed_width, network->fixed_height);
    return detector->tile ? detector->tile : DEFAULT_TILE;
}

// Appends the window's detections to the detector's.
static bool run_search(Search search, const YocoPixelSource *source, YocoError *error) {
    YocoDetector *detector = search.detector;
    const YocoDescription *description = detector->network->description;
    // Shrinking by more than 4 would skip pixels, so a model that shrinks starts from that level.
    int last = 4 * YOCO_MAX(description->width, description->height);
    YocoSweep sweep = {description->channels, last, last, 0, last, last, true, visit_tile, &search};
    if (description->fit == YOCO_FIT_NATIVE) {
        // Training showed it things up to its crops' size, and few above half of that. Tiles
        // overlap by more than the largest box, so each box is whole in the tile that it belongs
        // to.
        int tile = tile_side(detector);
        last = YOCO_MIN(description->width, tile);
        search.largest = fmin(last / 2.0, tile / 3.0);
        // A level much smaller than a crop, all edges and padding, would pass for one object.
        last = YOCO_MIN(last * 4 / 3, tile);
        sweep = (YocoSweep){description->channels,
                            tile,
                            tile,
                            (int)(search.largest * (1 + SLACK)),
                            last,
                            last,
                            false,
                            visit_tile,
                            &search};
    }
    size_t first = detector->found.count;
    return yoco_pyramid_sweep(&detector->pyramid, &sweep, source, search.window, error) &&
           suppress_from(detector, first, error);
}

// ---- The sun ----

// The score's eighth power, so that one sure crater outweighs a field of doubtful knobs.
double yoco_sun_evidence(const YocoDetector *detector, YocoDetection detection) {
    double side = fmax(detection.box.width, detection.box.height);
    if (detector->sun_box_limit && side > detector->sun_box_limit)
        return 0;
    double square = detection.score * detection.score, fourth = square * square;
    return fourth * fourth;
}

// Lit from the wrong side, a crater looks like a hill, and neither looks quite right. Adds each
// side's evidence, sets `turns` to the best so far, and leaves that side's detections.
static bool try_four_sides(Search search, const YocoPixelSource *source, double evidence[4],
                           int *turns, YocoError *error) {
    YocoDetections *found = &search.detector->found;
    search.confidence = fmin(search.confidence, EVIDENCE_CONFIDENCE);
    found->count = 0;
    for (search.turns = 0; search.turns < 4; search.turns++) {
        size_t first = found->count;
        if (!run_search(search, source, error))
            return false;
        for (size_t i = first; i < found->count && found->items[i].score >= EVIDENCE_CONFIDENCE;
             i++)
            evidence[search.turns] += yoco_sun_evidence(search.detector, found->items[i]);
        size_t count = found->count - first;
        found->count = first;
        if (search.turns == 0 || evidence[search.turns] > evidence[*turns]) {
            *turns = search.turns;
            found->count = count;
            if (count)
                memmove(found->items, found->items + first, count * sizeof(YocoDetection));
        }
    }
    return true;
}

// A large image is judged by a tile from its middle, and if that shows little, by four more.
static bool search_for_sun(Search *search, const YocoPixelSource *source, YocoError *error) {
    static const int quarters[][2] = {{2, 2}, {1, 1}, {3, 3}, {1, 3}, {3, 1}};
    int width = YOCO_MIN(source->width, DEFAULT_TILE),
        height = YOCO_MIN(source->height, DEFAULT_TILE);
    double evidence[4] = {0};
    if ((width == source->width && height == source->height) ||
        search->detector->network->description->fit != YOCO_FIT_NATIVE)
        return try_four_sides(*search, source, evidence, &search->turns, error);
    for (size_t i = 0; i < YOCO_COUNT(quarters) && evidence[search->turns] < ENOUGH_EVIDENCE; i++) {
        Search sample = *search;
        sample.window = (YocoWindow){(source->width - width) / 4 * quarters[i][0],
                                     (source->height - height) / 4 * quarters[i][1], width, height};
        if (!try_four_sides(sample, source, evidence, &search->turns, error))
            return false;
    }
    search->detector->found.count = 0;
    return run_search(*search, source, error);
}

// ---- Whole images ----

bool yoco_detect(YocoDetector *detector, const YocoPixelSource *source, double sun,
                 YocoError *error) {
    bool needs_sun = detector->network->description->sun_on_left;
    Search search = {
        detector, {0, 0, source->width, source->height}, .confidence = detector->confidence};
    search.turns = needs_sun && isfinite(sun) ? yoco_turns_for_sun(sun) : 0;
    YocoDetections *found = &detector->found;
    found->count = 0;
    detector->width = source->width;
    detector->height = source->height;
    if (!(needs_sun && !isfinite(sun) ? search_for_sun(&search, source, error)
                                      : run_search(search, source, error)))
        return false;
    detector->sun = needs_sun ? 270 - 90.0 * search.turns : NAN;
    while (found->count && found->items[found->count - 1].score < detector->confidence)
        found->count--;
    detector->dropped =
        detector->most && found->count > detector->most ? found->count - detector->most : 0;
    found->count -= detector->dropped;
    return true;
}

bool yoco_detect_file(YocoDetector *detector, const char *path, double sun, YocoError *error) {
    YocoRaster raster;
    double start = yoco_seconds();
    YocoReading reading = yoco_reading(detector->network->description, detector->ignores_exif);
    if (!yoco_raster_open(&raster, path, reading, error))
        return false;
    detector->reading_seconds += yoco_seconds() - start;
    YocoPixelSource source = yoco_raster_pixels(&raster);
    bool ok = yoco_detect(detector, &source, sun, error);
    yoco_raster_close(&raster);
    return ok;
}

bool yoco_detect_picture(YocoDetector *detector, const YocoPicture *picture, double sun,
                         YocoError *error) {
    YocoPicture borrowed = *picture;
    YocoPixelSource source = yoco_picture_pixels(&borrowed);
    return yoco_detect(detector, &source, sun, error);
}

bool yoco_detect_sample(YocoDetector *detector, const YocoDataset *dataset, size_t index,
                        double sun, size_t most, YocoDetections *kept, YocoError *error) {
    detector->ignores_exif = dataset->ignores_exif;
    if (!yoco_detect_file(detector, dataset->samples[index].path, sun, error))
        return false;
    const YocoStrings *classes = &detector->network->description->classes;
    for (size_t c = 0; c < dataset->classes.count; c++) {
        int own_class = yoco_class_find(classes, dataset->classes.items[c]);
        for (size_t i = 0, first = kept->count;
             i < detector->found.count && kept->count - first < most; i++) {
            YocoDetection found = detector->found.items[i];
            if (found.class_index == own_class &&
                !yoco_detections_add(kept, (YocoDetection){found.box, (int)c, found.score}, error))
                return false;
        }
    }
    return true;
}

void yoco_detector_free(YocoDetector *detector) {
    free(detector->found.items);
    free(detector->workspace);
    yoco_pyramid_free(&detector->pyramid);
}
