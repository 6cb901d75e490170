/* Where the intent head looks in a text. It runs on the tape, so it is for showing a few rows. */
#ifndef RETAG_LABEL_ATTENTION_H
#define RETAG_LABEL_ATTENTION_H

#include "model/features.h"
#include "model/model.h"

typedef struct {
    Range origin; /* the token's code points in the original text */
    float weight;
} TokenWeight;

typedef struct Attender Attender;

/* The model and the rules must outlive it. */
Attender *attender_create(const Model *model, const RuleSet *rules);
void attender_destroy(Attender *attender);

/* One weight a token, summing to 1 and valid until the next use. `*count` is 0 if the text has no tokens,
 * or the model lacks that intent or has no attention. One-sided attention is the same for every intent.
 * A long text goes through in pieces, which share the weight by their lengths. */
const TokenWeight *attender_run(Attender *attender, Str text, Str intent, int *count);

/* The same for a sentence that has tokens, as a labeller saw it in its call; NULL where that gives none. */
const TokenWeight *attender_weigh(Attender *attender, const Features *features, int intent);

#endif
