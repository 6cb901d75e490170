/* Picks the rules that might match a text. It never leaves out one that does. */
#ifndef RETAG_RULES_PREFILTER_H
#define RETAG_RULES_PREFILTER_H

#include "rules/required.h"

Prefilter *prefilter_create(void);
void prefilter_destroy(Prefilter *prefilter);

/* Add every rule in order, then finish. */
void prefilter_add(Prefilter *prefilter, const Required *required);
void prefilter_finish(Prefilter *prefilter, int list_count);

/* All zeros is empty. */
typedef struct {
    IntVector rules;         /* the result, ascending */
    IntVector clauses;       /* those that hold */
    VECTOR(bool) holds;      /* by clause */
    VECTOR(uint64_t) chosen; /* a bit for each rule */
    IntVector ends;
    Buffer marked;
} Candidates;

void prefilter_run(const Prefilter *prefilter, const Text *text, const ListHits *lists,
                   Candidates *candidates);
void candidates_free(Candidates *candidates);

#endif
