/* A model's weights: named matrices in one flat block, and their gradients. */
#ifndef RETAG_NN_PARAMETERS_H
#define RETAG_NN_PARAMETERS_H

#include "base/dict.h"
#include "base/random.h"
#include "kernel/kernel.h"

typedef enum {
    PARAMETER_DENSE,
    PARAMETER_TABLE, /* a step reads, and so updates, only a few of its rows */
    PARAMETER_STATE, /* saved with the weights, but written by the model and not by the optimiser */
} ParameterKind;

typedef struct {
    int rows, columns;
    ParameterKind kind;
    float centre, spread; /* it starts uniform in centre +- spread */
    size_t offset;        /* in the block */
} Parameter;

/* All zeros is empty. The block holds the dense parameters, then any state, then at most one table. */
typedef struct {
    Dict names;
    VECTOR(Parameter) list; /* by name */
    float *values;
    size_t count, dense_count;
} Parameters;

/* Declare every parameter, then allocate, which sets them to zero. */
int parameters_declare(Parameters *parameters, const char *name, Parameter parameter);
void parameters_allocate(Parameters *parameters);
void parameters_randomise(Parameters *parameters, Random random); /* keyed by name */
void parameters_free(Parameters *parameters);

const Parameter *parameters_table(const Parameters *parameters); /* or NULL */

/* One parameter's part of `block`, which is laid out like the values. */
static inline Matrix parameter_in(const Parameters *parameters, int id, float *block) {
    const Parameter *parameter = &parameters->list.items[id];
    return matrix_of(block + parameter->offset, parameter->rows, parameter->columns);
}

static inline Matrix parameter_values(const Parameters *parameters, int id) {
    return parameter_in(parameters, id, parameters->values);
}

typedef struct {
    float *values;  /* laid out like the parameters */
    float *dense;   /* where the dense ones are added: `values`, unless the owner moves it */
    IntVector rows; /* of the table: all that may be nonzero, with repeats */
} Gradients;

void gradients_init(Gradients *gradients, const Parameters *parameters);
void gradients_free(Gradients *gradients);

#endif
