/* From the names of the inputs to a plan. */
#ifndef RETAG_JOB_PLANNER_H
#define RETAG_JOB_PLANNER_H

#include "job/plan.h"

/* Collective. Reads every file once, the ranks sharing them. A file that cannot be read is noted in
 * the plan; one that does not fit the options is a failure. `folder` is the workspace's, or NULL. */
bool plan_make(Plan *plan, const StrVector *inputs, const StrVector *excluded, const ReadOptions *options,
               const char *folder, const Par *par, Error *error);

#endif
