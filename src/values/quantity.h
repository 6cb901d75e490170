/* The size of something, without its sign or unit: whole, decimal or a fraction, times any scale. */
#ifndef RETAG_VALUES_QUANTITY_H
#define RETAG_VALUES_QUANTITY_H

#include "values/decimal.h"
#include "values/number.h"
#include "values/type.h"

typedef struct {
    ValueType type; /* VALUE_UNTYPED, VALUE_NUMBER or VALUE_MONEY */
    bool searching; /* in running text, rather than in a slot that is said to be of the type */
    bool priced;    /* a currency is named */
} QuantitySetting;

/* Appends its digits to an empty decimal. After a failure the cursor and the digits are of no use. */
bool quantity_take(PhraseCursor *cursor, QuantitySetting setting, Decimal *decimal);

#endif
