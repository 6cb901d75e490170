/* What a phrase says of a date or a time, and the moment that follows from it. */
#ifndef RETAG_VALUES_WHEN_H
#define RETAG_VALUES_WHEN_H

#include "values/type.h"

/* Each with its name in the forms. */
#define WHEN_FIELDS(X)                                                                     \
    X(YEAR, "year")                                                                        \
    X(SHORT_YEAR, "short_year") /* without its century */                                  \
    X(MONTH, "month")                                                                      \
    X(DAY, "day")     /* -1 is the last */                                                 \
    X(FIRST, "first") /* of two numbers that are a day and a month in either order */      \
    X(SECOND, "second")                                                                    \
    X(YYYYMMDD, "yyyymmdd")                                                                \
    X(YEAR_LAST, "year_last") /* eight digits: FIRST, SECOND and the year */               \
    X(WEEKDAY, "weekday")                                                                  \
    X(NTH, "nth")       /* such weekday of the month; -1 is the last */                    \
    X(EASTER, "easter") /* days from Easter Sunday */                                      \
    X(DAYS, "days")     /* from today; and likewise from this week, month and year */      \
    X(WEEKS, "weeks")                                                                      \
    X(MONTHS, "months")                                                                    \
    X(YEARS, "years")                                                                      \
    X(WHICH, "which")         /* the last, this or the next such day */                    \
    X(TENSE, "tense")         /* overrides the context's */                                \
    X(OTHER_DAY, "other_day") /* today does not fit */                                     \
    X(DIRECTION, "direction") /* 1 or -1: of a span from the day named, or from now */     \
    X(COUNT, "count")                                                                      \
    X(HALF, "half")                                                                        \
    X(UNIT, "unit")                                                                        \
    X(MORE_COUNT, "more_count")                                                            \
    X(MORE_UNIT, "more_unit")                                                              \
    X(LAST_WEEKDAY, "last_weekday") /* that of the day where the span ends */              \
    X(SEEK, "seek")                 /* 1 or -1: the span lasts until that weekday comes */ \
    X(NOW, "now")                   /* the time of day is that of the reference */         \
    X(HOUR, "hour")                                                                        \
    X(MINUTE, "minute")                                                                    \
    X(SECONDS, "seconds")                                                                  \
    X(HHMM, "hhmm")                                                                        \
    X(LEAD, "lead") /* minutes past the hour */                                            \
    X(TO, "to")     /* before it, instead */                                               \
    X(MERIDIEM, "meridiem")                                                                \
    X(PART, "part")                                                                        \
    X(EXACT, "exact") /* the clock has 24 hours */                                         \
    X(BARE, "bare")   /* in running text, it needs a word such as "at" before it */

#define WHEN_ENUMERATOR(name, spelling) WHEN_##name,
typedef enum { WHEN_FIELDS(WHEN_ENUMERATOR) WHEN_FIELD_COUNT } WhenField;

/* All zeros says nothing, and a field that is not said is 0. */
typedef struct {
    uint64_t said; /* a bit for each field */
    int fields[WHEN_FIELD_COUNT];
} When;

static inline bool when_has(const When *when, WhenField field) {
    return (when->said >> field & 1) != 0;
}

static inline void when_set(When *when, WhenField field, int value) {
    when->said |= UINT64_C(1) << field;
    when->fields[field] = value;
}

/* False for "february 30" or "15 am", which are wrong whatever the context. */
bool when_is_possible(const When *when);

/* Gives seconds from 1970, or since midnight for a time. Sets `*relative` if the answer, or the lack of one,
 * depends on the reference time, and otherwise leaves it alone. */
bool when_resolve(const When *said, ValueType type, const ValueContext *context, int64_t *seconds,
                  bool *relative);

/* Appends it as in ISO 8601. */
void when_write(int64_t seconds, ValueType type, Buffer *text);

#endif
