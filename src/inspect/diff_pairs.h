/* Pairs the rows of two results, in bounded memory.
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

typedef void ChangeVisitor(void *context, const RowPair *pair);

/* Counts the pairs, and visits those whose intent or spans differ. */
bool diff_pair_rows(Result *const results[SIDES], ChangeVisitor *visit, void *context, int64_t *paired,
                    Error *error);

#endif
