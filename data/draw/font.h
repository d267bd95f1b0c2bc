// A small bitmap font for captions.
#ifndef YOCO_DATA_FONT_H
#define YOCO_DATA_FONT_H

#include <stdbool.h>

enum { YOCO_GLYPH_WIDTH = 5, YOCO_GLYPH_HEIGHT = 8 };

// Whether a character's glyph has ink there. All but printable ASCII is an empty box.
bool yoco_glyph_has_ink(unsigned char character, int x, int y);

#endif
