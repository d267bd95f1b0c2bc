// Drawing results on pictures. A canvas is a YocoImage of 8-bit RGB. Coordinates are in pixels
// from the top left corner of the top left pixel, and whatever falls outside is clipped.
#ifndef YOCO_DATA_DRAW_H
#define YOCO_DATA_DRAW_H

#include "data/image/image.h"

typedef struct {
    uint8_t red, green, blue;
} YocoColour;

// Bright colours that stand out from grey and from each other.
YocoColour yoco_class_colour(int class_index);

// A new canvas that shows the picture. No data is black.
bool yoco_canvas_from_picture(const YocoPicture *picture, YocoImage *canvas, YocoError *error);

// `opacity` is from 0 to 1.
void yoco_draw_fill(YocoImage *canvas, double left, double top, double right, double bottom,
                    YocoColour colour, double opacity);
// The outline lies just inside the box.
void yoco_draw_box(YocoImage *canvas, double left, double top, double right, double bottom,
                   int thickness, YocoColour colour);

// One line of text on a plate of `colour`, whose bottom left corner is at (left, bottom): give a
// box's top left corner to caption it. The plate moves as needed to stay on the canvas. It is
// 10 * scale pixels high, and a character is 6 * scale wide. Those beyond ASCII show as a box.
void yoco_draw_caption(YocoImage *canvas, double left, double bottom, const char *text, int scale,
                       YocoColour colour);

// A new picture of another size: linear interpolation when growing, the mean over each new
// pixel's area when shrinking. A new pixel has no data if most of what it covers has none.
bool yoco_picture_resize(const YocoPicture *picture, int width, int height, YocoPicture *resized,
                         YocoError *error);

#endif
