/* Putting things in order of a score, and counting strings. */
#ifndef RETAG_WORKBENCH_RANKING_H
#define RETAG_WORKBENCH_RANKING_H

#include "base/dict.h"

typedef struct {
    int id;
    double score;
} Ranked;

typedef VECTOR(Ranked) Ranking;

/* Keeps the best `limit`: the highest score first, and among equals the lowest id. */
void ranking_sort(Ranking *ranking, size_t limit);

/* All zeros is empty. */
typedef struct {
    Dict keys;
    VECTOR(int64_t) counts; /* by key */
} Census;

int census_add(Census *census, Str key, int64_t count); /* returns the key's id */
int census_add_pair(Census *census, Str first, Str second, int64_t count);
void census_pair(const Census *census, int id, Str *first, Str *second);
int64_t census_count(const Census *census, Str key);
Ranking census_ranking(const Census *census, size_t limit); /* the commonest; the caller frees it */
void census_free(Census *census);

#endif
