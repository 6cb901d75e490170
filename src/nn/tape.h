/* The tape records whole-batch operations, and runs their backward passes in reverse. */
#ifndef RETAG_NN_TAPE_H
#define RETAG_NN_TAPE_H

#include "nn/layout.h"
#include "nn/parameters.h"

/* Both matrices belong to the tape or to the parameters. `gradient` has no data when predicting. */
typedef struct {
    Matrix value, gradient;
} Tensor;

static inline bool tensor_exists(Tensor tensor) {
    return tensor.value.data != NULL;
}

typedef struct Tape Tape;
typedef struct Operation Operation;
typedef void Backward(Tape *tape, const void *operands);

/* All zeros is ready for tape_start. */
struct Tape {
    const Parameters *parameters;
    Gradients *gradients; /* NULL when predicting */
    const Kernels *kernels;
    Random random; /* for dropout */
    Layout layout; /* set by whoever builds the graph */
    double loss;
    Operation *last;
    Arena arena, passing;
};

/* Forgets the last graph. With no gradients there is no dropout and no BLAS, so a sentence's
 * result does not depend on its batch. */
void tape_start(Tape *tape, const Parameters *parameters, Gradients *gradients, Random random);

/* Adds the gradient of tape->loss to the gradients. */
void tape_backward(Tape *tape);
void tape_free(Tape *tape);

Tensor tape_parameter(Tape *tape, int id); /* NONE gives a tensor that does not exist */

/* For operations: zeroed matrices, and recording a backward pass with a copy of its operands. */
Matrix tape_matrix(Tape *tape, int rows, int columns);
Tensor tape_tensor(Tape *tape, int rows, int columns);
Matrix tape_scratch(Tape *tape, int rows, int columns); /* not zeroed */
Tensor tape_output(Tape *tape, int rows, int columns);  /* only its gradient is zeroed */
/* Each lasts until the next, which finds that memory still in the cache. */
Matrix tape_transposed(Tape *tape, Matrix matrix);
void tape_record(Tape *tape, Backward *backward, const void *operands, size_t size);

#endif
