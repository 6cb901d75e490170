/* Whole phrases that are a number, a string of digits or an amount of money. */
#ifndef RETAG_VALUES_AMOUNT_H
#define RETAG_VALUES_AMOUNT_H

#include "values/type.h"
#include "values/words.h"

/* The classes of all the words that such a phrase can hold, in running text. */
#define AMOUNT_CLASSES (WORD_MASK(WORD_CENT + 1) - 1)

/* If all the cursor's words are of the type, appends their value and sets the ISO 4217 code, which may be
 * empty. `searching` says that they come from running text, where less can be taken for granted. */
bool amount_read(PhraseCursor cursor, ValueType type, bool searching, Buffer *value, const char **currency);

#endif
