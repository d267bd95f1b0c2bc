#include "apps/pictures.h"

#include <math.h>
#include <stdio.h>

#include "models/detection/pyramid.h"

static bool keep_coarsest(void *context, const YocoTile *tile, YocoError *error) {
    Preview *preview = context;
    preview->scale = ldexp(1, -tile->level);
    return yoco_canvas_from_picture(&tile->band, &preview->canvas, error);
}

bool preview_read(const char *path, int longest_side, Preview *preview, YocoError *error) {
    YocoRaster raster;
    if (!yoco_raster_open(&raster, path, 3, error))
        return false;
    YocoPyramid pyramid = {0};
    YocoPixelSource source = yoco_raster_pixels(&raster);
    YocoSweep sweep = {3,    longest_side,  longest_side, 0, longest_side, longest_side,
                       true, keep_coarsest, preview};
    bool ok = yoco_pyramid_sweep(&pyramid, &sweep, &source,
                                 (YocoWindow){0, 0, raster.width, raster.height}, error);
    yoco_pyramid_free(&pyramid);
    yoco_raster_close(&raster);
    return ok;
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
