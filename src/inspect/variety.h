/* Choosing a few texts that stand for many. */
#ifndef RETAG_INSPECT_VARIETY_H
#define RETAG_INSPECT_VARIETY_H

#include "base/str.h"

typedef struct {
    Str wording; /* tokens, separated by spaces */
    double weight;
} Weighted;

/* Appends up to `wanted` indices, the most useful first. It greedily raises
 *     sum over texts j of  weight(j) * max over chosen i of  similarity(i, j),
 * the facility location objective, with the cosine of tf-idf vectors of words and pairs of words. */
void variety_choose(IntVector *chosen, const Weighted *texts, size_t count, size_t wanted);

#endif
