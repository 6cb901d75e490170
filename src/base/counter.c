#include "base/counter.h"

typedef struct {
    int64_t count;
    int place;
} PlacedCount;

static int compare_entries(const void *a, const void *b) {
    const PlacedCount *first = a;
    const PlacedCount *second = b;
    return first->count != second->count ? COMPARE(second->count, first->count)
                                         : COMPARE(first->place, second->place);
}

int *counts_rank(const int64_t *counts, size_t size) {
    PlacedCount *entries = NEW_ARRAY(PlacedCount, size);
    int *places = NEW_ARRAY(int, size);
    for (size_t i = 0; i < size; i++)
        entries[i] = (PlacedCount){counts[i], (int)i};
    memory_sort(entries, size, sizeof *entries, compare_entries);
    for (size_t i = 0; i < size; i++)
        places[i] = entries[i].place;
    free(entries);
    return places;
}

static void forget_rarer_half(Counter *counter) {
    Counter kept = {.limit = counter->limit, .forgot = true};
    int *ranked = counts_rank(counter->counts.items, counter->counts.count);
    for (size_t i = 0; i < counter->counts.count / 2; i++)
        counter_add(&kept, dict_key(&counter->keys, ranked[i]), counter->counts.items[ranked[i]]);
    free(ranked);
    counter_free(counter);
    *counter = kept;
}

int counter_add(Counter *counter, Str key, int64_t count) {
    if (counter->limit > 0 && dict_count(&counter->keys) >= counter->limit)
        forget_rarer_half(counter);
    const int id = dict_add(&counter->keys, key);
    if ((size_t)id >= counter->counts.count)
        VECTOR_PUSH(counter->counts, 0);
    counter->counts.items[id] += count;
    return id;
}

void counter_free(Counter *counter) {
    dict_free(&counter->keys);
    VECTOR_FREE(counter->counts);
}

/* The two are joined by a byte that UTF-8 never has. */
#define JOINT '\xFF'

static Buffer join(Str first, Str second) {
    Buffer key = {0};
    buffer_append(&key, first);
    buffer_push(&key, JOINT);
    buffer_append(&key, second);
    return key;
}

int counter_add_pair(Counter *counter, Str first, Str second, int64_t count) {
    Buffer key = join(first, second);
    const int id = counter_add(counter, buffer_str(&key), count);
    VECTOR_FREE(key);
    return id;
}

int64_t counter_count_pair(const Counter *counter, Str first, Str second) {
    Buffer key = join(first, second);
    const int64_t count = counter_count(counter, buffer_str(&key));
    VECTOR_FREE(key);
    return count;
}

void counter_pair(const Counter *counter, int id, Str *first, Str *second) {
    const Str key = dict_key(&counter->keys, id);
    *first = str_slice(key, 0, str_find(key, JOINT));
    *second = str_after(key, first->size + 1);
}

int64_t counter_count(const Counter *counter, Str key) {
    const int id = dict_find(&counter->keys, key);
    return id != NONE ? counter->counts.items[id] : 0;
}

int64_t counter_total(const Counter *counter) {
    int64_t total = 0;
    for (size_t id = 0; id < counter->counts.count; id++)
        total += counter->counts.items[id];
    return total;
}
