/* What a teacher's tokeniser works on and gives. Places count code points of the original text. */
#ifndef RETAG_ENCODER_SUBWORD_H
#define RETAG_ENCODER_SUBWORD_H

#include "base/str.h"

/* A character at some stage of normalisation, and the place that it came from. */
typedef struct {
    int32_t code;
    int start, end;
} Glyph;

typedef VECTOR(Glyph) GlyphVector;

/* The range is empty for the two marks around a text. Neighbours' ranges overlap where one character
 * gave several subwords, and a subword that starts a word may take in the space before it. */
typedef struct {
    int id; /* in the teacher's vocabulary */
    int start, end;
} Subword;

typedef VECTOR(Subword) SubwordVector;

#endif
