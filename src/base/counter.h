/* Counts strings. */
#ifndef RETAG_BASE_COUNTER_H
#define RETAG_BASE_COUNTER_H

#include "base/dict.h"

/* All zeros is empty, and has no limit. */
typedef struct {
    Dict keys;
    VECTOR(int64_t) counts; /* by key */
    int limit;              /* at this many keys, the rarer half is forgotten */
    bool forgot;            /* so the counts are lower bounds */
} Counter;

int counter_add(Counter *counter, Str key, int64_t count); /* the key's id, until something is forgotten */
void counter_free(Counter *counter);

/* The places of `counts`, the largest first and equals in order. The caller frees them. */
int *counts_rank(const int64_t *counts, size_t size);

#endif
