/* Pairs the rows of two results, or their calls, in bounded memory.
 *
 * A row without an id pairs by its text, wherever that has moved; and else by its line, in a file that was
 * edited and not replaced. Rows that share an id, as a call's turns do, pair first where their text is the
 * same and then in order, so a turn that was put in does not shift the rest. */
#ifndef RETAG_INSPECT_DIFF_PAIRS_H
#define RETAG_INSPECT_DIFF_PAIRS_H

#include "store/result.h"

enum { OLD, NEW, SIDES };

/* Each side's row, where it lies in a batch that has its result's legend. */
typedef struct {
    const Batch *batches[SIDES];
    int rows[SIDES];
} RowPair;

/* Of rows, or of calls. */
typedef struct {
    int64_t all[SIDES], paired, changed;
} PairCounts;

static inline double pairs_changed_percent(const PairCounts *counts) {
    return 100 * (double)counts->changed / (double)MAX(counts->paired, 1);
}

static inline double pairs_removed_percent(const PairCounts *counts) {
    return 100 * (double)(counts->all[OLD] - counts->paired) / (double)MAX(counts->all[OLD], 1);
}

typedef void ChangeVisitor(void *context, const RowPair *pair);

/* Whether the input files that this column names differ in any way. */
bool pair_has_other_input(const ResultHeader *const headers[SIDES], const RowPair *pair, Column file);

/* Counts the pairs, and visits those that differ: rows in intent or spans, calls in reason or flags. */
bool diff_pair(Result *const results[SIDES], ResultTable table, ChangeVisitor *visit, void *context,
               int64_t *paired, Error *error);

#endif
