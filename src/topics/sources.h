/* Which rows of each source may be drawn. Where results are held against results, each gives the rows that
 * the one before it lacks, and one that masks less than the present gives none. Logs give all their rows. */
#ifndef RETAG_TOPICS_SOURCES_H
#define RETAG_TOPICS_SOURCES_H

#include "job/plan.h"
#include "store/fresh.h"

/* Whether that source is a whole result that gives only these rows. */
static inline bool sources_is_night(const RowRanges *rows) {
    return rows->count > 0 && rows->items[0].end < INT64_MAX;
}

/* Collective. Fills `rows` for the present, and then for each of `against`; the caller frees each. */
bool sources_choose_rows(RowRanges *rows, const Plan *plan, const StrVector *against, const Par *par,
                         Error *error);

#endif
