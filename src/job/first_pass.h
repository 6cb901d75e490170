/* Reads every input once, to find its units. */
#ifndef RETAG_JOB_FIRST_PASS_H
#define RETAG_JOB_FIRST_PASS_H

#include "job/survey.h"

/* All zeros is empty. */
typedef struct {
    Sorter pieces;         /* of calls, from this rank's stretches */
    IntVector first_units; /* by stretch / ranks; NONE if another read its rows too, and it does not count */
} FirstPass;

/* Collective. Fills in the plan's units, and what it says of each file. */
bool first_pass_run(FirstPass *pass, Plan *plan, Survey *survey, const ReadOptions *options, const Par *par,
                    Error *error);
void first_pass_free(FirstPass *pass);

#endif
