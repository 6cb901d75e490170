/* A sweep: every cell of a grid trained and scored. Each cell runs on one rank. */
#ifndef RETAG_STUDY_SWEEP_H
#define RETAG_STUDY_SWEEP_H

#include "encoder/encoder.h"
#include "par/par.h"
#include "study/grid.h"
#include "train/pool.h"

/* Of `count` separate runs that share a grid, number `index` takes the cells that leave that
 * remainder. */
typedef struct {
    int64_t index, count;
} SweepTask;

typedef struct {
    Grid *grid;
    const Batch *train, *dev, *test; /* dev may be empty, and with `unlabelled` so may train */
    const Pool *unlabelled;          /* or NULL */
    Encoder *teacher;                /* or NULL */
    const RuleSet *test_rules;       /* that score every model, or NULL for its own */
    const char *folder;              /* of finished cells */
    SweepTask task;
} SweepJob;

/* Collective. Runs the task's unfinished cells. On rank 0 it then fills in the grid's sweep, and sets
 * `*missing` to the number of cells that other tasks have yet to finish. A cell that diverges is an
 * outcome, not a failure. */
bool sweep_run(const SweepJob *job, const Par *par, int64_t *missing, Error *error);

#endif
