/* Rows of floats. Nothing here goes through BLAS products, so every CPU gives the same bits. */
#ifndef RETAG_TOPICS_VECTORS_H
#define RETAG_TOPICS_VECTORS_H

#include "base/str.h"
#include "kernel/kernel.h"
#include "par/par.h"

Matrix matrix_create(int rows, int columns); /* zeros; the caller frees its data */

static inline void matrix_copy_row(Matrix to, int to_row, Matrix from, int from_row) {
    memory_copy(matrix_row(to, to_row), matrix_row(from, from_row), (size_t)from.columns * sizeof(float));
}

float vector_dot(const float *a, const float *b, int count);
void vector_scale(float *vector, float factor, int count);
float vector_normalise(float *vector, int count); /* returns its old length; zeros stay zeros */

/* Makes the columns orthonormal, with the same span. One that the earlier ones already span becomes zeros. */
void matrix_orthonormalise(Matrix matrix);

/* Takes the products of one query with the points `first` to `first + count - 1`, in rising order. */
typedef void ProductVisitor(void *context, int query, int first, const float *products, int count);

/* Collective, and fails only on a signal to stop. The ranks share the queries. `visit` leaves `size` bytes
 * for each in `findings`, and every rank ends with all of them. */
bool products_scan(Matrix queries, Matrix points, ProductVisitor *visit, void *context, void *findings,
                   size_t size, const Par *par, Error *error);

#endif
