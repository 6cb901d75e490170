/* The types of values, and what reading one may depend on. */
#ifndef RETAG_VALUES_TYPE_H
#define RETAG_VALUES_TYPE_H

#include "base/str.h"

typedef enum {
    VALUE_UNTYPED, /* a number, digits or money, whichever the text looks like */
    VALUE_NUMBER,
    VALUE_DIGITS,
    VALUE_MONEY,
    VALUE_DATE,
    VALUE_TIME,
    VALUE_DATETIME,
    VALUE_TYPE_COUNT
} ValueType;

/* Which of the days that fit is meant. */
typedef enum { TENSE_PAST = -1, TENSE_NEAREST, TENSE_FUTURE } ValueTense;

/* All zeros has no reference time, takes the nearest fit and reads the month first. */
typedef struct {
    bool has_now;
    bool lacks_clock; /* only the day of `now` is known */
    int64_t now;      /* seconds from 1970 on the speaker's clock, as if that showed UTC */
    ValueTense tense;
    bool day_first;
} ValueContext;

/* As rule files spell them: "number", "digits" and so on; "nearest", "past" and "future". */
const char *value_type_name(ValueType type); /* empty for VALUE_UNTYPED */
bool value_type_find(Str name, ValueType *type);
const char *value_type_nearest(Str name); /* the one that it is a slip for, or NULL */
bool value_tense_find(Str name, ValueTense *tense);

static inline bool value_type_is_temporal(ValueType type) {
    return type >= VALUE_DATE;
}

#endif
