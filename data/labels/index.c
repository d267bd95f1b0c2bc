// Open addressing: a key lies in the first free slot from its hash on. Half of the slots stay free.
#include "data/labels/index.h"

#include "ops/base/memory.h"
#include "ops/numbers/random.h"

static YocoIndexSlot *find_slot(const YocoIndex *index, YocoKey key) {
    for (size_t place = (size_t)yoco_hash(0, key.bytes, key.size);; place++) {
        YocoIndexSlot *slot = &index->slots[place & (index->capacity - 1)];
        if (!slot->used || (slot->size == key.size &&
                            memcmp(index->keys.bytes + slot->start, key.bytes, key.size) == 0))
            return slot;
    }
}

size_t yoco_index_get(const YocoIndex *index, YocoKey key) {
    const YocoIndexSlot *slot = index->count ? find_slot(index, key) : NULL;
    return slot && slot->used ? slot->value : YOCO_ABSENT;
}

static bool grow(YocoIndex *index, YocoError *error) {
    YocoIndex larger = *index;
    larger.capacity = YOCO_MAX(2 * index->capacity, 16);
    larger.slots = yoco_allocate(larger.capacity, sizeof(YocoIndexSlot), error);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < index->capacity; i++) {
        YocoIndexSlot slot = index->slots[i];
        if (slot.used)
            *find_slot(&larger, (YocoKey){index->keys.bytes + slot.start, slot.size}) = slot;
    }
    free(index->slots);
    *index = larger;
    return true;
}

bool yoco_index_set(YocoIndex *index, YocoKey key, size_t value, YocoError *error) {
    if (2 * index->count >= index->capacity && !grow(index, error))
        return false;
    YocoIndexSlot *slot = find_slot(index, key);
    if (!slot->used) {
        yoco_buffer_append(&index->keys, key.bytes, key.size);
        if (!yoco_buffer_check(&index->keys, error))
            return false;
        *slot = (YocoIndexSlot){index->keys.size - key.size, key.size, .used = true};
        index->count++;
    }
    slot->value = value;
    return true;
}

void yoco_index_free(YocoIndex *index) {
    free(index->slots);
    yoco_buffer_free(&index->keys);
    *index = (YocoIndex){0};
}
