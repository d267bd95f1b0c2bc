// A directory entry is a tag, a type, a count, and then the values or, if they do not fit, where
// they are.
#include "data/tiff/tiff.h"
#include "ops/base/memory.h"

enum { MOST_ENTRIES = 65535, MOST_THUMBNAILS = 16, SUBFILE_TYPE = 254 };

static size_t entry_size(const YocoTiffDirectory *directory) {
    return 4 + 2 * (size_t)directory->offset_size;
}

static uint64_t integer_at(const YocoTiffDirectory *directory, const uint8_t *bytes, int size) {
    YocoCursor cursor = {.bytes = bytes, .size = (size_t)size};
    return yoco_cursor_integer(&cursor, size, directory->big_endian);
}

static bool read_next(YocoTiffDirectory *directory, YocoError *error) {
    uint8_t bytes[8];
    int count_size = directory->offset_size == 8 ? 8 : 2;
    if (!yoco_input_read(directory->input, directory->next, (size_t)count_size, bytes, error))
        return false;
    uint64_t count = integer_at(directory, bytes, count_size);
    if (count > MOST_ENTRIES)
        return YOCO_FAIL(error, "damaged TIFF directory");
    directory->count = (size_t)count;
    size_t size = directory->count * entry_size(directory);
    free(directory->entries);
    directory->entries = yoco_input_load(directory->input, directory->next + count_size,
                                         size + directory->offset_size, error);
    if (directory->entries)
        directory->next = integer_at(directory, directory->entries + size, directory->offset_size);
    return directory->entries != NULL;
}

bool yoco_tiff_directory_read(YocoTiffDirectory *directory, const YocoInput *input,
                              YocoError *error) {
    *directory = (YocoTiffDirectory){.input = input, .big_endian = input->head[0] == 'M'};
    int size = directory->offset_size = integer_at(directory, input->head + 2, 2) == 43 ? 8 : 4;
    directory->next = integer_at(directory, input->head + size, size);
    for (int skipped = 0;; skipped++) {
        int subfile_type = 0;
        if (!read_next(directory, error) ||
            !yoco_tiff_value(directory, SUBFILE_TYPE, &subfile_type, error))
            return false;
        if (subfile_type % 2 == 0 || !directory->next || skipped == MOST_THUMBNAILS)
            return true;
    }
}

static const uint8_t *find_entry(const YocoTiffDirectory *directory, int tag) {
    for (size_t i = 0; i < directory->count; i++) {
        const uint8_t *entry = directory->entries + i * entry_size(directory);
        if (integer_at(directory, entry, 2) == (uint64_t)tag)
            return entry;
    }
    return NULL;
}

uint64_t yoco_tiff_count(const YocoTiffDirectory *directory, int tag) {
    const uint8_t *entry = find_entry(directory, tag);
    return entry ? integer_at(directory, entry + 4, directory->offset_size) : 0;
}

bool yoco_tiff_values(const YocoTiffDirectory *directory, int tag, uint64_t *values, size_t count,
                      YocoError *error) {
    static const int sizes[] = {[1] = 1, [2] = 1, [3] = 2, [4] = 4, [8] = 2, [9] = 4, [16] = 8};
    const uint8_t *entry = find_entry(directory, tag);
    uint64_t type = entry ? integer_at(directory, entry + 2, 2) : 0;
    uint64_t present = yoco_tiff_count(directory, tag);
    int size = type < YOCO_COUNT(sizes) ? sizes[type] : 0;
    if (!size || present < count)
        return YOCO_FAIL(error, "damaged TIFF: tag %d is missing, short or no integer", tag);
    // The values are read into place as they are, and widened from the last to the first.
    const uint8_t *field = entry + 4 + directory->offset_size;
    if (present <= (uint64_t)(directory->offset_size / size))
        memcpy(values, field, count * size);
    else if (!yoco_input_read(directory->input,
                              integer_at(directory, field, directory->offset_size), count * size,
                              values, error))
        return false;
    while (count--)
        values[count] = integer_at(directory, (const uint8_t *)values + count * size, size);
    return true;
}

bool yoco_tiff_value(const YocoTiffDirectory *directory, int tag, int *value, YocoError *error) {
    uint64_t first;
    if (!yoco_tiff_count(directory, tag))
        return true;
    if (!yoco_tiff_values(directory, tag, &first, 1, error))
        return false;
    *value = (int)YOCO_MIN(first, INT32_MAX);
    return true;
}
