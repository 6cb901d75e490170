/* Runs the network over many sentences: in batches of like length, and long ones in overlapping
 * windows. A sentence's result is the same whatever comes with it. */
#ifndef RETAG_LABEL_PREDICTOR_H
#define RETAG_LABEL_PREDICTOR_H

#include "label/bound.h"

typedef struct {
    Features features;        /* all numbered by one lexicon */
    Constraints *constraints; /* or NULL */
    float *intents;           /* set to the logits, if the model has intents */
    int *tags;                /* set to a valid sequence, if the model has slots */
    int *bound_tags;          /* the same within the constraints, if there are any; hard spans are left out */
    bool keeps_tag_logits;    /* and so, if it fits in one window, gets those below */
    float *tag_logits;        /* [2, tokens, tags]: the network's, then the tagger's; or NULL */
} Sentence;

typedef struct Predictor Predictor;

/* int8 applies to the models that the engine covers; the rest run in fp32. */
Predictor *predictor_create(const Model *model, Precision precision);
void predictor_destroy(Predictor *predictor);

/* Results live in `arena`. Sentences of no tokens are passed over. */
void predictor_run(Predictor *predictor, Sentence *sentences, int count, Arena *arena);

#endif
