/* The layers put together. docs/model.md has the equations. */
#ifndef RETAG_MODEL_NETWORK_H
#define RETAG_MODEL_NETWORK_H

#include "model/features.h"

/* A sentence of at least one token, as one pass sees it. */
typedef struct {
    const Features *features;
    bool hide_rules;         /* from the input and output levels; clue words still guide attention */
    const WordSight *sights; /* by token, or NULL */
    int intent;              /* the right one, or NONE */
    const int *tags;         /* the right ones, or NULL */
} Sample;

/* [S, intents] and [T, tags], in the order of tape->layout. A missing head's does not exist. */
typedef struct {
    Tensor intents, tags;
    Recall intent_recall, tag_recall; /* no data without a memory */
    Tensor attention;                 /* [T, 1 or intents]: the positive side's scores, before the softmax */
} Logits;

/* Runs samples, longest first, on a started tape. What they know of the right labels, and their
 * guidance with the weight `beta`, adds to the tape's loss. */
Logits network_run(Tape *tape, const Model *model, const Sample *samples, int count, double beta);

#endif
