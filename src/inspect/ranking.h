/* Putting things in order of a score. */
#ifndef RETAG_INSPECT_RANKING_H
#define RETAG_INSPECT_RANKING_H

#include "base/counter.h"
#include "inspect/sheet.h"

typedef struct {
    int id;
    double score;
} Ranked;

typedef VECTOR(Ranked) Ranking;

/* Keeps the best `limit`: the highest score first, and among equals the lowest id. */
void ranking_sort(Ranking *ranking, size_t limit);

Ranking counter_ranking(const Counter *counter, size_t limit); /* the commonest; the caller frees it */

/* A table of three columns: each count and its pair, the commonest first. */
void counter_write_pairs(const Counter *counter, Sheet *sheet, const Heading *columns, const char *key,
                         const char *title);

#endif
