#include "inspect/ranking.h"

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

Ranking counter_ranking(const Counter *counter, size_t limit) {
    Ranking ranking = {0};
    for (size_t id = 0; id < counter->counts.count; id++)
        VECTOR_PUSH(ranking, (Ranked){(int)id, (double)counter->counts.items[id]});
    ranking_sort(&ranking, limit);
    return ranking;
}

void counter_write_pairs(const Counter *counter, Sheet *sheet, const Heading *columns, const char *key,
                         const char *title) {
    Ranking ranking = counter_ranking(counter, SIZE_MAX);
    table_start(sheet, columns);
    for (size_t i = 0; i < ranking.count; i++) {
        Str first;
        Str second;
        counter_pair(counter, ranking.items[i].id, &first, &second);
        table_number(sheet, ranking.items[i].score, 0);
        table_text(sheet, first);
        table_text(sheet, second);
    }
    table_end(sheet, key, title, sheet->top);
    VECTOR_FREE(ranking);
}
