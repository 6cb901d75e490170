/* Picks the rules that might match a text. It never leaves out one that does. */
#ifndef RETAG_RULES_PREFILTER_H
#define RETAG_RULES_PREFILTER_H

#include "rules/required.h"

Prefilter *prefilter_create(void);
void prefilter_destroy(Prefilter *prefilter);

/* Add every rule in order, then finish. */
void prefilter_add(Prefilter *prefilter, const Syntax *syntax, Arena *scratch);
void prefilter_finish(Prefilter *prefilter, int list_count);

/* What some atoms bring, in Candidates.brought: the clauses that they meet, then those clauses' rules. */
typedef struct {
    WordNumber word; /* whose atoms they are, or WORD_EDGE */
    int start, clauses, rules;
} AtomYield;

/* All zeros is empty. */
typedef struct {
    IntVector rules;           /* the result, ascending */
    IntVector met, filed;      /* what the text brings, with repeats */
    VECTOR(bool) holds;        /* by clause */
    VECTOR(uint64_t) chosen;   /* a bit for each rule */
    AtomYield *by_word;        /* by word_place */
    VECTOR(AtomYield) by_list; /* and last, what any text brings */
    IntVector brought, atoms;
    size_t of_lists; /* how much of `brought` belongs to `by_list` */
    Buffer marked;
} Candidates;

/* `candidates` is always given the same prefilter, and numbers from the same lexicon. */
void prefilter_run(const Prefilter *prefilter, const Text *text, const WordNumber *numbers,
                   const ListHits *lists, Candidates *candidates);

/* A candidate has its words in the text, but perhaps not side by side. This slower test seeks its phrases. */
bool prefilter_confirm(const Prefilter *prefilter, int rule, const Text *text, const ListHits *lists,
                       Candidates *candidates);
void candidates_free(Candidates *candidates);

#endif
