#include "tpu/format/flatbuffer.h"

#include "ops/base/memory.h"

// ---- Reading ----

static uint64_t read_at(YocoCursor *file, uint64_t position, int size) {
    yoco_cursor_seek(file, position);
    return yoco_cursor_little(file, size);
}

static size_t follow(YocoCursor *file, size_t link) {
    yoco_cursor_seek(file, link + read_at(file, link, 4));
    return file->overrun ? 0 : file->position;
}

// Where a field lies, or 0.
static size_t field(YocoCursor *file, size_t table, int slot) {
    if (!table)
        return 0;
    uint64_t vtable = (uint64_t)((int64_t)table - (int32_t)read_at(file, table, 4));
    uint64_t entry = 4 + 2 * (uint64_t)slot;
    size_t offset = entry + 2 <= read_at(file, vtable, 2) ? read_at(file, vtable + entry, 2) : 0;
    return offset ? table + offset : 0;
}

size_t yoco_flat_root(YocoCursor *file) {
    return follow(file, 0);
}

int32_t yoco_flat_number(YocoCursor *file, size_t table, int slot, int size, int32_t otherwise) {
    size_t position = field(file, table, slot);
    int64_t sign = (int64_t)1 << (8 * size - 1);
    return position ? (int32_t)(((int64_t)read_at(file, position, size) ^ sign) - sign) : otherwise;
}

size_t yoco_flat_table(YocoCursor *file, size_t table, int slot) {
    size_t link = field(file, table, slot);
    return link ? follow(file, link) : 0;
}

YocoFlatVector yoco_flat_vector(YocoCursor *file, size_t table, int slot, size_t item_size) {
    size_t vector = yoco_flat_table(file, table, slot);
    uint64_t count = vector ? read_at(file, vector, 4) : 0;
    const uint8_t *items = vector ? yoco_cursor_take(file, count * item_size) : NULL;
    return (YocoFlatVector){items, items ? (size_t)count : 0};
}

const char *yoco_flat_string(YocoCursor *file, size_t table, int slot) {
    YocoFlatVector text = yoco_flat_vector(file, table, slot, 1);
    if (text.items && yoco_cursor_little(file, 1) != 0)
        file->overrun = true;
    return text.items && !file->overrun ? (const char *)text.items : "";
}

size_t yoco_flat_table_at(YocoCursor *file, YocoFlatVector tables, size_t index) {
    file->overrun |= index >= tables.count;
    return file->overrun ? 0 : follow(file, (size_t)(tables.items - file->bytes) + 4 * index);
}

// ---- Building ----

static void append_zeros(YocoBuffer *file, size_t size) {
    uint8_t *room = yoco_buffer_extend(file, size);
    if (room)
        memset(room, 0, size);
}

// Starts an object with its first word, such that what follows that word is aligned.
static size_t begin(YocoBuffer *file, size_t link, size_t alignment, size_t first_word) {
    append_zeros(file, YOCO_ROUND_UP(file->size + 4, alignment) - 4 - file->size);
    size_t position = file->size;
    yoco_buffer_little(file, first_word, 4);
    if (!file->failed)
        yoco_flat_set_word(file->bytes + link, 0, (uint32_t)(position - link));
    return position;
}

size_t yoco_flat_add_table(YocoBuffer *file, size_t link, const YocoFlatFields *fields) {
    size_t slots = YOCO_FLAT_SLOTS;
    while (slots && !fields->present[slots - 1])
        slots--;
    size_t vtable = YOCO_ROUND_UP(file->size, 2), vtable_size = 4 + 2 * slots;
    append_zeros(file, vtable - file->size);
    yoco_buffer_little(file, vtable_size, 2);
    yoco_buffer_little(file, yoco_flat_link(0, slots), 2);
    for (size_t slot = 0; slot < slots; slot++)
        yoco_buffer_little(file, fields->present[slot] ? yoco_flat_link(0, slot) : 0, 2);
    size_t table = begin(file, link, 4, YOCO_ROUND_UP(file->size, 4) - vtable);
    for (size_t slot = 0; slot < slots; slot++)
        yoco_buffer_little(file, fields->values[slot], 4);
    return table;
}

size_t yoco_flat_add_vector(YocoBuffer *file, size_t link, const void *items, size_t count,
                            size_t item_size) {
    size_t vector = begin(file, link, 16, count);
    if (items)
        yoco_buffer_append(file, items, count * item_size);
    else
        append_zeros(file, count * item_size);
    return vector;
}

void yoco_flat_add_integers(YocoBuffer *file, size_t link, const int *values, int count) {
    begin(file, link, 4, (size_t)count);
    for (int i = 0; i < count; i++)
        yoco_buffer_little(file, (uint64_t)values[i], 4);
}

void yoco_flat_add_string(YocoBuffer *file, size_t link, const char *text) {
    begin(file, link, 4, strlen(text));
    yoco_buffer_append(file, text, strlen(text) + 1);
}
