// Finding the sun takes four passes of the network, which only the first usable frame pays for.
// After that the estimate is carried along. Since the lander turns, a frame may also try one other
// side on one small window: a small cost, where a full search now and then would make some
// frames late.
#include "models/landing/lander.h"

#include <math.h>
#include <string.h>

// Detections down to this score add to a site's risk.
static const double WEAKEST_HINT = 0.005;
// A side's lead fades by this factor at each of its trials, and takes over above the threshold.
static const double LEAD_MEMORY = 0.8, WINNING_LEAD = 0.1;
// In the wrong light, a whole frame of rough ground can pass for a dune field, and surely so.
static const double SUN_BOX_LIMIT = 150;
// After a trial that the other side clearly loses, some frames go without one.
static const double CLEAR_LOSS = -0.05;
enum { PROBE_SIDE = 192, RESTING_FRAMES = 3 };

// From the detections that lie mostly in the window.
static double evidence_in(const YocoDetector *detector, YocoWindow window) {
    YocoBox area = {window.left, window.top, window.width, window.height};
    double evidence = 0;
    for (size_t i = 0; i < detector->found.count; i++) {
        YocoDetection item = detector->found.items[i];
        if (2 * yoco_box_intersection(item.box, area) > item.box.width * item.box.height)
            evidence += yoco_sun_evidence(detector, item);
    }
    return evidence;
}

// The three other sides and the frame's four quarters take turns, so all twelve pairs come up.
static bool check_sun(YocoLander *lander, const YocoPicture *frame, YocoError *error) {
    if (lander->resting) {
        lander->resting--;
        return true;
    }
    size_t turn = lander->sun_checks++;
    int side = (lander->sun_side + 1 + (int)(turn % 3)) % 4;
    int width = YOCO_MIN(frame->width, PROBE_SIDE), height = YOCO_MIN(frame->height, PROBE_SIDE);
    YocoPicture borrowed = *frame;
    YocoCrop crop = {yoco_picture_pixels(&borrowed),
                     {(frame->width - width) * (turn & 1 ? 7 : 1) / 8,
                      (frame->height - height) * (turn & 2 ? 7 : 1) / 8, width, height}};
    YocoPixelSource part = yoco_crop_pixels(&crop);
    if (!yoco_detect(&lander->probe, &part, 90 * side, error))
        return false;
    lander->leads[side] = LEAD_MEMORY * lander->leads[side] +
                          evidence_in(&lander->probe, (YocoWindow){0, 0, width, height}) -
                          evidence_in(&lander->detector, crop.window);
    lander->resting = lander->leads[side] < CLEAR_LOSS ? RESTING_FRAMES : 0;
    if (lander->leads[side] > WINNING_LEAD) {
        lander->sun_side = side;
        memset(lander->leads, 0, sizeof lander->leads);
    }
    return true;
}

static bool detect(YocoLander *lander, const YocoPicture *frame, YocoError *error) {
    lander->detector.network = lander->probe.network = lander->network;
    lander->detector.confidence = lander->probe.confidence = fmin(WEAKEST_HINT, lander->confidence);
    lander->detector.sun_box_limit = lander->probe.sun_box_limit = SUN_BOX_LIMIT;
    double sun = lander->sun_checks ? 90 * lander->sun_side : lander->sun;
    if (!yoco_detect_picture(&lander->detector, frame, sun, error))
        return false;
    lander->sun_used = lander->detector.sun;
    if (!isnan(lander->sun) || isnan(lander->sun_used))
        return true;
    if (lander->sun_checks)
        return check_sun(lander, frame, error);
    lander->sun_side = (int)lander->sun_used / 90;
    lander->sun_checks = 1;
    return true;
}

bool yoco_lander_look(YocoLander *lander, const YocoPicture *frame, YocoError *error) {
    lander->hazards = (YocoDetections){0};
    lander->site_count = 0;
    lander->sun_used = NAN;
    if (!yoco_map_visibility(&lander->map, frame, error))
        return false;
    if (lander->map.problem)
        return true;
    if (!detect(lander, frame, error))
        return false;
    const YocoDetections *found = &lander->detector.found;
    lander->hazards.items = found->items;
    while (lander->hazards.count < found->count &&
           found->items[lander->hazards.count].score >= lander->confidence)
        lander->hazards.count++;
    lander->site_count =
        yoco_choose_sites(&lander->map, found, lander->confidence, lander->radius, lander->sites);
    return true;
}

void yoco_lander_free(YocoLander *lander) {
    free(lander->map.cells);
    yoco_detector_free(&lander->detector);
    yoco_detector_free(&lander->probe);
}
