/* Vectors of texts, made to follow the clusters that the texts form. */
#ifndef RETAG_TEACHER_SMOOTHING_H
#define RETAG_TEACHER_SMOOTHING_H

#include "kernel/kernel.h"
#include "par/par.h"

/* Takes the rows' mean from each, and scales it to length 1. A row that equals the mean becomes zeros. */
void vectors_centre(Matrix vectors);

/* Neighbours are sought among this many rows, evenly spaced, so beyond it the cost grows only as the rows do.
 */
enum { NEIGHBOUR_CANDIDATES = 16384 };

/* Collective, and fails only on a signal to stop. With E the rows, of length 1 and of distinct texts, it
 * repeats
 *
 *     X = 0.2 E + 0.8 (the mean of X over each row's 10 nearest)
 *
 * and scales the rows of X to length 1. A neighbour counts 10 times if the row is among its own nearest too,
 * so a text that is near to many does not join their clusters. */
bool vectors_smooth(Matrix vectors, const Par *par, Error *error);

#endif
