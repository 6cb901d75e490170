/* Dates and times as logs write them. */
#ifndef RETAG_VALUES_MOMENT_H
#define RETAG_VALUES_MOMENT_H

#include "base/str.h"

/* Reads 2031-01-14 or 2031/01/14 at the start of `text`, with any time of day and zone as in ISO 8601,
 * and returns its size; or 0. `seconds`, which may be NULL, counts from 1970 in UTC, and a time without a
 * zone is taken as UTC. Years run from 1900 to 2099. */
size_t moment_read(Str text, int64_t *seconds);

/* The same size, or that of a date with its year last, such as 1/14/2031 or 14.01.2031; or 0. */
size_t moment_size(Str text);

#endif
