/* The forms of dates and times, compiled, and the search for every way that they fit some words. */
#ifndef RETAG_VALUES_GRAMMAR_H
#define RETAG_VALUES_GRAMMAR_H

#include "values/when.h"
#include "values/words.h"

enum { PHRASE_WORD_LIMIT = 48 }; /* of a date or a time, and of any phrase in running text */

typedef struct Grammar Grammar;

/* Adds the forms' own words to the glossary, so it comes before any words are looked up there. */
Grammar *grammar_create(Glossary *glossary);
void grammar_destroy(Grammar *grammar);

/* Hears of each phrase that fits: what it says, and the word after it. */
typedef void (*GrammarListener)(void *listener, const When *when, const PhraseWord *end);

/* Finds the phrases of a date, time or datetime that start at the cursor. `searching` picks the forms for
 * running text over those for a slot. */
void grammar_match(const Grammar *grammar, ValueType type, bool searching, PhraseCursor cursor,
                   GrammarListener hear, void *listener);

#endif
