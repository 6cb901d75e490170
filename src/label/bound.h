/* Decodes slot tags within a text's constraints, so that the rest of the sentence adapts to them. */
#ifndef RETAG_LABEL_BOUND_H
#define RETAG_LABEL_BOUND_H

#include "model/features.h"
#include "rules/constraints.h"

/* Some tokens of a sentence, with their tag scores, which decoding overwrites. */
typedef struct {
    Range tokens;
    const Range *origins; /* from tokens.start on */
    float *const *scores;
} Stretch;

/* Hard spans come out as O, for the caller to put in. Those that start within `kept`, a range of the
 * sentence's tokens, get the best of the model's labels that theirs stands for. */
void bound_decode(int *tags, const Stretch *stretch, Range kept, const Dict *slots, Constraints *constraints,
                  Arena *scratch);

#endif
