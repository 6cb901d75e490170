/* Builds the result file from the journal. The ranks share the gathering and compressing of its chunks, whose
 * bounds and order, and so the file's bytes, do not depend on the number of ranks. */
#ifndef RETAG_JOB_ASSEMBLE_H
#define RETAG_JOB_ASSEMBLE_H

#include "job/job.h"
#include "job/journal.h"
#include "job/plan.h"
#include "store/result.h"

/* Collective. Completes the header with the counts of what the rows hold. */
bool assemble_result(const AnnotateJob *job, ResultHeader *header, const Plan *plan, Journal *journal,
                     const char *folder, const Par *par, Error *error);

#endif
