#include "base/dict.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A key's tag is the key itself and its size, if it is as short as most words are. Such a key is found
 * without a look at any other memory. A longer one has a hash, and in place of the size HASHED. */
enum { TAG_BYTES = 7, HASHED = 0xFF, NAME_BYTES = 32 };

struct __attribute__((packed, aligned(4))) DictSlot {
    uint64_t tag;
    int id_plus_one; /* 0 marks a free slot */
};

typedef struct {
    uint64_t parts[NAME_BYTES / sizeof(uint64_t)];
} NameParts;

/* They overlap to cover a key of 8 to NAME_BYTES bytes, as most labels are, with no branch on its size. */
static inline NameParts parts_of(Str key) {
    NameParts name;
    for (size_t i = 0; i < COUNT_OF(name.parts); i++)
        memcpy(&name.parts[i], key.data + MIN(8 * i, key.size - 8), 8);
    return name;
}

static inline uint64_t hash_of(Str key) {
    if (key.size > NAME_BYTES)
        return XXH3_64bits(key.data, key.size);
    const NameParts name = parts_of(key);
    uint64_t hash = key.size;
    for (size_t i = 0; i < COUNT_OF(name.parts); i++) {
        hash = (hash ^ name.parts[i]) * GOLDEN_RATIO;
        hash ^= hash >> 32;
    }
    return hash;
}

static inline bool is_same_long_key(Str a, Str b) {
    if (a.size != b.size || a.size > NAME_BYTES)
        return str_equal(a, b);
    const NameParts left = parts_of(a);
    const NameParts right = parts_of(b);
    uint64_t differences = 0;
    for (size_t i = 0; i < COUNT_OF(left.parts); i++)
        differences |= left.parts[i] ^ right.parts[i];
    return differences == 0;
}

/* Loads that overlap take the place of a loop over the key's bytes, whose end would be mispredicted. */
__attribute__((always_inline)) static inline uint64_t tag_of(Str key) {
    static const unsigned char ZEROS[sizeof(uint32_t)];
    if (key.size > TAG_BYTES)
        return hash_of(key) | (uint64_t)HASHED << 8 * TAG_BYTES;
    if (key.size == 0)
        return 0;
    const unsigned char *bytes = (const unsigned char *)key.data;
    const size_t has_quad = key.size / sizeof ZEROS;
    const unsigned char *quad = has_quad ? bytes : ZEROS;
    uint32_t head = 0;
    memcpy(&head, quad, sizeof head);
    const size_t last = key.size - 1;
    const uint64_t tail =
        (uint64_t)bytes[last] << 16 | (uint64_t)bytes[last - (last > 0)] << 8 | bytes[(last - 2) * has_quad];
    return key.size << 8 * TAG_BYTES | tail << 32 | head;
}

static inline size_t home_of(uint64_t tag) {
    const uint64_t mixed = tag * GOLDEN_RATIO;
    return (size_t)((mixed ^ mixed >> 32) * GOLDEN_RATIO >> 32);
}

/* The key's slot, or the free one where it belongs. */
static inline DictSlot *probe(const Dict *dict, Str key, uint64_t tag) {
    const size_t mask = dict->slot_count - 1;
    for (size_t i = home_of(tag) & mask;; i = (i + 1) & mask) {
        DictSlot *slot = &dict->slots[i];
        if (slot->id_plus_one == 0 ||
            (slot->tag == tag &&
             (key.size <= TAG_BYTES || is_same_long_key(key, dict_key(dict, slot->id_plus_one - 1)))))
            return slot;
    }
}

static void rebuild(Dict *dict, size_t slot_count) {
    free(dict->slots);
    dict->slots = NEW_ARRAY(DictSlot, slot_count);
    dict->slot_count = slot_count;
    for (int id = 0; id < dict_count(dict); id++) {
        const uint64_t tag = tag_of(dict_key(dict, id));
        *probe(dict, dict_key(dict, id), tag) = (DictSlot){tag, id + 1};
    }
}

int dict_add(Dict *dict, Str key) {
    if (dict->slots == NULL || 2 * dict->keys.count >= dict->slot_count)
        rebuild(dict, MAX(16, 2 * dict->slot_count));
    const uint64_t tag = tag_of(key);
    DictSlot *slot = probe(dict, key, tag);
    if (slot->id_plus_one == 0) {
        VECTOR_PUSH(dict->keys, arena_str(&dict->arena, key));
        *slot = (DictSlot){tag, dict_count(dict)};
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
    return dict->slots != NULL ? probe(dict, key, tag_of(key))->id_plus_one - 1 : NONE;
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
    for (int id = 0; id < dict_count(dict); id++)
        for (; str_is_within(key, dict_key(dict, id), edits); edits--)
            nearest = id;
    return nearest;
}
