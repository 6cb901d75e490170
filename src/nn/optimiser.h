/* Sums gradients exactly, over grains, and applies Adam.
 *
 * A grain's gradient is rounded to fixed point before it is added to anything. Integer sums are the
 * same in any order, so the weights do not depend on how the grains were shared out. Only the table
 * rows that a step touched are summed and updated.
 *
 * Two floats also have the same sum in either order. So in a step of at most two grains, as usual, the dense
 * gradients stay floats, which is a third of the memory traffic.
 *
 * A step is optimiser_start, optimiser_collect for each grain, optimiser_align, then optimiser_step.
 * Optimisers that share a step unite their `touched` before aligning, and after it add up their `sums` and
 * the first `floats` of their gradients. */
#ifndef RETAG_NN_OPTIMISER_H
#define RETAG_NN_OPTIMISER_H

#include "nn/parameters.h"

typedef struct {
    Parameters *parameters;
    Gradients gradients;    /* for the tape to add to */
    float *mean, *variance; /* laid out like the parameters */
    int64_t steps;
    size_t floats, fixed; /* how many dense gradients this step sums in each way: all, or none */
    float *second;        /* the dense gradients of a second grain, as floats */
    int collected;        /* grains, in this step */
    VECTOR(int64_t) sums; /* a header, `fixed` values, then the table's rows in `rows` */
    IntVector rows;
    int *places;              /* by table row: 1 + its place in `rows`, or 0 */
    VECTOR(uint64_t) touched; /* a bit for each table row that this step has touched */
    VECTOR(int64_t) spare;
} Optimiser;

void optimiser_init(Optimiser *optimiser, Parameters *parameters);
void optimiser_free(Optimiser *optimiser);

void optimiser_start(Optimiser *optimiser, int grains); /* of all who share the step */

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
