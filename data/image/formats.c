#include "data/image/formats.h"

#include "ops/base/memory.h"

bool yoco_image_has_known_extension(const char *path) {
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".pgm",
                                             ".ppm", ".pbm", ".pnm",  ".tif", ".tiff"};
    for (size_t i = 0; i < YOCO_COUNT(extensions); i++)
        if (yoco_path_has_extension(path, extensions[i]))
            return true;
    return false;
}

bool yoco_format_open(YocoSource *source, YocoError *error) {
    const uint8_t *head = source->input.head;
    if (memcmp(head, "\x89PNG", 4) == 0)
        return yoco_png_open(source, error);
    if (memcmp(head, "\xff\xd8\xff", 3) == 0)
        return yoco_jpeg_open(source, error);
    return YOCO_FAIL(error, "not an image in a format that yoco reads");
}
