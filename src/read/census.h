/* Counts every call's pieces, to find the calls that lie in several units and those that are too long. */
#ifndef RETAG_READ_CENSUS_H
#define RETAG_READ_CENSUS_H

#include "read/cutter.h"

typedef struct {
    int64_t key, unit; /* the first that has it */
} LongCall;

/* Censuses of different calls add up. All zeros is empty. */
typedef struct {
    VECTOR(int64_t) outside; /* by unit: a hash of what its calls have elsewhere */
    VECTOR(int64_t) open;    /* by unit: how many of them do */
    VECTOR(LongCall) long_calls;
} CallCensus;

/* `pieces` has all those of each call that it has any of, and its units count from the first file's first. */
bool census_take(CallCensus *census, Sorter *pieces, size_t units, Error *error);

/* Marks the open units, and folds the rest of their calls into their hashes. Fails as
 * call_judge_too_long does. */
bool census_apply(CallCensus *census, Units *units, const InputFile *files, const ReadOptions *options,
                  Dict *dissolved, Error *error);

void census_free(CallCensus *census);

#endif
