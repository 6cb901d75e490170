/* Dense and sparse rows of floats. Nothing here goes through BLAS products, so every CPU gives the same bits.
 */
#ifndef RETAG_KERNEL_ALGEBRA_H
#define RETAG_KERNEL_ALGEBRA_H

#include "kernel/kernel.h"

Matrix matrix_create(int rows, int columns); /* zeros; the caller frees its data */

static inline void matrix_copy_row(Matrix to, int to_row, Matrix from, int from_row) {
    memory_copy(matrix_row(to, to_row), matrix_row(from, from_row), (size_t)from.columns * sizeof(float));
}

float vector_dot(const float *a, const float *b, int count);
void vector_scale(float *vector, float factor, int count);
float vector_normalise(float *vector, int count); /* returns its old length; zeros stay zeros */

/* Makes the columns orthonormal, with the same span. One that the earlier ones already span becomes zeros. */
void matrix_orthonormalise(Matrix matrix);

typedef struct {
    int column;
    float value;
} SparseEntry;

/* A sparse matrix, by rows. */
typedef struct {
    VECTOR(SparseEntry) entries;
    VECTOR(size_t) ends;
} SparseRows;

SparseRows sparse_create(void);
void sparse_free(SparseRows *rows);

static inline size_t sparse_row_start(const SparseRows *rows, size_t row) {
    return row > 0 ? rows->ends.items[row - 1] : 0;
}

/* to = rows from, or with the transpose of rows. */
void sparse_multiply(Matrix to, const SparseRows *rows, Matrix from, bool transposed);

#endif
