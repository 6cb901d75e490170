/* Numbers as people write and say them, in digits and in English words. */
#ifndef RETAG_VALUES_NUMBER_H
#define RETAG_VALUES_NUMBER_H

#include "text/text.h"

/* Reads one spoken group at `token`, such as "oh", "double two" or "two hundred and five", and appends its
 * digits. Returns the token after it, or `token` if none starts there. Takes constant time. */
int number_take_spoken(const Text *text, int token, Buffer *digits);

/* Whether that token is a currency's sign or name. It may lie outside the text. */
bool number_is_currency(const Text *text, int token);

/* If the whole text spells a number, appends it as digits with any minus sign and decimal point. Groups
 * are joined, and leading zeros kept: "oh five, twenty one" is 0521. */
bool number_read(const Text *text, Buffer *number);

/* False if number_read would certainly fail. It is much quicker, and takes text that is not normalised. */
bool number_may_start(Str original);

#endif
