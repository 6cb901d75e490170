/* A sweep's cells gathered over their seeds: a row for each model and a column for each size of
 * training set. */
#ifndef RETAG_REPORT_SWEEP_SUMMARY_H
#define RETAG_REPORT_SWEEP_SUMMARY_H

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
} SummaryRow;

/* Borrows from its sweep. */
typedef struct {
    VECTOR(SummaryRow) rows;
    IntVector shots;            /* of the columns, rising, and last 0 for all the data */
    bool measured[SCORE_COUNT]; /* some model was to give that score */
    Spread *spreads;
    Arena arena;
} Summary;

Summary summary_make(const Sweep *sweep);
void summary_free(Summary *summary);

/* A row of rules alone has the same in every column. */
const Spread *summary_spread(const Summary *summary, size_t row, size_t column, SweepScore score);

#endif
