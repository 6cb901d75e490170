/* The calls that a page shows as transcripts. */
#ifndef RETAG_PAGE_SAMPLES_H
#define RETAG_PAGE_SAMPLES_H

#include "page/tallies.h"

/* The most wanted first. All zeros is empty. */
typedef struct {
    Dict indices;
    VECTOR(CallPick) list;
    size_t needed; /* so many of the first must fit, even if that cuts them short */
} WantedCalls;

void wanted_add(WantedCalls *wanted, CallPick pick); /* nothing for no call, or past the limit */
void wanted_free(WantedCalls *wanted);

/* Page data: as many as there is room for. A long call keeps its start, and the turns around its flags'
 * evidence. */
bool samples_write(JsonWriter *json, const WantedCalls *wanted, NightTallies *tallies, const Page *page,
                   Error *error);

#endif
