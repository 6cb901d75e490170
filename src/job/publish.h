/* A folder of dated results, and the links latest.h5 and latest.h5.d to the one that readers should use and
 * to its outputs. */
#ifndef RETAG_JOB_PUBLISH_H
#define RETAG_JOB_PUBLISH_H

#include "base/arena.h"

typedef struct {
    const char *candidate; /* a result in that folder */
    const char *date;      /* YYYY-MM-DD */
    int64_t keep;          /* how many dated results, the new one among them; 0 for all */
} Publication;

/* Gives the candidate a dated name, which it appends to `name`, moves the links, and then prunes.
 * Wherever it fails or is killed, they lead to one whole result and its own outputs. */
bool publish_result(const Publication *publication, Buffer *name, Error *error);

/* The paths of the whole results beside `candidate` that are dated no later than latest.h5, the oldest first.
 */
void publish_list_earlier(const char *candidate, Arena *arena, StrVector *paths);

bool publish_is_date(Str text);

#endif
