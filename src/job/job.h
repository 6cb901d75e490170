/* What an annotation run is to do. */
#ifndef RETAG_JOB_JOB_H
#define RETAG_JOB_JOB_H

#include "job/plan.h"
#include "label/options.h"
#include "store/result.h"

/* For a run whose labels are not the labeller's alone. */
typedef struct {
    void *context;
    /* Collective, before any row is labelled. What decides the rows goes into the header. */
    bool (*start)(void *context, const Plan *plan, ResultHeader *header, Error *error);
    void (*relabel)(void *context, Batch *batch);        /* whole calls, labelled and masked */
    void (*finish)(void *context, ResultHeader *header); /* it has the counts, and is about to be written */
} JobHook;

typedef struct {
    const StrVector *inputs, *excluded;
    ReadOptions read;
    LabelOptions label;        /* a redaction goes with read.confidential */
    const char *model_path;    /* or NULL */
    const StrVector *previous; /* earlier results to reuse */
    const char *output;
    int stall_limit;     /* seconds, or 0 */
    const JobHook *hook; /* or NULL */
} AnnotateJob;

#endif
