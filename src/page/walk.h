/* The calls of a night. In a result without a table of calls, each labelled row stands for one. */
#ifndef RETAG_PAGE_WALK_H
#define RETAG_PAGE_WALK_H

#include "page/sources.h"
#include "store/nights.h"

/* Goes forward through a night's calls. Set the first three, and leave the rest zero. */
typedef struct {
    Result *result;
    const RowRanges *fresh;
    Result *topics; /* of the same rows; or NULL */
    const Batch *batch;
    int row;                  /* of the call at hand, in `batch` */
    int64_t index, first_row; /* its number, and that of its first row */
    int topic;                /* or NONE */
    int64_t next, next_topic;
    size_t range;
    bool failed;
} NightWalk;

/* False at the end, and on failure, which sets `failed`. */
bool night_walk_next(NightWalk *walk, Error *error);

/* To a call that a walk has met, and that this one has not yet passed. */
bool night_walk_to(NightWalk *walk, int64_t index, Error *error);

static inline Column result_reason_column(const Result *result) {
    return result_has_calls(result) ? COLUMN_REASON : COLUMN_INTENT;
}

/* These are of the call at hand. */
double night_walk_start(const NightWalk *walk);                      /* seconds from 1970, or NaN */
const Json *night_walk_columns(const NightWalk *walk, Arena *arena); /* an object, or NULL */

#endif
