/* A set of strings, numbered from 0 in the order they were added. All zeros is empty. */
#ifndef RETAG_BASE_DICT_H
#define RETAG_BASE_DICT_H

#include "base/arena.h"

enum { NONE = -1 }; /* in place of any id or index */

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15) /* a product with it has well mixed high bits */

typedef struct DictSlot DictSlot;

typedef struct {
    StrVector keys; /* NUL-terminated copies, which never move */
    DictSlot *slots;
    size_t slot_count;
    Arena arena;
} Dict;

int dict_add(Dict *dict, Str key);        /* the key's id, old or new */
int dict_append(Dict *dict, Str key);     /* a new id even for an old key, which then has several */
int dict_find(const Dict *dict, Str key); /* or NONE */
void dict_sort(Dict *dict);               /* renumbers the keys in bytewise order */
void dict_clear(Dict *dict);              /* keeps the memory */
void dict_free(Dict *dict);

/* The key that `key` is most likely a misspelling of, within `edits`; or NONE. */
int dict_nearest(const Dict *dict, Str key, int edits);

static inline int dict_count(const Dict *dict) {
    return (int)dict->keys.count;
}

static inline Str dict_key(const Dict *dict, int id) {
    return dict->keys.items[id];
}

#endif
