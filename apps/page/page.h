// The builder of every report: one HTML file that needs no network and no server. A page is a
// buffer. Our own markup is printed into it; whatever came from the user goes through page_text.
// Everything in this folder exits on failure.
#ifndef YOCO_APPS_PAGE_PAGE_H
#define YOCO_APPS_PAGE_PAGE_H

#include "data/image/image.h"

// "<folder>/report.html", to be freed. Refuses to replace a file that `yoco <command>` did not
// write, such as a training run's report.
char *page_path(const char *folder, const char *command);

YocoBuffer page_begin(const char *command, const char *title);
// Writes the page whole, and frees it.
void page_finish(YocoBuffer *page, const char *path);

// Safe between tags and in a quoted attribute. A byte that is not UTF-8 becomes U+FFFD.
void page_text(YocoBuffer *page, const char *text);
// <tag>text</tag>
void page_element(YocoBuffer *page, const char *tag, const char *text);
// A heading, and a line on how to read what follows.
void page_section(YocoBuffer *page, const char *heading, const char *explanation);

// Moves in markup that was built on the side, between two pieces of our own.
void page_part(YocoBuffer *page, const char *opening, YocoBuffer *part, const char *closing);

// One headline figure. A row of them goes in <div class=facts>.
void page_fact(YocoBuffer *page, const char *name, const char *format, ...) YOCO_PRINTF(3);

// One entry of a legend. `colour` is CSS.
void page_key(YocoBuffer *page, const char *colour, const char *meaning);

// The address of a file in the page's own folder.
void page_file_address(YocoBuffer *page, const char *name);
// An address that holds an 8-bit image itself.
void page_image_address(YocoBuffer *page, const YocoImage *image);

#endif
