/* Numbers, digits, money, dates and times in English, as written and as a recogniser spells speech: their
 * values, and where they lie in a text. docs/values.md gives the rules. */
#ifndef RETAG_VALUES_PHRASES_H
#define RETAG_VALUES_PHRASES_H

#include "values/extent.h"
#include "values/grammar.h"

/* Reused from text to text; all zeros is empty. It builds its tables on first use, so keep it. */
typedef struct {
    const Text *text;
    Words words;
    Grammar *grammar;
    bool has_words, has_numbers; /* of this text */
    NumberRanges numbers;
    IntVector first_words; /* by token: the word that starts with it, or NONE */
    Buffer scratch;
} Phrases;

/* Takes constant time. The text must stay as it is while the functions below are used. */
void phrases_set(Phrases *phrases, const Text *text);
void phrases_free(Phrases *phrases);

typedef struct {
    Str text;             /* empty if there is no value; it lasts until `phrases` is next used */
    const char *currency; /* a constant: the ISO 4217 code of VALUE_MONEY, or empty */
    bool relative;        /* the value, or the lack of one, depends on the reference time */
} PhraseValue;

/* The value of the whole text. `context` is read only for dates and times. */
PhraseValue phrases_value(Phrases *phrases, ValueType type, const ValueContext *context);

typedef struct {
    int count;
    int tokens[PHRASE_WORD_LIMIT]; /* each is the token after a phrase, the longest first */
} PhraseEnds;

/* The phrases of a type that start at `token`, which may be the text's length. None starts or ends inside a
 * number. The first call for a text takes linear time, and each later one bounded time. */
void phrases_ends(Phrases *phrases, ValueType type, int token, PhraseEnds *ends);

/* The tokens of each number in the text, in order and without overlap. Takes linear time, once. */
const NumberRanges *phrases_numbers(Phrases *phrases);

/* Some tokens, which may not be empty, with the rest of any number that they cut. */
Range phrases_widen(Phrases *phrases, Range tokens);

#endif
