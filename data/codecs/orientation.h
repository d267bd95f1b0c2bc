// Cameras store pixels as the sensor lay, and note in EXIF how to turn them. Unless told
// not to (see source.h), we turn them, so all commands see what an image viewer shows.
#ifndef YOCO_DATA_ORIENTATION_H
#define YOCO_DATA_ORIENTATION_H

#include "data/image/image.h"

// 1 to 8. It is 1, upright, if the EXIF block does not say or is damaged.
int yoco_orientation_from_exif(const uint8_t *exif, size_t size);

static inline bool yoco_orientation_transposes(int orientation) {
    return orientation >= 5;
}

// Where a window of the upright picture lies in the stored one.
YocoWindow yoco_orientation_stored_window(int orientation, const YocoImage *stored,
                                          YocoWindow upright);

// A new, upright image from a window of the stored one.
bool yoco_orientation_apply(int orientation, const YocoImage *stored, YocoWindow window,
                            YocoImage *upright, YocoError *error);

#endif
