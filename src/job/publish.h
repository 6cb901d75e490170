/* A folder of dated results, and the link latest.h5 to the one that readers should use. */
#ifndef RETAG_JOB_PUBLISH_H
#define RETAG_JOB_PUBLISH_H

#include "base/str.h"

typedef struct {
    const char *candidate; /* a result in that folder */
    const char *date;      /* YYYY-MM-DD */
    int64_t keep;          /* how many dated results, the new one among them; 0 for all */
} Publication;

/* Gives the candidate a dated name, which it appends to `name`, moves the link, and then prunes.
 * Wherever it fails or is killed, the link leads to a whole result. */
bool publish_result(const Publication *publication, Buffer *name, Error *error);

bool publish_is_date(Str text);

#endif
