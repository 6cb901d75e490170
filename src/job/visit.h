/* One pass over a plan's calls that writes nothing. */
#ifndef RETAG_JOB_VISIT_H
#define RETAG_JOB_VISIT_H

#include "job/plan.h"
#include "read/calls.h"

/* Collective. Each call is given whole to one rank's `visit`, which gets batches as from calls_read, but
 * with no names for their files. `action` names the work in reports of progress. */
bool plan_visit_calls(const Plan *plan, const ReadOptions *options, const char *action, CallVisitor *visit,
                      void *context, const Par *par, Error *error);

#endif
