/* Counts every call's pieces, to find the calls that lie in several units and those that are too long. */
#ifndef RETAG_READ_CENSUS_H
#define RETAG_READ_CENSUS_H

#include "read/cutter.h"

typedef struct {
    int64_t key, unit; /* the first that has it */
} LongCall;

/* What a unit's calls have elsewhere. Tallies of different calls add up. */
typedef struct {
    int unit;
    int open;        /* how many of them have anything */
    int64_t outside; /* a hash of it */
} UnitTally;

/* All zeros is empty. */
typedef struct {
    Dict units;
    VECTOR(UnitTally) tallies; /* by those; a unit whose calls are all its own has none */
    VECTOR(LongCall) long_calls;
    VECTOR(SortRecord) call; /* the pieces of one that is not yet counted */
} CallCensus;

/* Counts calls until there are `limit` tallies, or else to the end. `pieces` has all those of each call that
 * it has any of, and its units count from the first file's first. */
bool census_take(CallCensus *census, Sorter *pieces, size_t limit, Error *error);
void census_add(CallCensus *census, UnitTally tally);
void census_drop_tallies(CallCensus *census);

static inline bool census_is_complete(const CallCensus *census) {
    return census->call.count == 0;
}

/* Marks the open units, and folds the rest of their calls into their hashes. Fails as
 * call_judge_too_long does. */
bool census_apply(CallCensus *census, Units *units, const InputFile *files, const ReadOptions *options,
                  Dict *dissolved, Error *error);

void census_free(CallCensus *census);

#endif
