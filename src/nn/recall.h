/* A key-value memory of past queries, after Kaiser et al. (2017). Its state is written, not trained. */
#ifndef RETAG_NN_RECALL_H
#define RETAG_NN_RECALL_H

#include "nn/tape.h"

enum { MEMORY_NEIGHBOURS = 64 };

/* A view of M places. All zeros in every matrix is an empty memory. */
typedef struct {
    Matrix keys;   /* [M, n], of unit length */
    Matrix labels; /* [1, M]: 1 + the key's class, or 0 for a free place */
    Matrix ages;   /* [1, M]: writes since the place's last */
} Memory;

/* What a later write needs to know of each row's look-up. It lives on the tape. */
typedef struct {
    Matrix queries;     /* of unit length */
    const int *nearest; /* the place, or NONE in an empty memory */
} Recall;

/* With q = x / |x|:  y[r, k] = logits[r, k] + weight max q[r] . key, over the keys of class k; a class
 * without keys gains nothing. `weight` is [1, 1].
 *
 * A row with a label adds max(0, q . wrong - q . right + 0.1) to the loss, for the nearest keys of
 * another class and of its own, if the wrong one is among its MEMORY_NEIGHBOURS nearest. */
Tensor nn_recall(Tape *tape, Tensor logits, Tensor x, Memory memory, Tensor weight, const int *labels,
                 Recall *recall);

/* If the place `nearest` holds this label, its key moves to the normalised q + key. Otherwise q
 * replaces the oldest key. */
void nn_memorise(Memory memory, const float *query, int nearest, int label);

/* Whether every label is 0 or that of one of the classes, as nn_recall relies on. */
bool nn_memory_is_valid(Memory memory, int classes);

#endif
