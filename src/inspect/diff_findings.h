/* Tallies of the changes between two results, with a few examples of each. */
#ifndef RETAG_INSPECT_DIFF_FINDINGS_H
#define RETAG_INSPECT_DIFF_FINDINGS_H

#include "inspect/diff_pairs.h"

enum { DIFF_EXAMPLES = 2 };

typedef enum {
    CAUSE_TEXT,
    CAUSE_RULE,
    CAUSE_MODEL,
    CAUSE_OPTIONS,
    CAUSE_CALL,
    CAUSE_OTHER,
    CAUSE_COUNT
} Cause;

typedef struct {
    Cause cause;
    int change; /* for CAUSE_RULE, in RuleDiff.changes */
} Blame;

typedef struct {
    Str id, text;
    Str values[SIDES]; /* for a slot change the spans' text, and for a changed text that */
} DiffExample;

/* A list of findings leaves at 0 what it does not tell apart. */
typedef struct {
    int kind;         /* a SlotChange */
    int items[SIDES]; /* the old and new label or flag, or NONE */
    Blame blame;
} Difference;

typedef struct {
    Difference what;
    int64_t count;
    DiffExample examples[DIFF_EXAMPLES]; /* the first ones */
} Finding;

/* All zeros is empty. */
typedef struct {
    Dict keys;
    VECTOR(Finding) list;
    Arena arena;
} Findings;

/* Counts one more. Returns the example that it becomes, for the caller to fill in; or NULL. */
DiffExample *findings_note(Findings *findings, Difference what);
Str findings_excerpt(Findings *findings, Str text); /* a copy of its start, for an example */

void findings_sort(Findings *findings); /* the commonest first; nothing is noted afterwards */
void findings_free(Findings *findings);

#endif
