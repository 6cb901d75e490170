/* The `value` of a slot: the canonical form that a list gives its text, or else the number that it spells. */
#ifndef RETAG_RULES_VALUES_H
#define RETAG_RULES_VALUES_H

#include "rules/rules.h"

Values *values_create(void);
void values_destroy(Values *values);
void values_add_entry(Values *values, int list, Str entry, Str value);

/* Notes that a slot rule calls the list inside a group with that label. All entries come first. */
void values_add_use(Values *values, int list, Str label);

/* Remembers recent answers, since most slots repeat. All zeros is empty; it serves one `Values`. */
typedef struct {
    Dict asked;        /* by label and text */
    StrVector answers; /* by those */
    Arena arena;
    Buffer scratch;
    Text text;
} ValueFinder;

/* The value of a slot with that label and text, or empty. It holds no line end, and lasts until the next
 * call. */
Str value_finder_run(ValueFinder *finder, const Values *values, Str label, Str words);
void value_finder_free(ValueFinder *finder);

#endif
