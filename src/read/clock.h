/* The time of a turn, as logs and spreadsheets write it. docs/calls.md lists the forms. */
#ifndef RETAG_READ_CLOCK_H
#define RETAG_READ_CLOCK_H

#include "base/str.h"

typedef struct {
    double seconds; /* NaN if the text is no time */
    bool dated;     /* they count from 1970 in UTC, and not from the start of a call or a day */
    bool swapped;   /* day and month fit only the other way round */
    bool of_day;    /* it is written as a time of day would be, without a date */
    int zone;       /* the seconds by which the written clock is ahead of UTC */
} TurnTime;

TurnTime turn_time_read(Str text, bool day_first);

#endif
