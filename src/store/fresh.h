/* What a result adds to an earlier one. A folder of logs often keeps its old files, or has one that grows. */
#ifndef RETAG_STORE_FRESH_H
#define RETAG_STORE_FRESH_H

#include "store/result.h"

/* Half open. */
typedef struct {
    int64_t start, end;
} RowRange;

typedef VECTOR(RowRange) RowRanges; /* in order, apart, and none empty */

int64_t row_ranges_size(const RowRanges *ranges);
bool row_ranges_have(const RowRanges *ranges, int64_t row);

/* Appends the rows of `result` that come from input which `earlier` did not have, under any name. With a NULL
 * `earlier`, that is all of them. */
bool result_find_fresh(Result *result, Result *earlier, RowRanges *fresh, Error *error);

#endif
