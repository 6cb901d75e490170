/* Sums gradients exactly, over grains and over ranks, and applies Adam.
 *
 * A grain's gradient is rounded to fixed point before it is added to anything. Integer sums are the
 * same in any order, so the weights do not depend on which rank took which grain. Only the table
 * rows that a step touched are sent and updated. */
#ifndef RETAG_NN_OPTIMISER_H
#define RETAG_NN_OPTIMISER_H

#include "nn/parameters.h"
#include "par/par.h"

typedef struct {
    Parameters *parameters;
    Gradients gradients;    /* for the tape to add to */
    float *mean, *variance; /* laid out like the parameters */
    int64_t steps;
    VECTOR(int64_t) sums; /* a header, the dense parameters, then the table's rows in `rows` */
    IntVector rows;
    int *places;              /* by table row: 1 + its place in `rows`, or 0 */
    VECTOR(uint64_t) touched; /* a bit for each table row; zero between steps */
    VECTOR(int64_t) spare;
} Optimiser;

void optimiser_init(Optimiser *optimiser, Parameters *parameters);
void optimiser_free(Optimiser *optimiser);

/* Takes one grain's gradients, leaving them zero, and its loss. */
void optimiser_collect(Optimiser *optimiser, double loss);

typedef struct {
    double loss, norm; /* per example; the norm is the gradient's, before clipping */
    bool diverged;     /* the weights were left as they were */
} StepResult;

/* Collective. A `clip` of 0 never clips. */
StepResult optimiser_step(Optimiser *optimiser, const Par *par, int examples, double rate, double clip);

#endif
