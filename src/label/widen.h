/* Mends slot tags whose spans cut a number, as `nine dollars` does in `forty nine dollars`. */
#ifndef RETAG_LABEL_WIDEN_H
#define RETAG_LABEL_WIDEN_H

#include "model/features.h"
#include "rules/constraints.h"
#include "values/phrases.h"

/* The tokens of each number in a sentence, in order. */
typedef struct {
    const Range *items;
    int count;
} SentenceNumbers;

/* All zeros is empty. */
typedef struct {
    Phrases phrases;
    WordNumber *plain; /* by word_place: a word that makes no number */
} NumberFinder;

/* `words` are always from the same lexicon. */
SentenceNumbers sentence_numbers(NumberFinder *finder, const Text *text, const WordNumber *words,
                                 Arena *arena);
void number_finder_free(NumberFinder *finder);

/* Gives each number that is cut to the span that has most of it. Spans of two labels may share one that a
 * slash or a colon divides, as in 4/5, and a span stays as it is if the constraints forbid the wider one.
 * `tags` is a valid sequence, and stays so. `constraints` may be NULL. */
void tags_widen(int *tags, SentenceNumbers numbers, const Features *features, const Dict *slots,
                Constraints *constraints);

#endif
