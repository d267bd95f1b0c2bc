#include "data/codecs/orientation.h"

#include "data/image/sample.h"
#include "ops/base/cursor.h"
#include "ops/base/memory.h"

// An EXIF block is a small TIFF file, and this is a tag of its first directory.
int yoco_orientation_from_exif(const uint8_t *exif, size_t size) {
    YocoCursor cursor = {.bytes = exif, .size = size};
    bool big_endian = yoco_cursor_big(&cursor, 1) == 'M';
    yoco_cursor_seek(&cursor, 4);
    yoco_cursor_seek(&cursor, yoco_cursor_integer(&cursor, 4, big_endian));
    for (uint64_t left = yoco_cursor_integer(&cursor, 2, big_endian); left > 0; left--) {
        uint64_t tag = yoco_cursor_integer(&cursor, 2, big_endian);
        int value_size = yoco_cursor_integer(&cursor, 2, big_endian) == 4 ? 4 : 2;
        yoco_cursor_take(&cursor, 4);
        uint64_t value = yoco_cursor_integer(&cursor, value_size, big_endian);
        yoco_cursor_take(&cursor, 4 - value_size);
        if (tag == 274 && value >= 1 && value <= 8)
            return (int)value;
    }
    return 1;
}

// Each orientation mirrors the stored columns or rows or both, and 5 to 8 then transpose.
static bool mirrors_columns(int orientation) {
    return orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
}

static bool mirrors_rows(int orientation) {
    return orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
}

YocoWindow yoco_orientation_stored_window(int orientation, const YocoImage *stored,
                                          YocoWindow upright) {
    YocoWindow window = upright;
    if (yoco_orientation_transposes(orientation))
        window = (YocoWindow){upright.top, upright.left, upright.height, upright.width};
    if (mirrors_columns(orientation))
        window.left = stored->width - window.left - window.width;
    if (mirrors_rows(orientation))
        window.top = stored->height - window.top - window.height;
    return window;
}

bool yoco_orientation_apply(int orientation, const YocoImage *stored, YocoWindow window,
                            YocoImage *upright, YocoError *error) {
    bool transposed = yoco_orientation_transposes(orientation);
    if (!yoco_image_create(upright, transposed ? window.height : window.width,
                           transposed ? window.width : window.height, stored->channels,
                           stored->type, error))
        return false;
    ptrdiff_t size = (ptrdiff_t)yoco_image_pixel_size(stored);
    ptrdiff_t column_step = mirrors_columns(orientation) ? -size : size;
    ptrdiff_t row_step = (mirrors_rows(orientation) ? -size : size) * stored->width;
    const uint8_t *corner =
        yoco_image_at(stored, window.left + (column_step < 0 ? window.width - 1 : 0),
                      window.top + (row_step < 0 ? window.height - 1 : 0));
    ptrdiff_t across = transposed ? row_step : column_step;
    ptrdiff_t down = transposed ? column_step : row_step;
    int strip = transposed ? 128 : upright->width; // narrow enough for the cache
    for (int x = 0; x < upright->width; x += strip)
        for (int y = 0; y < upright->height; y++)
            yoco_samples_copy(yoco_image_at(upright, x, y), size, corner + y * down + x * across,
                              across, (size_t)YOCO_MIN(strip, upright->width - x), (size_t)size);
    return true;
}
