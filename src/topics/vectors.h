/* Products of many rows with many. None goes through BLAS, so every CPU gives the same bits. */
#ifndef RETAG_TOPICS_VECTORS_H
#define RETAG_TOPICS_VECTORS_H

#include "base/str.h"
#include "kernel/algebra.h"
#include "par/par.h"

/* Takes the products of one query with the points `first` to `first + count - 1`, in rising order. */
typedef void ProductVisitor(void *context, int query, int first, const float *products, int count);

/* Collective, and fails only on a signal to stop. The ranks share the queries. `visit` leaves `size` bytes
 * for each in `findings`, and every rank ends with all of them. */
bool products_scan(Matrix queries, Matrix points, ProductVisitor *visit, void *context, void *findings,
                   size_t size, const Par *par, Error *error);

#endif
