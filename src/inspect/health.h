/* Gates on a result's own rows, which catch a night whose input went wrong. */
#ifndef RETAG_INSPECT_HEALTH_H
#define RETAG_INSPECT_HEALTH_H

#include "store/result.h"

typedef struct {
    int64_t least_labelled;
    double most_rejected, most_gave_up; /* percentages: of all rows, and of the labelled ones */
} HealthLimits;

/* Fails with STATUS_GATE. `header` is that of the result at `path`, which is read only if it has to be. */
bool health_check(const HealthLimits *limits, const ResultHeader *header, const char *path, Error *error);

#endif
