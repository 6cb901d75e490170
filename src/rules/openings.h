/* How a pattern's matches can begin: with an entry of a list, or at a word with certain first letters. Few
 * places in a text do either, and PCRE2 need try no others. */
#ifndef RETAG_RULES_OPENINGS_H
#define RETAG_RULES_OPENINGS_H

#include "rules/tree.h"

/* Up to four folded ASCII characters, the first in the lowest byte. */
typedef struct {
    uint32_t letters, mask;
} WordOpening;

/* With neither, a match may begin anywhere. */
typedef struct {
    IntVector lists;
    VECTOR(WordOpening) words;
} Openings;

Openings openings_derive(const Node *root); /* of a pattern without verbs */
void openings_free(Openings *openings);

/* The places in one text. All zeros is ready for opening_finder_set. */
typedef struct {
    const Text *text;
    const ListHits *lists;
    IntVector word_starts;
    VECTOR(uint32_t) letters; /* by word, and then zeros, which no opening fits */
    const Openings *known;    /* whose `places` these are, or NULL */
    IntVector places;         /* ascending */
} OpeningFinder;

void opening_finder_set(OpeningFinder *finder, const Text *text, const ListHits *lists);
void opening_finder_free(OpeningFinder *finder);

/* Where a match might start, ascending; or NULL for anywhere. Valid until the next openings are asked for. */
const IntVector *opening_finder_places(OpeningFinder *finder, const Openings *openings);

/* Narrows the first and last bytes at which a match might start. False if none is left. */
bool opening_finder_narrow(OpeningFinder *finder, const Openings *openings, Range *starts);

#endif
