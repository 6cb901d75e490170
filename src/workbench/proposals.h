/* Patterns that might make good rules, found by counting tokens. The counts only shortlist them: what a
 * pattern really matches is for the rule engine to say. */
#ifndef RETAG_WORKBENCH_PROPOSALS_H
#define RETAG_WORKBENCH_PROPOSALS_H

#include "batch/labels.h"

/* What rules are to find: each example's intent, and then each of its spans. */
typedef struct {
    const Batch *examples;
    size_t *starts; /* by example, and one more */
    bool *open;     /* by target: it has a label, and no rule covers it */
} Targets;

typedef struct {
    int64_t support;  /* the fewest uncovered targets that a rule must find */
    double precision; /* percent */
} Standards;

typedef struct {
    Str source; /* a line of a rule file */
    int cost;   /* how involved it is, and so how likely to fit by chance: 1 for a word or a shape */
} Proposal;

enum { COST_OF_PAIR = 5 }; /* of words with anything between them; the highest */

typedef VECTOR(Proposal) Proposals;

/* Appends the most promising of each kind. Their strings are allocated in `arena`. */
void proposals_find(Proposals *proposals, const Targets *targets, Standards standards, Arena *arena);

#endif
