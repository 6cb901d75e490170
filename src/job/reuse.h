/* Takes rows from an earlier result instead of labelling them again. Units are matched by content,
 * so a file that was renamed keeps all its rows, and one that grew or was edited keeps all but the units that
 * changed. */
#ifndef RETAG_JOB_REUSE_H
#define RETAG_JOB_REUSE_H

#include "job/journal.h"
#include "store/result.h"

/* Collective. Copies into the journal the pending units that the result at `path` holds, and takes them
 * off `pending`. A result that is missing, damaged or made otherwise than `header` says gives none,
 * and a message. */
bool reuse_previous(const char *path, const ResultHeader *header, const Plan *plan, IntVector *pending,
                    Journal *journal, const Par *par, Error *error);

#endif
