// A view: an SVG with a small copy of an image, and shapes over it in the image's own pixels.
#ifndef YOCO_APPS_PAGE_VIEW_H
#define YOCO_APPS_PAGE_VIEW_H

#include "data/labels/box.h"
#include "ops/base/buffer.h"

typedef struct {
    YocoBuffer *page;
    int width, height;
    size_t id;                // of the copy, within the page
    size_t boxes, most_boxes; // further ones are left out, so add the important ones first
} View;

// The copy has at most `side` pixels a side. If the file cannot be read, the background is plain.
View view_begin(YocoBuffer *page, const char *path, int width, int height, int side);
// Another view of the same image, which shares its copy.
View view_repeat(const View *first);
void view_end(View *view);

// `colour` is CSS. The name and the score, unless that is NaN, show under the pointer.
void view_box(View *view, YocoBox box, const char *colour, const char *name, double score);

// CSS for the colour that pictures give a class.
typedef struct {
    char text[8];
} Css;
Css class_css(int class_index);

#endif
