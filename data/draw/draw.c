#include "data/draw/draw.h"

#include <math.h>

#include "data/draw/font.h"
#include "ops/base/memory.h"

YocoColour yoco_class_colour(int class_index) {
    static const YocoColour colours[] = {{255, 200, 0},  {0, 200, 255},   {255, 70, 160},
                                         {60, 225, 90},  {255, 120, 30},  {150, 110, 255},
                                         {0, 235, 200},  {235, 50, 50},   {190, 240, 40},
                                         {50, 110, 255}, {255, 170, 200}, {200, 60, 230}};
    return colours[(unsigned)class_index % YOCO_COUNT(colours)];
}

// The nearest whole number from 0 to `most`. NaN gives 0.
static int nearest(double value, int most) {
    return value > 0 ? (int)YOCO_MIN(value + 0.5, most) : 0;
}

bool yoco_canvas_from_picture(const YocoPicture *picture, YocoImage *canvas, YocoError *error) {
    if (!yoco_image_create(canvas, picture->width, picture->height, 3, YOCO_SAMPLE_U8, error))
        return false;
    uint8_t *to = canvas->pixels;
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++)
        for (int c = 0; c < 3; c++) {
            float value = picture->pixels[picture->channels == 1 ? i : 3 * i + c];
            *to++ = (uint8_t)nearest(value * 255.0, 255);
        }
    return true;
}

static void blend(YocoImage *canvas, int x, int y, YocoColour colour, double opacity) {
    const uint8_t paint[3] = {colour.red, colour.green, colour.blue};
    uint8_t *pixel = (uint8_t *)canvas->pixels + ((size_t)y * canvas->width + x) * 3;
    for (int c = 0; c < 3; c++)
        pixel[c] = (uint8_t)nearest(pixel[c] + (paint[c] - pixel[c]) * opacity, 255);
}

void yoco_draw_fill(YocoImage *canvas, double left, double top, double right, double bottom,
                    YocoColour colour, double opacity) {
    int end_x = nearest(right, canvas->width), end_y = nearest(bottom, canvas->height);
    for (int y = nearest(top, canvas->height); y < end_y; y++)
        for (int x = nearest(left, canvas->width); x < end_x; x++)
            blend(canvas, x, y, colour, opacity);
}

void yoco_draw_box(YocoImage *canvas, double left, double top, double right, double bottom,
                   int thickness, YocoColour colour) {
    right = fmax(right, left + thickness); // a tiny box still shows
    bottom = fmax(bottom, top + thickness);
    yoco_draw_fill(canvas, left, top, right, top + thickness, colour, 1);
    yoco_draw_fill(canvas, left, bottom - thickness, right, bottom, colour, 1);
    yoco_draw_fill(canvas, left, top, left + thickness, bottom, colour, 1);
    yoco_draw_fill(canvas, right - thickness, top, right, bottom, colour, 1);
}

static void draw_glyph(YocoImage *canvas, double left, double top, unsigned char character,
                       int scale, YocoColour ink) {
    for (int y = 0; y < YOCO_GLYPH_HEIGHT; y++)
        for (int x = 0; x < YOCO_GLYPH_WIDTH; x++)
            if (yoco_glyph_has_ink(character, x, y))
                yoco_draw_fill(canvas, left + x * scale, top + y * scale, left + (x + 1) * scale,
                               top + (y + 1) * scale, ink, 1);
}

static bool starts_character(char byte) {
    return ((unsigned char)byte & 0xc0) != 0x80;
}

void yoco_draw_caption(YocoImage *canvas, double left, double bottom, const char *text, int scale,
                       YocoColour colour) {
    double advance = (YOCO_GLYPH_WIDTH + 1) * scale, height = (YOCO_GLYPH_HEIGHT + 2) * scale;
    double width = scale;
    for (const char *next = text; *next; next++)
        width += starts_character(*next) ? advance : 0;
    double x = nearest(fmin(left, canvas->width - width), canvas->width);
    double y = nearest(fmin(bottom, canvas->height) - height, canvas->height);
    yoco_draw_fill(canvas, x, y, x + width, y + height, colour, 1);
    uint8_t ink = 3 * colour.red + 6 * colour.green + colour.blue > 1250 ? 0 : 255;
    for (const char *next = text; *next; next++)
        if (starts_character(*next)) {
            draw_glyph(canvas, x + scale, y + scale, (unsigned char)*next, scale,
                       (YocoColour){ink, ink, ink});
            x += advance;
        }
}
