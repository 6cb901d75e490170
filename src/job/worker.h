/* Labels a plan's pending units into the journal. */
#ifndef RETAG_JOB_WORKER_H
#define RETAG_JOB_WORKER_H

#include "job/annotate.h"
#include "job/journal.h"
#include "job/plan.h"

/* Collective. Labels are numbered as in `header`. A block's file numbers are left 0, and its lines
 * count from the unit's first, so that it depends only on the unit's content. */
bool worker_run(const AnnotateJob *job, const Plan *plan, const IntVector *pending,
                const ResultHeader *header, Journal *journal, const Par *par, Error *error);

#endif
