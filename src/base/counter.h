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
int64_t counter_count(const Counter *counter, Str key);
int64_t counter_total(const Counter *counter);
void counter_free(Counter *counter);

/* For a key of two strings of UTF-8. */
int counter_add_pair(Counter *counter, Str first, Str second, int64_t count);
int64_t counter_count_pair(const Counter *counter, Str first, Str second);
void counter_pair(const Counter *counter, int id, Str *first, Str *second);

/* The places of `counts`, the largest first and equals in order. The caller frees them. */
int *counts_rank(const int64_t *counts, size_t size);

#endif
