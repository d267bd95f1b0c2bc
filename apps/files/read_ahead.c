#include "apps/files/read_ahead.h"

#include "data/image/raster.h"
#include "ops/base/memory.h"

// Several files a thread even out their different lengths.
enum { FILES_A_THREAD = 8, MOST_VALUES = 32 << 20 };

static size_t batch_size(const ReadAhead *batch) {
    return (size_t)YOCO_MIN(FILES_A_THREAD * yoco_pool_threads(batch->pool), READ_AHEAD_MOST);
}

// Errors are dropped here, since whoever then streams the file meets them again.
static void read_image(void *context, size_t item, int worker) {
    (void)worker;
    ReadAhead *batch = context;
    ReadImage *image = &batch->images[item];
    YocoPicture *picture = &image->picture;
    const char *path = batch->paths->items[batch->first + item];
    YocoError error;
    YocoRaster raster;
    int width, height, channels = batch->reading.channels;
    image->is_read = false;
    if (!yoco_image_read_size(path, &width, &height, &error) ||
        (uint64_t)width * height * channels > MOST_VALUES / batch_size(batch) ||
        !yoco_raster_open(&raster, path, batch->reading, &error))
        return;
    *picture = (YocoPicture){raster.width, raster.height, channels, picture->pixels};
    YocoWindow all = {0, 0, raster.width, raster.height};
    image->is_read = yoco_reserve(&picture->pixels, &image->capacity,
                                  (size_t)width * height * channels, sizeof(float), &error) &&
                     yoco_raster_fill(&raster, all, picture->pixels, &error);
    yoco_raster_close(&raster);
}

bool read_ahead_next(ReadAhead *batch) {
    batch->first += batch->count;
    batch->count = YOCO_MIN(batch_size(batch), batch->paths->count - batch->first);
    yoco_parallel_for(batch->pool, batch->count, read_image, batch);
    for (size_t i = 0; !batch->count && i < READ_AHEAD_MOST; i++)
        yoco_picture_free(&batch->images[i].picture);
    return batch->count > 0;
}
