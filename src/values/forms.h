/* The forms of English dates and times, which grammar.c compiles.
 *
 * A form is a row of elements with spaces between them:
 *
 *     of|in       one of these words
 *     <weekday>   any form of that name
 *     DAY         a terminal, which fills a field of a When
 *     days=1      fills a field; the value may be a word of the glossary, as in month=may
 *     ~           no space comes here
 *
 * An element that ends in `?` may be left out. A phrase that gives a field two values does not match. Every
 * form takes at least one word, and none leads back to itself, so the work at each start is bounded. */
#ifndef RETAG_VALUES_FORMS_H
#define RETAG_VALUES_FORMS_H

#include <stddef.h>

typedef struct {
    const char *name, *elements;
} PhraseForm;

/* Those of one name are together. Each type has forms of its own name for running text, and forms such as
 * `date_slot` for a text that is known to be of the type. */
extern const PhraseForm PHRASE_FORMS[];
extern const size_t PHRASE_FORM_COUNT;

#endif
