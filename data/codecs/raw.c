#include "data/codecs/raw.h"

#include <math.h>

#include "ops/base/memory.h"

enum { LONGEST_ROW = 1 << 26 }; // bytes

// A VAX float has IEEE's fields, but with its 16-bit halves exchanged and a quarter of the value.
static void convert_vax_floats(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        int exponent = (int)(bits >> 7 & 255);
        double fraction = 1 << 23 | (bits & 127) << 16 | bits >> 16;
        values[i] =
            exponent ? (float)ldexp(bits & 0x8000 ? -fraction : fraction, exponent - 152) : 0;
    }
}

// Reads `span` bytes of each row of a band, and deals out their samples.
static bool read_band(const YocoSource *source, int band, YocoWindow window, YocoImage *image,
                      YocoError *error) {
    const YocoRawLayout *layout = source->state;
    size_t pixel_size = yoco_image_pixel_size(image), size = yoco_sample_size(image->type);
    size_t item = layout->to_next_band == size ? pixel_size : size;
    size_t span = (size_t)(layout->across * (window.width - 1)) + item;
    uint64_t offset = layout->offset + layout->across * window.left + layout->down * window.top +
                      layout->to_next_band * band;
    if (item == pixel_size && layout->across == item && layout->down == span)
        return yoco_input_read(&source->input, offset, span * window.height, image->pixels, error);
    uint8_t *row = yoco_allocate_aligned(span, 1, error);
    bool ok = row != NULL;
    for (int y = 0; ok && y < window.height; y++) {
        ok = yoco_input_read(&source->input, offset + layout->down * y, span, row, error);
        if (ok)
            yoco_samples_copy(yoco_image_at(image, 0, y) + band * size, (ptrdiff_t)pixel_size, row,
                              (ptrdiff_t)layout->across, (size_t)window.width, item);
    }
    free(row);
    return ok;
}

static bool read_window(YocoSource *source, YocoWindow window, YocoImage *image, YocoError *error) {
    const YocoRawLayout *layout = source->state;
    size_t size = yoco_sample_size(image->type);
    size_t count = (size_t)image->width * image->height * image->channels;
    int passes = layout->to_next_band == size ? 1 : image->channels; // neighbours come together
    for (int band = 0; band < passes; band++)
        if (!read_band(source, band, window, image, error))
            return false;
    yoco_samples_reorder(image->pixels, count, size, layout->big_endian);
    if (layout->vax_floats)
        convert_vax_floats(image->pixels, count);
    return true;
}

bool yoco_raw_attach(YocoSource *source, const YocoRawLayout *layout, YocoError *error) {
    YocoImage *stored = &source->stored;
    double row = (double)layout->across * (stored->width - 1); // doubles cannot wrap around
    double extent = row + (double)layout->down * (stored->height - 1) +
                    (double)layout->to_next_band * (layout->bands - 1) +
                    (double)yoco_sample_size(stored->type);
    if (!yoco_input_holds(&source->input, layout->offset, (uint64_t)fmin(extent, 1e19), error))
        return false;
    if (row > LONGEST_ROW)
        return YOCO_FAIL(error, "a line is longer than the limit of %d bytes", LONGEST_ROW);
    if (layout->vax_floats && stored->type != YOCO_SAMPLE_F32)
        return YOCO_FAIL(error, "64-bit VAX floats are not supported");
    stored->channels = layout->bands == 3 ? 3 : 1;
    source->unread_bands = layout->bands - stored->channels;
    source->read = read_window;
    source->state = yoco_allocate(1, sizeof *layout, error);
    if (source->state)
        memcpy(source->state, layout, sizeof *layout);
    return source->state != NULL;
}
