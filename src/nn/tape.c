#include "nn/tape.h"

struct Operation {
    Backward *backward;
    const void *operands;
    Operation *previous;
};

void tape_start(Tape *tape, const Parameters *parameters, Gradients *gradients, Random random) {
    arena_reset(&tape->arena);
    *tape = (Tape){.parameters = parameters,
                   .gradients = gradients,
                   .kernels = kernels(),
                   .random = random,
                   .arena = tape->arena,
                   .passing = tape->passing};
}

void tape_backward(Tape *tape) {
    for (; tape->last != NULL; tape->last = tape->last->previous)
        tape->last->backward(tape, tape->last->operands);
}

void tape_free(Tape *tape) {
    arena_free(&tape->arena);
    arena_free(&tape->passing);
}

Tensor tape_parameter(Tape *tape, int id) {
    Tensor tensor = {0};
    if (id != NONE)
        tensor.value = parameter_values(tape->parameters, id);
    if (id != NONE && tape->gradients != NULL)
        tensor.gradient =
            parameter_in(tape->parameters, id,
                         tape->parameters->list.items[id].kind == PARAMETER_DENSE ? tape->gradients->dense
                                                                                  : tape->gradients->values);
    return tensor;
}

Matrix tape_matrix(Tape *tape, int rows, int columns) {
    return matrix_of(ARENA_ZEROED(&tape->arena, float, (size_t)rows *(size_t)columns), rows, columns);
}

Matrix tape_scratch(Tape *tape, int rows, int columns) {
    return matrix_of(ARENA_ARRAY(&tape->arena, float, (size_t)rows *(size_t)columns), rows, columns);
}

static Tensor with_gradient(Tape *tape, Matrix value) {
    return (Tensor){value,
                    tape->gradients != NULL ? tape_matrix(tape, value.rows, value.columns) : (Matrix){0}};
}

Tensor tape_tensor(Tape *tape, int rows, int columns) {
    return with_gradient(tape, tape_matrix(tape, rows, columns));
}

Tensor tape_output(Tape *tape, int rows, int columns) {
    return with_gradient(tape, tape_scratch(tape, rows, columns));
}

Matrix tape_transposed(Tape *tape, Matrix matrix) {
    const int padded = ROUND_UP(matrix.rows, MEMORY_ALIGNMENT / (int)sizeof(float));
    arena_reset(&tape->passing);
    const Matrix result = {ARENA_ARRAY(&tape->passing, float, (size_t)matrix.columns *(size_t)padded),
                           matrix.columns, matrix.rows, padded};
    tape->kernels->transpose(result, matrix);
    return result;
}

void tape_record(Tape *tape, Backward *backward, const void *operands, size_t size) {
    if (tape->gradients == NULL)
        return;
    Operation *operation = ARENA_ARRAY(&tape->arena, Operation, 1);
    *operation = (Operation){backward, arena_copy(&tape->arena, operands, 1, size), tape->last};
    tape->last = operation;
}
