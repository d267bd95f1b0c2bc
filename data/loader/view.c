#include "data/loader/view.h"

#include <math.h>

YocoView yoco_letterbox(int picture_width, int picture_height, int turns, int width, int height) {
    double across = turns % 2 ? picture_height : picture_width,
           down = turns % 2 ? picture_width : picture_height;
    double scale = fmin(width / across, height / down);
    across = fmax(round(across * scale), 1);
    down = fmax(round(down * scale), 1);
    return (YocoView){{0, 0, picture_width, picture_height},
                      {floor((width - across) / 2), floor((height - down) / 2), across, down},
                      turns,
                      false,
                      width,
                      height};
}

int yoco_turns_for_sun(double degrees) {
    return ((int)floor((270 - fmod(degrees, 360)) / 90 + 0.5) + 4) % 4;
}

// One axis of the view runs along one axis of the picture: picture = origin + step * view.
typedef struct {
    bool along_rows; // the picture's axis is x
    double origin, step;
} Axis;

static Axis axis_of(const YocoView *view, bool horizontal) {
    bool along_rows = horizontal == (view->turns % 2 == 0);
    bool reversed =
        horizontal ? view->turns == 1 || view->turns == 2 : (view->turns >= 2) != view->flipped;
    double start = along_rows ? view->region.x : view->region.y;
    double length = along_rows ? view->region.width : view->region.height;
    double step =
        (reversed ? -length : length) / (horizontal ? view->placed.width : view->placed.height);
    return (Axis){along_rows,
                  start + reversed * length - step * (horizontal ? view->placed.x : view->placed.y),
                  step};
}

// The two pixels that a position lies between, as offsets in the picture, and the second's share.
typedef struct {
    size_t first, second;
    float share; // NaN outside
} Tap;

static Tap tap_at(const YocoView *view, const YocoPicture *picture, Axis axis, int index) {
    double position = axis.origin + axis.step * (index + 0.5);
    double start = axis.along_rows ? view->region.x : view->region.y;
    double end = start + (axis.along_rows ? view->region.width : view->region.height);
    int size = axis.along_rows ? picture->width : picture->height;
    if (position < fmax(start, 0) || position > fmin(end, size))
        return (Tap){0, 0, NAN};
    position = YOCO_CLAMP(position - 0.5, 0, size - 1);
    size_t pixel = (size_t)position,
           stride = (size_t)picture->channels * (axis.along_rows ? 1 : picture->width);
    float share = (float)(position - (double)pixel);
    return (Tap){pixel * stride, (pixel + (share > 0)) * stride, share};
}

static float blend(const float *line, Tap tap) {
    return line[tap.first] + (line[tap.second] - line[tap.first]) * tap.share;
}

void yoco_view_render(const YocoView *view, const YocoPicture *picture, float *input) {
    enum { STRIP = 128 }; // columns at a time: their taps stay in the cache, and so do turned rows
    Axis across = axis_of(view, true), down = axis_of(view, false);
    size_t channels = (size_t)picture->channels;
    for (int left = 0; left < view->width; left += STRIP) {
        Tap columns[STRIP];
        int count = YOCO_MIN(STRIP, view->width - left);
        for (int x = 0; x < count; x++)
            columns[x] = tap_at(view, picture, across, left + x);
        for (int y = 0; y < view->height; y++) {
            Tap row = tap_at(view, picture, down, y);
            for (size_t c = 0; c < channels; c++) {
                const float *upper = picture->pixels + row.first + c,
                            *lower = picture->pixels + row.second + c;
                float *to = input + ((size_t)y * view->width + left) * channels + c;
                for (int x = 0; x < count; x++) {
                    float value = blend(upper, columns[x]);
                    to[x * channels] = row.share == 0
                                           ? value
                                           : value + (blend(lower, columns[x]) - value) * row.share;
                }
            }
        }
    }
}

YocoBox yoco_box_to_view(const YocoView *view, YocoBox in_picture) {
    double centre[2], size[2];
    for (int i = 0; i < 2; i++) {
        Axis axis = axis_of(view, i == 0);
        double length = axis.along_rows ? in_picture.width : in_picture.height;
        centre[i] = ((axis.along_rows ? in_picture.x : in_picture.y) + length / 2 - axis.origin) /
                    axis.step;
        size[i] = length / fabs(axis.step);
    }
    return yoco_box_around(centre[0], centre[1], size[0], size[1]);
}

YocoBox yoco_box_from_view(const YocoView *view, YocoBox in_view) {
    double centre[2] = {0}, size[2] = {0};
    for (int i = 0; i < 2; i++) {
        Axis axis = axis_of(view, i == 0);
        double length = i == 0 ? in_view.width : in_view.height;
        centre[!axis.along_rows] =
            axis.origin + axis.step * ((i == 0 ? in_view.x : in_view.y) + length / 2);
        size[!axis.along_rows] = length * fabs(axis.step);
    }
    return yoco_box_around(centre[0], centre[1], size[0], size[1]);
}

void yoco_halve_rows(const float *upper, const float *lower, int width, int channels, float *half) {
    for (int x = 0; x < width; x += 2)
        for (int c = 0; c < channels; c++) {
            size_t left = (size_t)x * channels + c, right = x + 1 < width ? left + channels : left;
            *half++ = (upper[left] + upper[right] + lower[left] + lower[right]) / 4;
        }
}

// The floor, about one grey level, keeps a blank picture's noise from being blown up into terrain.
static void measure(const float *values, size_t count, float *mean, float *deviation) {
    double sum = 0, squares = 0, present = 1e-9;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i])) {
            sum += values[i];
            squares += (double)values[i] * values[i];
            present++;
        }
    *mean = (float)(sum / present);
    *deviation =
        (float)sqrt(fmax(squares / present - sum / present * (sum / present), 0) + 0.004 * 0.004);
}

void yoco_normalise(YocoNormalisation kind, float *input, size_t pixels, int channels) {
    static const float imagenet_mean[] = {0.485f, 0.456f, 0.406f},
                       imagenet_deviation[] = {0.229f, 0.224f, 0.225f};
    size_t count = pixels * channels;
    float mean = 0, deviation = 1, missing = kind == YOCO_NORMALISE_NONE ? 0.5f : 0;
    if (kind == YOCO_NORMALISE_IMAGE)
        measure(input, count, &mean, &deviation);
    for (int c = 0; c < channels; c++) {
        if (kind == YOCO_NORMALISE_IMAGENET) {
            mean = imagenet_mean[c % 3];
            deviation = imagenet_deviation[c % 3];
        }
        float scale = 1 / deviation;
        for (size_t i = (size_t)c; i < count; i += (size_t)channels)
            input[i] = isnan(input[i]) ? missing : (input[i] - mean) * scale;
    }
}
