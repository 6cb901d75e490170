/* The inputs as units of work. They depend on the files alone, and not on the ranks. */
#ifndef RETAG_JOB_PLAN_H
#define RETAG_JOB_PLAN_H

#include "par/par.h"
#include "read/units.h"

/* The same on every rank. All zeros is empty. */
typedef struct {
    VECTOR(InputFile) files;
    Units units; /* in input order */
    int64_t rows;
    bool has_turns, has_calls;
    Dict dissolved; /* the keys of calls that are too long */
    Arena arena;
} Plan;

/* Collective. Warns of files that have grown since, whose new rows the run leaves out. */
void plan_warn_of_growth(const Plan *plan, const Par *par);
void plan_free(Plan *plan);

#endif
