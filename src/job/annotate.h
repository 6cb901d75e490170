/* An annotation run: plan, label, assemble. */
#ifndef RETAG_JOB_ANNOTATE_H
#define RETAG_JOB_ANNOTATE_H

#include "job/job.h"
#include "par/par.h"
#include "store/result.h"

/* Collective. Fills `header` with what the file says of itself; it borrows from the job's rules. Only
 * rank 0's has the tables of inputs and units.
 * An input that could not be read in full is no failure here: the header names it.
 * After a failure or a crash, the same job continues from the units that were finished. */
bool annotate_run(const AnnotateJob *job, const Par *par, ResultHeader *header, Error *error);

#endif
