#include "apps/page/view.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "apps/command.h"
#include "apps/files/pictures.h"
#include "apps/page/page.h"

enum { MOST_BOXES = 1000 };

static View open_view(YocoBuffer *page, int width, int height, size_t id) {
    yoco_buffer_print(page, "\n<svg class=view viewBox=\"0 0 %d %d\">", width, height);
    return (View){page, width, height, id, 0, MOST_BOXES};
}

View view_begin(YocoBuffer *page, const char *path, int width, int height, int side) {
    View view = open_view(page, width, height, page->size); // no other view starts here
    YocoError error;
    YocoImage copy;
    if (!thumbnail_read(path, side, &copy, &error)) {
        // An unreadable image leaves a plain background, but a lack of memory is a failure.
        require(!strstr(error.message, "out of memory"), &error);
        return view;
    }
    yoco_buffer_print(page, "<image id=i%zu width=%d height=%d preserveAspectRatio=none href=\"",
                      view.id, width, height);
    page_image_address(page, &copy);
    yoco_buffer_print(page, "\"/>");
    yoco_image_free(&copy);
    return view;
}

View view_repeat(const View *first) {
    View view = open_view(first->page, first->width, first->height, first->id);
    yoco_buffer_print(view.page, "<use href=\"#i%zu\"/>", view.id);
    return view;
}

void view_end(View *view) {
    if (view->boxes > view->most_boxes)
        yoco_buffer_print(view->page,
                          "<text x=2%% y=98%% color=white font-size=%d>%zu of %zu boxes</text>",
                          view->width / 20, view->most_boxes, view->boxes);
    yoco_buffer_print(view->page, "</svg>");
}

void view_box(View *view, YocoBox box, const char *colour, const char *name, double score) {
    if (view->boxes++ >= view->most_boxes)
        return;
    yoco_buffer_print(view->page, "<rect x=%.0f y=%.0f width=%.0f height=%.0f color=%s><title>",
                      box.x, box.y, box.width, box.height, colour);
    page_text(view->page, name);
    if (!isnan(score))
        yoco_buffer_print(view->page, " %.2f", score);
    yoco_buffer_print(view->page, "</title></rect>");
}

Css class_css(int class_index) {
    Css css;
    YocoColour colour = yoco_class_colour(class_index);
    snprintf(css.text, sizeof css.text, "#%02x%02x%02x", colour.red, colour.green, colour.blue);
    return css;
}
