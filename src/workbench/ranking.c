#include "workbench/ranking.h"

static int compare_ranked(const void *a, const void *b) {
    const Ranked *first = a;
    const Ranked *second = b;
    return first->score != second->score ? COMPARE(second->score, first->score)
                                         : COMPARE(first->id, second->id);
}

void ranking_sort(Ranking *ranking, size_t limit) {
    VECTOR_SORT(*ranking, compare_ranked);
    ranking->count = MIN(ranking->count, limit);
}

int census_add(Census *census, Str key, int64_t count) {
    const int id = dict_add(&census->keys, key);
    if ((size_t)id >= census->counts.count)
        VECTOR_PUSH(census->counts, 0);
    census->counts.items[id] += count;
    return id;
}

/* The two are joined by a byte that UTF-8 never has. */
#define JOINT '\xFF'

int census_add_pair(Census *census, Str first, Str second, int64_t count) {
    Buffer key = {0};
    buffer_append(&key, first);
    buffer_push(&key, JOINT);
    buffer_append(&key, second);
    const int id = census_add(census, buffer_str(&key), count);
    VECTOR_FREE(key);
    return id;
}

void census_pair(const Census *census, int id, Str *first, Str *second) {
    const Str key = dict_key(&census->keys, id);
    *first = str_slice(key, 0, str_find(key, JOINT));
    *second = str_after(key, first->size + 1);
}

int64_t census_count(const Census *census, Str key) {
    const int id = dict_find(&census->keys, key);
    return id != NONE ? census->counts.items[id] : 0;
}

Ranking census_ranking(const Census *census, size_t limit) {
    Ranking ranking = {0};
    for (size_t id = 0; id < census->counts.count; id++)
        VECTOR_PUSH(ranking, (Ranked){(int)id, (double)census->counts.items[id]});
    ranking_sort(&ranking, limit);
    return ranking;
}

void census_free(Census *census) {
    dict_free(&census->keys);
    VECTOR_FREE(census->counts);
}
