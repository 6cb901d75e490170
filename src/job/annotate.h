/* An annotation run: plan, label, assemble. */
#ifndef RETAG_JOB_ANNOTATE_H
#define RETAG_JOB_ANNOTATE_H

#include "corpus/reader.h"
#include "infer/labeller.h"
#include "par/par.h"
#include "store/result.h"

typedef struct {
    const StrVector *inputs;
    ReadOptions read;
    LabelOptions label;
    const char *model_path; /* or NULL */
    const char *output;
} AnnotateJob;

/* Collective. Fills `header` with what the file says of itself; it borrows from the job's rules.
 * An input that could not be read in full is no failure here: the header names it. */
bool annotate_run(const AnnotateJob *job, const Par *par, ResultHeader *header, Error *error);

#endif
