/* Kernel ridge regression from vectors of length 1 to one-hot labels. With the kernel exp(cosine - 1),
 *
 *     H = (K + 0.1 I)^-1,  A = H Y,  scores(x) = k(x) A
 *
 * and had example i been left out, its scores would have been y_i - A_i / H_ii. */
#ifndef RETAG_TRAIN_RIDGE_H
#define RETAG_TRAIN_RIDGE_H

#include "kernel/kernel.h"

/* All zeros is empty. */
typedef struct {
    int count, width, classes;
    FloatVector examples;     /* [width, count] */
    FloatVector coefficients; /* A: [count, classes] */
    FloatVector diagonal;     /* of H */
    IntVector labels;
} Ridge;

/* The time grows with the cube of the rows. */
void ridge_fit(Ridge *ridge, Matrix examples, const int *labels, int classes);
void ridge_free(Ridge *ridge);

/* Sets a row of scores for each vector, whose bits do not depend on the other rows. */
void ridge_score(const Ridge *ridge, Matrix scores, Matrix vectors);
void ridge_score_left_out(const Ridge *ridge, float *scores, int example);

#endif
