/* Sorts any number of records in bounded memory: sorted runs are spilled, then merged.
 * A sorter remembers its first failure and then acts as if empty, so one check at the end will do. */
#ifndef RETAG_BASE_SORTER_H
#define RETAG_BASE_SORTER_H

#include "base/spill.h"

/* Ordered by key, then by place. */
typedef struct {
    uint64_t key;
    int64_t place;
    uint64_t load[4];
} SortRecord;

typedef struct SorterRun SorterRun;

/* All zeros is empty. */
typedef struct {
    size_t run_length; /* the records to hold in memory, or 0 for the usual number */
    int64_t count;
    VECTOR(SortRecord) records;
    VECTOR(SorterRun) runs; /* a heap, once merging has begun */
    Spill spill;
    bool merging, failed;
    Error error;
} Sorter;

/* Add every record, then take them. */
void sorter_add(Sorter *sorter, SortRecord record);
bool sorter_next(Sorter *sorter, SortRecord *record); /* false at the end */

bool sorter_check(const Sorter *sorter, Error *error);
void sorter_free(Sorter *sorter); /* leaves it empty */

#endif
