/* What an annotation run is to do. */
#ifndef RETAG_JOB_JOB_H
#define RETAG_JOB_JOB_H

#include "label/options.h"
#include "read/options.h"

typedef struct {
    const StrVector *inputs, *excluded;
    ReadOptions read;
    LabelOptions label;        /* a redaction goes with read.confidential */
    const char *model_path;    /* or NULL */
    const StrVector *previous; /* earlier results to reuse */
    const char *output;
    int stall_limit; /* seconds, or 0 */
} AnnotateJob;

#endif
