#include "base/dict.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint32_t hash_key(Str key) {
    return (uint32_t)XXH3_64bits(key.size > 0 ? key.data : "", key.size);
}

/* The key's slot, or the free one where it belongs. */
static DictSlot *probe(const Dict *dict, Str key, uint32_t hash) {
    const size_t mask = dict->slot_count - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        DictSlot *slot = &dict->slots[i];
        if (slot->id_plus_one == 0 ||
            (slot->hash == hash && str_equal(dict_key(dict, slot->id_plus_one - 1), key)))
            return slot;
    }
}

static void rebuild(Dict *dict, size_t slot_count) {
    free(dict->slots);
    dict->slots = NEW_ARRAY(DictSlot, slot_count);
    dict->slot_count = slot_count;
    for (int id = 0; id < dict_count(dict); id++) {
        const uint32_t hash = hash_key(dict_key(dict, id));
        *probe(dict, dict_key(dict, id), hash) = (DictSlot){hash, id + 1};
    }
}

int dict_add(Dict *dict, Str key) {
    if (dict->slots == NULL || 2 * dict->keys.count >= dict->slot_count)
        rebuild(dict, MAX(16, 2 * dict->slot_count));
    const uint32_t hash = hash_key(key);
    DictSlot *slot = probe(dict, key, hash);
    if (slot->id_plus_one == 0) {
        VECTOR_PUSH(dict->keys, arena_str(&dict->arena, key));
        *slot = (DictSlot){hash, dict_count(dict)};
    }
    return slot->id_plus_one - 1;
}

int dict_append(Dict *dict, Str key) {
    const int known = dict_count(dict);
    const int id = dict_add(dict, key);
    if (id < known)
        VECTOR_PUSH(dict->keys, dict_key(dict, id));
    return known;
}

int dict_find(const Dict *dict, Str key) {
    return dict->slots != NULL ? probe(dict, key, hash_key(key))->id_plus_one - 1 : NONE;
}

void dict_sort(Dict *dict) {
    VECTOR_SORT(dict->keys, str_compare_items);
    if (dict->slots != NULL)
        rebuild(dict, dict->slot_count);
}

void dict_clear(Dict *dict) {
    dict->keys.count = 0;
    arena_reset(&dict->arena);
    if (dict->slots != NULL)
        memset(dict->slots, 0, dict->slot_count * sizeof *dict->slots);
}

void dict_free(Dict *dict) {
    VECTOR_FREE(dict->keys);
    free(dict->slots);
    arena_free(&dict->arena);
    *dict = (Dict){0};
}

int dict_nearest(const Dict *dict, Str key, int edits) {
    int nearest = NONE;
    for (int id = 0; id < dict_count(dict); id++) {
        const int distance = str_distance(key, dict_key(dict, id));
        if (distance <= edits) {
            nearest = id;
            edits = distance - 1;
        }
    }
    return nearest;
}
