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
