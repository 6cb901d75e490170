/* Where the built-in definitions, such as (?&date), match in one text. The grammar is asked only about the
 * places that a pattern reaches, and about each of them once. */
#ifndef RETAG_RULES_PHRASE_HITS_H
#define RETAG_RULES_PHRASE_HITS_H

#include "values/phrases.h"

enum { PHRASE_LENGTH_LIMIT = 500 }; /* code points */

/* All zeros is empty. */
typedef struct {
    Phrases phrases;
    IntVector
        places[VALUE_TYPE_COUNT]; /* by token: 1 + where its phrases are in `ends`; 0 until it is asked */
    IntVector ends;               /* runs of bytes at which phrases end, each closed by NONE */
} PhraseHits;

/* Takes constant time. The text must stay as it is. */
void phrase_hits_set(PhraseHits *hits, const Text *text);
void phrase_hits_free(PhraseHits *hits);

/* Whether a phrase of the type covers `bytes` of Text.normal; with bytes.end NONE, whether one starts there.
 */
bool phrase_hits_contain(PhraseHits *hits, ValueType type, Range bytes);

#endif
