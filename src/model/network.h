/* The layers put together. docs/model.md has the equations. */
#ifndef RETAG_MODEL_NETWORK_H
#define RETAG_MODEL_NETWORK_H

#include "model/features.h"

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
