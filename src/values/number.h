/* Whole numbers as people write and say them, in digits and in English words. Every function that takes
 * something moves the cursor only if it succeeds. */
#ifndef RETAG_VALUES_NUMBER_H
#define RETAG_VALUES_NUMBER_H

#include "values/words.h"

/* A numeral of so many digits, up to 18, that is no ordinal. */
bool number_take_numeral(PhraseCursor *cursor, size_t fewest, size_t most, int64_t *value);

/* "seven", "forty-two", or their ordinals. Zero is not among them. */
bool number_take_below_hundred(PhraseCursor *cursor, int64_t *value);

/* "zero", or "oh" and its like. */
bool number_take_zero(PhraseCursor *cursor);

/* "two hundred and five", "40 thousand", or a numeral below a thousand. */
bool number_take_cardinal(PhraseCursor *cursor, int64_t *value);

/* Takes one of the `marks` and a numeral with no space before either, and appends the numeral. `count` is
 * its number of digits, or 0 for any. */
bool number_take_attached(PhraseCursor *cursor, const char *marks, size_t count, Buffer *digits);

/* What is said in one breath when digits are dictated. */
typedef struct {
    size_t size;    /* in digits */
    int64_t value;  /* or -1, for over 18 digits */
    int64_t count;  /* what it starts with, before any scale: the 3 of "three thousand" */
    int zeros;      /* of its greatest scale word */
    bool written;   /* it is a numeral */
    bool thousands; /* with commas */
} NumberGroup;

/* Takes "oh", "double two", "two hundred and five", 0123, 1,200 or 23rd, and appends its digits. A spoken
 * group takes constant time. */
bool number_take_group(PhraseCursor *cursor, Buffer *digits, NumberGroup *group);

/* Groups in a row, with any dashes, commas and brackets between them. */
typedef struct {
    int count;
    NumberGroup first[3];
    size_t size;            /* in digits */
    bool divided;           /* a mark comes before a numeral */
    bool dotted;            /* a dot or a slash divides two groups */
    bool opened;            /* it starts with a bracket or a plus sign */
    bool scaled, thousands; /* some group has a scale word; has commas */
} NumberRun;

/* Appends the digits of as many groups as there are. `dots` lets dots, slashes and "dash" divide them. */
NumberRun number_take_run(PhraseCursor *cursor, bool dots, Buffer *digits);

#endif
