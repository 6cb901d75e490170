/* Labels a plan's pending units into the journal. */
#ifndef RETAG_JOB_WORKER_H
#define RETAG_JOB_WORKER_H

#include "job/job.h"
#include "job/journal.h"
#include "job/plan.h"
#include "store/result.h"

/* Collective. `pending` is rank 0's. Labels are numbered as in `header`. A batch's file numbers are left for
 * assembly, and its lines count from the unit's first, so that it depends only on the unit's content. */
bool worker_run(const AnnotateJob *job, const Plan *plan, const IntVector *pending, ResultHeader *header,
                Journal *journal, const Par *par, Error *error);

#endif
