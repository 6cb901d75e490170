/* Takes the census of calls on all ranks: each call's pieces go to one rank, and each unit's tallies to one.
 */
#ifndef RETAG_JOB_CALL_COUNT_H
#define RETAG_JOB_CALL_COUNT_H

#include "job/first_pass.h"

/* Collective. Does to the plan what census_apply does, and uses up the pass's pieces. */
bool call_count_run(Plan *plan, FirstPass *pass, const ReadOptions *options, const Par *par, Error *error);

#endif
