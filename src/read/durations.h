/* Lengths of time, as recognisers and subtitles write them. */
#ifndef RETAG_READ_DURATIONS_H
#define RETAG_READ_DURATIONS_H

#include "base/json.h"

/* [hours:]minutes:seconds[.fraction], where SRT has a comma for the point. */
bool duration_of_clock(Str text, double *seconds);

/* In seconds: a number of `units_a_second`, a clock's reading, "1.5s", "PT1M1.5S" or {"seconds":1,"nanos":5}.
 * NaN for anything else, NULL included. */
double duration_of_value(const Json *value, double units_a_second);

#endif
