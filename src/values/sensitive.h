/* Finds what may be a card, phone or account number or an e-mail address, written or spoken in English.
 * It errs towards finding too much. docs/redaction.md gives the rules. */
#ifndef RETAG_VALUES_SENSITIVE_H
#define RETAG_VALUES_SENSITIVE_H

#include "values/words.h"

/* Reused from text to text; all zeros is empty. */
typedef struct {
    VECTOR(Range) found; /* in tokens; they may overlap */
    Words words;
    Buffer digits;
} Sensitive;

/* Takes linear time. `is_turn` says that the text is all that someone said, so that a short number by
 * itself may be part of a long one. */
void sensitive_find(Sensitive *sensitive, const Text *text, bool is_turn);
void sensitive_free(Sensitive *sensitive);

#endif
