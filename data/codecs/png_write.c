// Writing PNG: filter each row, compress them all, and wrap the result in chunks.
#include <string.h>

#include "data/codecs/png.h"
#include "data/compress/checksum.h"
#include "data/compress/deflate.h"
#include "data/image/sample.h"
#include "ops/base/memory.h"

static void write_chunk(YocoBuffer *file, const YocoCrcTable *table, const char *name,
                        const uint8_t *bytes, size_t size) {
    yoco_buffer_big(file, size, 4);
    size_t start = file->size;
    yoco_buffer_append(file, name, 4);
    yoco_buffer_append(file, bytes, size);
    if (!file->failed)
        yoco_buffer_big(file, yoco_crc(table, file->bytes + start, size + 4), 4);
}

static bool compress_rows(const YocoImage *image, YocoBuffer *packed, YocoError *error) {
    size_t step = yoco_image_pixel_size(image), size = step * image->width;
    size_t sample_size = yoco_sample_size(image->type), stride = YOCO_PNG_MARGIN + size;
    uint8_t *rows = yoco_allocate(2, stride, error);
    uint8_t *filtered = rows ? yoco_allocate_aligned((size_t)image->height, size + 1, error) : NULL;
    YocoIsa isa = yoco_isa_best();
    for (int y = 0; filtered && y < image->height; y++) {
        uint8_t *row = rows + y % 2 * stride + YOCO_PNG_MARGIN;
        const uint8_t *above = rows + (y + 1) % 2 * stride + YOCO_PNG_MARGIN;
        memcpy(row, yoco_image_at(image, 0, y), size);
        yoco_samples_reorder(row, (size_t)image->width * image->channels, sample_size, true);
        YOCO_SIMD_PICK(isa, yoco_png_kernels)
            ->filter(row, above, size, (int)step, filtered + y * (size + 1));
    }
    bool ok = filtered && yoco_deflate(filtered, image->height * (size + 1), packed, error);
    free(rows);
    free(filtered);
    return ok;
}

bool yoco_png_encode(const YocoImage *image, YocoBuffer *file, YocoError *error) {
    enum { LARGEST_CHUNK = 1 << 30 };
    static const uint8_t colour_types[] = {[1] = 0, [2] = 4, [3] = 2, [4] = 6};
    if (image->type != YOCO_SAMPLE_U8 && image->type != YOCO_SAMPLE_U16)
        return YOCO_FAIL(error, "PNG cannot hold %s samples", yoco_sample_name(image->type));
    YocoBuffer header = {0}, packed = {0};
    yoco_buffer_big(&header, (uint64_t)image->width, 4);
    yoco_buffer_big(&header, (uint64_t)image->height, 4);
    yoco_buffer_big(&header, 8 * yoco_sample_size(image->type), 1);
    yoco_buffer_big(&header, colour_types[image->channels], 1);
    yoco_buffer_big(&header, 0, 3); // deflate, the five filters, not interlaced
    bool ok = yoco_buffer_check(&header, error) && compress_rows(image, &packed, error);
    if (ok) {
        YocoCrcTable table;
        yoco_crc_prepare(&table);
        yoco_buffer_append(file, YOCO_PNG_SIGNATURE, 8);
        write_chunk(file, &table, "IHDR", header.bytes, header.size);
        for (size_t done = 0; done < packed.size; done += LARGEST_CHUNK)
            write_chunk(file, &table, "IDAT", packed.bytes + done,
                        YOCO_MIN(packed.size - done, LARGEST_CHUNK));
        write_chunk(file, &table, "IEND", NULL, 0);
    }
    yoco_buffer_free(&header);
    yoco_buffer_free(&packed);
    return ok && yoco_buffer_check(file, error);
}

bool yoco_png_write(const char *path, const YocoImage *image, YocoError *error) {
    YocoBuffer file = {0};
    bool ok = (yoco_png_encode(image, &file, error) || YOCO_FAIL_IN(error, "%s", path)) &&
              yoco_file_write(path, &file, error);
    yoco_buffer_free(&file);
    return ok;
}
