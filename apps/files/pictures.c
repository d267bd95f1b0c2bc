#include "apps/files/pictures.h"

#include <math.h>
#include <stdio.h>

#include "apps/command.h"
#include "models/detection/pyramid.h"

// Shows `visit` the image, halved until neither side is above `longest_side`.
static bool visit_halved(const char *path, int longest_side,
                         bool (*visit)(void *, const YocoTile *, YocoError *), void *context,
                         YocoError *error) {
    YocoRaster raster;
    if (!yoco_raster_open(&raster, path, (YocoReading){3, .ignores_exif = ignores_exif()}, error))
        return false;
    YocoPyramid pyramid = {0};
    YocoPixelSource source = yoco_raster_pixels(&raster);
    YocoSweep sweep = {3,    longest_side, longest_side, 0, longest_side, longest_side,
                       true, visit,        context};
    bool ok = yoco_pyramid_sweep(&pyramid, &sweep, &source,
                                 (YocoWindow){0, 0, raster.width, raster.height}, error);
    yoco_pyramid_free(&pyramid);
    yoco_raster_close(&raster);
    return ok;
}

// ---- Thumbnails ----

typedef struct {
    int longest_side;
    YocoImage *image;
} Thumbnail;

// One channel where three are equal, and 64 levels: together they make the PNG far smaller.
static void economise(YocoImage *canvas) {
    uint8_t *bytes = canvas->pixels;
    size_t count = (size_t)canvas->width * canvas->height;
    bool grey = true;
    for (size_t i = 0; grey && i < count; i++)
        grey = bytes[3 * i] == bytes[3 * i + 1] && bytes[3 * i] == bytes[3 * i + 2];
    canvas->channels = grey ? 1 : 3;
    for (size_t i = 0; i < count * canvas->channels; i++)
        bytes[i] = (uint8_t)(bytes[grey ? 3 * i : i] / 4 * 4 + 2);
}

static bool keep_thumbnail(void *context, const YocoTile *tile, YocoError *error) {
    const Thumbnail *thumbnail = context;
    const YocoPicture *band = &tile->band;
    double scale = fmin((double)thumbnail->longest_side / YOCO_MAX(band->width, band->height), 1);
    YocoPicture small;
    if (!yoco_picture_resize(band, (int)fmax(round(band->width * scale), 1),
                             (int)fmax(round(band->height * scale), 1), &small, error))
        return false;
    bool ok = yoco_canvas_from_picture(&small, thumbnail->image, error);
    yoco_picture_free(&small);
    if (ok)
        economise(thumbnail->image);
    return ok;
}

bool thumbnail_read(const char *path, int longest_side, YocoImage *image, YocoError *error) {
    return visit_halved(path, 2 * longest_side, keep_thumbnail, &(Thumbnail){longest_side, image},
                        error);
}

// ---- Previews ----

static bool keep_preview(void *context, const YocoTile *tile, YocoError *error) {
    Preview *preview = context;
    preview->scale = ldexp(1, -tile->level);
    return yoco_canvas_from_picture(&tile->band, &preview->canvas, error);
}

bool preview_read(const char *path, int longest_side, Preview *preview, YocoError *error) {
    return visit_halved(path, longest_side, keep_preview, preview, error);
}

void preview_draw(Preview *preview, const YocoDetections *detections, const YocoStrings *classes) {
    enum { CAPTION_AREA = 66 * 10 };
    YocoImage *canvas = &preview->canvas;
    int size = 1 + YOCO_MAX(canvas->width, canvas->height) / 1500;
    bool crowded = (double)detections->count * CAPTION_AREA * size * size >
                   0.06 * canvas->width * canvas->height;
    for (size_t i = detections->count; i-- > 0;) { // the most confident ends up on top
        const YocoDetection *found = &detections->items[i];
        double left = found->box.x * preview->scale, top = found->box.y * preview->scale;
        double width = found->box.width * preview->scale,
               height = found->box.height * preview->scale;
        YocoColour colour = yoco_class_colour(found->class_index);
        yoco_draw_box(canvas, left, top, left + width, top + height, size, colour);
        char caption[256];
        if (!crowded || width >= 60 * size)
            snprintf(caption, sizeof caption, "%s %.2f", classes->items[found->class_index],
                     found->score);
        else
            snprintf(caption, sizeof caption, "%.0f", fmin(100 * found->score, 99));
        yoco_draw_caption(canvas, left, top, caption, size, colour);
    }
}
