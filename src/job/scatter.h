/* Labels the units whose calls have turns in other units. Each row travels to the rank that has its call, is
 * labelled there once, and travels back to the rank that has its unit. Calls are labelled in the order in
 * which they start, so the units of a log in time order are finished, and journalled, one after another. */
#ifndef RETAG_JOB_SCATTER_H
#define RETAG_JOB_SCATTER_H

#include "job/job.h"
#include "job/journal.h"
#include "label/labeller.h"

typedef struct {
    const Plan *plan;
    const IntVector *pending; /* on rank 0: the open units that have rows, ascending */
    UnitReader *reader;
    Labeller *labeller;
    const JobHook *hook; /* or NULL */
    Batch *batch;        /* to work in, with the result's legend */
    Journal *journal;
} ScatterWork;

bool scatter_run(const ScatterWork *work, const Par *par, Error *error);      /* collective */
bool scatter_post_turn(void *post, uint64_t call, Str wrapped, Error *error); /* a TurnCarrier */

#endif
