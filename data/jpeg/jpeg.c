#include "data/jpeg/jpeg.h"

#include "data/codecs/formats.h"
#include "ops/base/memory.h"

enum { MOST_SCANS = 100 }; // encoders write about 10, and each one takes a pass over the image

static bool allocate_component(const YocoJpeg *jpeg, YocoJpegComponent *component,
                               YocoError *error) {
    int rows = jpeg->units_down * component->down;
    component->groups_across =
        YOCO_DIVIDE_UP(jpeg->units_across * component->across, YOCO_JPEG_GROUP);
    component->kept_rows = jpeg->progressive ? rows : component->down;
    component->stride = (size_t)component->groups_across * YOCO_JPEG_GROUP * 8;
    component->groups = yoco_allocate((size_t)component->kept_rows * component->groups_across,
                                      sizeof(YocoJpegGroup), error);
    if (component->groups)
        component->samples = yoco_allocate_aligned((size_t)rows * 8, component->stride, error);
    return component->samples != NULL;
}

// A component keeps the quantiser that was in force at its first scan.
static bool meet_components(YocoJpeg *jpeg, YocoError *error) {
    for (int slot = 0; slot < jpeg->scan.count; slot++) {
        YocoJpegComponent *component = &jpeg->components[jpeg->scan.components[slot]];
        if (component->samples)
            continue;
        memcpy(component->quantiser, jpeg->quantisers[component->quantiser_index],
               sizeof component->quantiser);
        if (jpeg->scan.first || !component->quantiser[0])
            return YOCO_FAIL(error, "damaged JPEG: a scan or a quantisation table is missing");
        if (!allocate_component(jpeg, component, error))
            return false;
    }
    return true;
}

static bool has_all_components(const YocoJpeg *jpeg) {
    for (int i = 0; i < jpeg->count; i++)
        if (!jpeg->components[i].samples)
            return false;
    return true;
}

// Whatever follows the last scan is not looked at.
static bool read_scans(YocoJpeg *jpeg, const YocoInput *input, YocoError *error) {
    for (int scans = 0; !jpeg->ended; scans++) {
        if (scans == MOST_SCANS)
            return YOCO_FAIL(error, "JPEG with more than the limit of %d scans", MOST_SCANS);
        if (!meet_components(jpeg, error) || !yoco_jpeg_read_scan(jpeg, input, error))
            return false;
        if (!jpeg->progressive && has_all_components(jpeg))
            return true;
        if (!yoco_jpeg_read_segments(jpeg, input, error))
            return false;
    }
    return has_all_components(jpeg) || YOCO_FAIL(error, "truncated JPEG: a component is missing");
}

// No field says what the components mean; this is the convention that decoders share.
static bool is_ycc(const YocoJpeg *jpeg) {
    if (jpeg->count != 3)
        return jpeg->count == 4 && jpeg->adobe_transform > 0;
    if (jpeg->has_jfif || jpeg->adobe_transform >= 0)
        return jpeg->has_jfif || jpeg->adobe_transform > 0;
    return jpeg->components[0].id != 'R';
}

// Adobe stores inks inverted, so the light that is left is a product.
static void apply_black_ink(const uint8_t *black, bool inverted, size_t width, uint8_t *rgb) {
    for (size_t i = 0; i < 3 * width; i++)
        rgb[i] = (uint8_t)(((inverted ? 255 - rgb[i] : rgb[i]) * black[i / 3] + 127) / 255);
}

static bool make_pixels(YocoJpeg *jpeg, YocoImage *image, YocoError *error) {
    YocoIsa isa = yoco_isa_best();
    const YocoJpegKernels *kernels = YOCO_SIMD_PICK(isa, yoco_jpeg_kernels);
    for (int i = 0; jpeg->progressive && i < jpeg->count; i++)
        for (int row = 0; row < jpeg->components[i].kept_rows; row++)
            kernels->transform(&jpeg->components[i], row);
    size_t width = (size_t)jpeg->width;
    uint8_t *room = yoco_allocate(4, width + 8, error);
    for (int y = 0; room && y < jpeg->height; y++) {
        const uint8_t *rows[4] = {0};
        uint8_t *to = yoco_image_at(image, 0, y);
        for (int i = 0; i < jpeg->count; i++)
            rows[i] = kernels->upsample(jpeg, &jpeg->components[i], y, room + i * (width + 8));
        if (is_ycc(jpeg))
            kernels->ycc_to_rgb(rows, width, to);
        else
            for (int c = 0; c < image->channels; c++)
                yoco_samples_copy(to + c, image->channels, rows[c], 1, width, 1);
        if (rows[3])
            apply_black_ink(rows[3], is_ycc(jpeg), width, to);
    }
    bool ok = room != NULL;
    free(room);
    return ok;
}

static bool decode(YocoSource *source, YocoImage *image, YocoError *error) {
    YocoJpeg jpeg = *(const YocoJpeg *)source->state;
    uint8_t *bytes = yoco_input_load(&source->input, 0, source->input.size, error);
    YocoInput input = {.memory = bytes, .size = source->input.size};
    bool ok = bytes && read_scans(&jpeg, &input, error) && make_pixels(&jpeg, image, error);
    for (int i = 0; i < jpeg.count; i++) {
        free(jpeg.components[i].groups);
        free(jpeg.components[i].samples);
    }
    free(bytes);
    return ok;
}

bool yoco_jpeg_open(YocoSource *source, YocoError *error) {
    YocoJpeg *jpeg = source->state = yoco_allocate(1, sizeof *jpeg, error);
    if (!jpeg)
        return false;
    jpeg->adobe_transform = -1;
    if (!yoco_jpeg_read_segments(jpeg, &source->input, error))
        return false;
    if (jpeg->ended)
        return YOCO_FAIL(error, "JPEG without a picture");
    uint64_t blocks = 0; // each takes at least a bit
    for (int i = 0; i < jpeg->count; i++)
        blocks += (uint64_t)(jpeg->components[i].width / 8) * (jpeg->components[i].height / 8);
    if (blocks / 8 > source->input.size - jpeg->offset)
        return YOCO_FAIL(error, "truncated JPEG: too short for %d x %d pixels", jpeg->width,
                         jpeg->height);
    source->format = jpeg->progressive ? "progressive JPEG" : "JPEG";
    source->stored.channels = jpeg->count == 1 ? 1 : 3;
    source->orientation = YOCO_MAX(jpeg->orientation, 1);
    source->decode = decode;
    return yoco_source_set_size(source, jpeg->width, jpeg->height, error);
}
