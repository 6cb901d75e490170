/* The calls whose reason or flags changed between two results, and why. */
#ifndef RETAG_INSPECT_DIFF_CALLS_H
#define RETAG_INSPECT_DIFF_CALLS_H

#include "base/sorter.h"
#include "inspect/diff_rules.h"

/* Borrows from the results. All zeros is empty. */
typedef struct {
    PairCounts counts;
    int64_t reason_changed, flags_changed;
    Findings moves, flags; /* each with its blame. A flag is NONE on the side that does not raise it */

    Result *results[SIDES];
    const ResultHeader *headers[SIDES];
    const RuleDiff *rules;
    bool span_files;
    Sorter traces;
} CallDiff;

/* Start, note every changed row with its blame, and finish. */
void call_diff_start(CallDiff *diff, Result *const results[SIDES], const RuleDiff *rules);
void call_diff_note_row(CallDiff *diff, const RowPair *pair, bool slots_changed, Blame blame);
bool call_diff_finish(CallDiff *diff, Error *error);
void call_diff_free(CallDiff *diff);

#endif
