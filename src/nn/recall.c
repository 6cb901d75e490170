#include "nn/recall.h"

#include <math.h>

#include "nn/layers.h"

static const float MARGIN = 0.1F;
static const float LEAST_LENGTH = 1e-6F; /* keeps a vector of zeros finite */

/* Scales to unit length, and returns the factor. */
static float normalise(float *vector, int size) {
    const float factor = 1 / sqrtf(nn_dot(vector, vector, size) + LEAST_LENGTH * LEAST_LENGTH);
    for (int i = 0; i < size; i++)
        vector[i] *= factor;
    return factor;
}

typedef struct {
    Tensor y, logits, x, weight;
    Memory memory;
    Matrix queries;
    float *factors; /* by row: 1 / |x| */
    int *places;    /* [rows, classes]: each class's nearest key, or NONE */
    Matrix best;    /* [rows, classes]: its similarity, or 0 */
    Matrix d_best;  /* the margin loss's gradient */
} Lookup;

static int *places_of(const Lookup *op, int row) {
    return op->places + (size_t)row * (size_t)op->best.columns;
}

/* dq = sum_k d_best[k] key[k];  dx = (dq - (dq . q) q) / |x| */
static void recall_backward(Tape *tape, const void *operands) {
    const Lookup *op = operands;
    const int size = op->queries.columns;
    const int classes = op->best.columns;
    for (int r = 0; r < op->queries.rows; r++) {
        const float *dy = matrix_row(op->y.gradient, r);
        const float *best = matrix_row(op->best, r);
        const int *places = places_of(op, r);
        float *dx = matrix_row(op->x.gradient, r);
        float along = 0;
        tape->kernels->add_scaled(matrix_row(op->logits.gradient, r), dy, 1, classes);
        op->weight.gradient.data[0] += nn_dot(dy, best, classes);
        for (int k = 0; k < classes; k++) {
            if (places[k] == NONE)
                continue;
            const float d =
                (matrix_row(op->d_best, r)[k] + op->weight.value.data[0] * dy[k]) * op->factors[r];
            tape->kernels->add_scaled(dx, matrix_row(op->memory.keys, places[k]), d, size);
            along += d * best[k];
        }
        tape->kernels->add_scaled(dx, matrix_row(op->queries, r), -along, size);
    }
}

/* [rows, M]. Prediction avoids BLAS, like nn_product. */
static Matrix similarities(Tape *tape, Matrix queries, Matrix keys) {
    const Matrix result = tape_matrix(tape, queries.rows, keys.rows);
    if (tape->gradients != NULL)
        kernel_blas(result, queries, keys, BLAS_TRANSPOSE_B);
    else
        tape->kernels->multiply(result, queries, tape_transposed(tape, keys));
    return result;
}

static void find_best(const Lookup *op, int row, const float *similarity) {
    float *best = matrix_row(op->best, row);
    int *places = places_of(op, row);
    for (int k = 0; k < op->best.columns; k++)
        places[k] = NONE;
    for (int place = 0; place < op->memory.keys.rows; place++) {
        const int k = (int)op->memory.labels.data[place] - 1;
        if (k != NONE && (places[k] == NONE || similarity[place] > best[k])) {
            places[k] = place;
            best[k] = similarity[place];
        }
    }
}

/* The class of the nearest key that is not of the class `excluded`, or NONE. */
static int nearest_class(const Lookup *op, int row, int excluded) {
    const float *best = matrix_row(op->best, row);
    int nearest = NONE;
    for (int k = 0; k < op->best.columns; k++)
        if (k != excluded && places_of(op, row)[k] != NONE && (nearest == NONE || best[k] > best[nearest]))
            nearest = k;
    return nearest;
}

static void add_margin_loss(Tape *tape, const Lookup *op, int row, const float *similarity, int right) {
    const float *best = matrix_row(op->best, row);
    const int wrong = nearest_class(op, row, right);
    if (wrong == NONE || places_of(op, row)[right] == NONE || best[wrong] - best[right] + MARGIN <= 0)
        return;
    int nearer = 0;
    for (int place = 0; place < op->memory.keys.rows; place++)
        nearer += (op->memory.labels.data[place] > 0) & (similarity[place] > best[wrong]);
    if (nearer >= MEMORY_NEIGHBOURS)
        return;
    tape->loss += (double)(best[wrong] - best[right] + MARGIN);
    matrix_row(op->d_best, row)[wrong] = 1;
    matrix_row(op->d_best, row)[right] = -1;
}

Tensor nn_recall(Tape *tape, Tensor logits, Tensor x, Memory memory, Tensor weight, const int *labels,
                 Recall *recall) {
    const int rows = x.value.rows;
    const int classes = logits.value.columns;
    Lookup op = {.y = tape_tensor(tape, rows, classes), logits, x, weight, memory};
    op.queries = tape_matrix(tape, rows, x.value.columns);
    op.factors = ARENA_ARRAY(&tape->arena, float, rows);
    op.places = ARENA_ARRAY(&tape->arena, int, (size_t)rows *(size_t)classes);
    op.best = tape_matrix(tape, rows, classes);
    op.d_best = tape_matrix(tape, rows, classes);
    for (int r = 0; r < rows; r++) {
        memory_copy(matrix_row(op.queries, r), matrix_row(x.value, r),
                    (size_t)x.value.columns * sizeof(float));
        op.factors[r] = normalise(matrix_row(op.queries, r), x.value.columns);
    }
    const Matrix similarity = similarities(tape, op.queries, memory.keys);
    int *nearest = ARENA_ARRAY(&tape->arena, int, rows);
    for (int r = 0; r < rows; r++) {
        find_best(&op, r, matrix_row(similarity, r));
        const int k = nearest_class(&op, r, NONE);
        nearest[r] = k != NONE ? places_of(&op, r)[k] : NONE;
        if (labels[r] != NONE)
            add_margin_loss(tape, &op, r, matrix_row(similarity, r), labels[r]);
        memory_copy(matrix_row(op.y.value, r), matrix_row(logits.value, r), (size_t)classes * sizeof(float));
        tape->kernels->add_scaled(matrix_row(op.y.value, r), matrix_row(op.best, r), weight.value.data[0],
                                  classes);
    }
    *recall = (Recall){op.queries, nearest};
    tape_record(tape, recall_backward, &op, sizeof op);
    return op.y;
}

/* Free places have never been written, so they are the oldest. */
void nn_memorise(Memory memory, const float *query, int nearest, int label) {
    const int size = memory.keys.columns;
    const bool right = nearest != NONE && (int)memory.labels.data[nearest] == 1 + label;
    const int place = right ? nearest : kernels()->argmax(memory.ages.data, memory.keys.rows);
    float *key = matrix_row(memory.keys, place);
    if (!right)
        memset(key, 0, (size_t)size * sizeof *key);
    kernels()->add_scaled(key, query, 1, size);
    normalise(key, size);
    for (int other = 0; other < memory.keys.rows; other++)
        memory.ages.data[other] += 1;
    memory.ages.data[place] = 0;
    memory.labels.data[place] = (float)(1 + label);
}

bool nn_memory_is_valid(Memory memory, int classes) {
    bool valid = true;
    for (int place = 0; place < memory.keys.rows; place++)
        valid &= memory.labels.data[place] >= 0 && memory.labels.data[place] <= (float)classes;
    return valid;
}
