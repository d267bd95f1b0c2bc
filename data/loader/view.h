// A view of a picture: moved, scaled, turned and mirrored into a network's input. Training draws
// views at random; detection uses them for tiles and letterboxing.
#ifndef YOCO_DATA_VIEW_H
#define YOCO_DATA_VIEW_H

#include "data/image/image.h"
#include "data/labels/box.h"

// The picture's `region` is turned clockwise by `turns` quarter turns, then flipped upside down if
// `flipped`, and drawn to fill `placed` in an input of width x height.
typedef struct {
    YocoBox region, placed;
    int turns;
    bool flipped;
    int width, height;
} YocoView;

static inline YocoBox yoco_box_around(double centre_x, double centre_y, double width,
                                      double height) {
    return (YocoBox){centre_x - width / 2, centre_y - height / 2, width, height};
}

// The whole picture, as large as fits, in the middle.
YocoView yoco_letterbox(int picture_width, int picture_height, int turns, int width, int height);

// The quarter turns that bring a sun at `degrees` clockwise from the top nearest to the left.
int yoco_turns_for_sun(double degrees);

// Samples bilinearly into `input` [height, width, channels]. Whatever lies outside the picture or
// the region is NaN.
void yoco_view_render(const YocoView *view, const YocoPicture *picture, float *input);

YocoBox yoco_box_to_view(const YocoView *view, YocoBox in_picture);
YocoBox yoco_box_from_view(const YocoView *view, YocoBox in_view);

// One row of a picture of half the size, from two rows [width, channels]. It may overwrite `upper`.
void yoco_halve_rows(const float *upper, const float *lower, int width, int channels, float *half);

typedef enum {
    YOCO_NORMALISE_NONE,    // 0 to 1; no data is mid grey
    YOCO_NORMALISE_IMAGE,   // each input to mean 0 and deviation 1; no data is 0
    YOCO_NORMALISE_IMAGENET // by ImageNet's mean and deviation of each colour
} YocoNormalisation;

// Scales `input` [pixels, channels] for a network, and replaces its NaNs.
void yoco_normalise(YocoNormalisation kind, float *input, size_t pixels, int channels);

#endif
