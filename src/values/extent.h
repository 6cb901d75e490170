/* Where the numbers of a text start and end. */
#ifndef RETAG_VALUES_EXTENT_H
#define RETAG_VALUES_EXTENT_H

#include "values/words.h"

/* The classes of the words that a number cannot do without. */
#define EXTENT_CLASSES \
    (WORD_MASK(WORD_SHARE + 1) - 1 - WORD_MASK(WORD_SCALE_SHORT) - WORD_MASK(WORD_SCALE_LETTER))

typedef VECTOR(Range) NumberRanges;

/* Appends the tokens of each number, in order and without overlap, and marks the words that continue one.
 * Takes linear time. */
void extent_find_numbers(Words *words, Buffer *scratch, NumberRanges *numbers);

#endif
