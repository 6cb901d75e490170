/* Exact decimal numbers of any length, built in place at the end of a buffer. */
#ifndef RETAG_VALUES_DECIMAL_H
#define RETAG_VALUES_DECIMAL_H

#include "base/str.h"

/* Its digits lie in `digits` from `start` on, and the point comes before `point`. */
typedef struct {
    Buffer *digits;
    size_t start, point;
} Decimal;

static inline size_t decimal_places(const Decimal *decimal) {
    return decimal->digits->count - decimal->point;
}

/* Multiplies by ten to that power, and drops leading zeros. */
void decimal_shift(Decimal *decimal, int power);
void decimal_multiply(Decimal *decimal, int factor);

/* Appends the places of a fraction below 1. False if they never end, as those of a third do. */
bool decimal_append_fraction(Buffer *digits, int64_t numerator, int64_t denominator);

/* Drops the zeros that end its places. */
void decimal_trim(Decimal *decimal);

/* Makes it text, with its sign and point. */
void decimal_finish(Decimal *decimal, bool negative);

#endif
