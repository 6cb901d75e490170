/* A sweep's cells gathered over their seeds: a row for each model and a column for each size of
 * training set. */
#ifndef RETAG_STUDY_DIGEST_H
#define RETAG_STUDY_DIGEST_H

#include "store/sweep.h"

/* Over the runs that gave a score. */
typedef struct {
    int runs, diverged;
    double mean, least, most;
    double deviation; /* the sample standard deviation; NaN for one run */
} Spread;

typedef struct {
    Str label;             /* what tells it from the other rows */
    const SweepCell *cell; /* the first of those that it gathers */
} DigestRow;

/* Borrows from its sweep. */
typedef struct {
    VECTOR(DigestRow) rows;
    IntVector shots;            /* of the columns, rising, and last 0 for all the data */
    bool measured[SCORE_COUNT]; /* some model was to give that score */
    Spread *spreads;
    Arena arena;
} Digest;

Digest digest_make(const Sweep *sweep);
void digest_free(Digest *digest);

/* A row of rules alone has the same in every column. */
const Spread *digest_spread(const Digest *digest, size_t row, size_t column, SweepScore score);

#endif
