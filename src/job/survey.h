/* Lets all ranks share the first pass over a few large files. Nothing here changes the units. */
#ifndef RETAG_JOB_SURVEY_H
#define RETAG_JOB_SURVEY_H

#include "job/plan.h"
#include "read/cutter.h"

/* Where stretches start, but for each file's first. The same on every rank, and in input order. All zeros is
 * empty. */
typedef struct {
    IntVector files;
    InputFiles inputs;  /* those files */
    VECTOR(Seam) seams; /* all zeros where none was found */
} Survey;

/* Collective. Large compressed files get a copy in `folder`, unless that is NULL or the input is
 * confidential. A file that it cannot read is left for the first pass to report. */
void survey_take(Survey *survey, Plan *plan, const char *folder, const ReadOptions *options, const Par *par);

/* Each file's first stretch has the file's number. The others follow, one for each seam. A stretch
 * belongs to the rank that is its number modulo the ranks. */
FileStretch survey_stretch(const Survey *survey, const Plan *plan, int number);

/* The file of a stretch that is this rank's. */
InputFile *survey_input(Survey *survey, Plan *plan, int number, const Par *par);

/* The one that it met, or NONE. */
int survey_next_stretch(const Survey *survey, const Plan *plan, const FileStretch *stretch);
void survey_free(Survey *survey);

#endif
