/* Sums gradients exactly, over grains, and applies Adam.
 *
 * A grain's gradient is rounded to fixed point before it is added to anything. Integer sums are the
 * same in any order, so the weights do not depend on how the grains were shared out. Only the table
 * rows that a step touched are summed and updated.
 *
 * A step is optimiser_collect for each grain, optimiser_align, then optimiser_step. Optimisers that share
 * a step unite their `touched` before aligning, and add up their `sums` after it. */
#ifndef RETAG_NN_OPTIMISER_H
#define RETAG_NN_OPTIMISER_H

#include "nn/parameters.h"

typedef struct {
    Parameters *parameters;
    Gradients gradients;    /* for the tape to add to */
    float *mean, *variance; /* laid out like the parameters */
    int64_t steps;
    VECTOR(int64_t) sums; /* a header, the dense parameters, then the table's rows in `rows` */
    IntVector rows;
    int *places;              /* by table row: 1 + its place in `rows`, or 0 */
    VECTOR(uint64_t) touched; /* a bit for each table row that this step has touched */
    VECTOR(int64_t) spare;
} Optimiser;

void optimiser_init(Optimiser *optimiser, Parameters *parameters);
void optimiser_free(Optimiser *optimiser);

/* Takes one grain's gradients, leaving them zero, and its loss. */
void optimiser_collect(Optimiser *optimiser, double loss);

/* Lays out `sums` by the rows of `touched`, ascending, and clears that. */
void optimiser_align(Optimiser *optimiser);

typedef struct {
    double loss, norm; /* per example; the norm is the gradient's, before clipping */
    bool diverged;     /* the weights were left as they were */
} StepResult;

/* A `clip` of 0 never clips. */
StepResult optimiser_step(Optimiser *optimiser, int examples, double rate, double clip);

#endif
